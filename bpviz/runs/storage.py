"""Saved runs: one zip of plain arrays and JSON. `docs/files.md` describes the format."""

import json
import os
import secrets
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np

from bpviz.data.dataset import Dataset, Scaling
from bpviz.data.encoding import DERIVED, Column
from bpviz.engine.arrays import Array
from bpviz.engine.methods.base import METHODS
from bpviz.engine.network import Network
from bpviz.engine.radial import RadialNetwork
from bpviz.errors import InputError
from bpviz.runs.config import Config, LoggedConfig
from bpviz.runs.history import HISTORY_BYTES, Checkpoint, History
from bpviz.runs.logged import Log, UsersNetwork
from bpviz.runs.recording import Recording
from bpviz.runs.run import Run
from bpviz.text import LANGUAGES, Message
from bpviz.validation import one_of, quote, require

VERSION = 2
MAX_BYTES = 200_000_000


def save(run: Run, path: str | os.PathLike[str]) -> None:
    """Save a run to a file, with its data, settings and history.

    An existing file is replaced only once the new one is complete, and keeps its permissions.

    Args:
        run: The run to save.
        path: Where to write it, usually a name that ends in ".npz".

    Raises:
        InputError: If the file cannot be written, as when it is write-protected, or the run is larger than 200 MB.
    """
    require("run", run, Run)
    target = _checked_path(path).resolve()
    temporary = target.parent / f".bpviz-{secrets.token_hex(4)}"
    try:
        if target.is_file():  # renaming over a file ignores its write protection, and opening it does not
            os.close(os.open(target, os.O_WRONLY))
        temporary.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        try:
            with temporary.open("wb") as file:
                write(run, file)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                _copy_permissions(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError("cannot_write", path=path, cause=error.strerror) from error


def _copy_permissions(old: Path, new: Path) -> None:
    """Give `new` the mode and group of `old`. If the group cannot be set, its own group gets no access."""
    mode, group = old.stat().st_mode, old.stat().st_gid
    with suppress(PermissionError):
        if new.stat().st_gid != group:
            os.chown(new, -1, group)
    new.chmod(mode & (0o777 if new.stat().st_gid == group else 0o707))


def _checked_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError("path", value=quote(path))
    return Path(path)


def load(path: str | os.PathLike[str]) -> Run:
    """Open a run that `save` or the dashboard wrote, in this release or an earlier one.

    Args:
        path: The file.

    Returns:
        The `Run`, with its data, settings and history.

    Raises:
        InputError: If the file cannot be read, is not a saved run, is damaged or too large, or has a newer format.
    """
    try:
        with _checked_path(path).open("rb") as file:
            return read(file, Path(path).name)
    except OSError as error:
        raise InputError("cannot_open", path=path, cause=error.strerror) from error


def write(run: Run, file: IO[bytes], epoch: int | None = None, dragged: Sequence[float] = ()) -> None:
    """Write a run to an open file. One that is still training is saved as if it ended at its latest epoch.

    The dashboard will open it at `epoch`, with the `dragged` weights: index, value, index, value and so on.
    """
    data, recording, start, config = run.data, run.recording, run.start, run.config
    stride = recording.history.stride
    kept = [recording.replay(epoch) for epoch in range(0, run.epochs + 1, stride)]
    last, limit = recording.replay(run.epochs), config.epochs if run.stop_reason else run.epochs
    meta = {
        "format": "bpviz run",
        "version": VERSION,
        "config": vars(config) | {"epochs": limit, "method": config.method.settings()},
        "method": config.method.name,
        "width": start.widths if isinstance(start, RadialNetwork) else None,
        "data": {name: getattr(data, name) for name in _DATA_FIELDS} | {"has_classes": data.has_classes},
        "stride": stride,
        "offset": recording.offset,
        "ended": run.ended,
        "epoch": epoch,
        "dragged": list(dragged),
        "report": recording.log and recording.log.report,
    }
    arrays: dict[str, Any] = {
        "meta": np.frombuffer(json.dumps(meta).encode(), np.uint8),
        **{name: getattr(data, name) for name in ("x", "y", "held_x", "held_y", "x_scaling", "y_scaling")},
        "scores": run.scores,
        "checkpoints": np.array([one.after.parameters for one in kept]),
        "befores": np.array([one.before.parameters for one in kept] if stride > 1 else []),
        "last": np.array([last.before.parameters, last.after.parameters]),
    }
    if last.state.size:
        arrays["states"] = np.array([one.state for one in (*kept, last)])
    if recording.log:
        arrays |= {f"log_{name}": np.asarray(getattr(recording.log, name), np.float64) for name in _LOG}
    if sum(np.asarray(array).nbytes for array in arrays.values()) > MAX_BYTES - 10_000:
        raise InputError("too_large_to_save", limit=MAX_BYTES // 10**6)
    np.savez_compressed(file, **arrays)


_REPORT_BLOCKS = {"verdict", "heading", "sentence", "table", "quote"}
_LOG = ("points", "rows", "ends")
_DATA_FIELDS = ("labels", "feature_names", "columns", "derived", "target_name", "notes", "image_side", "plane")


def read(file: IO[bytes], name: str) -> Run:
    """Read a run from an open file, as `load` does. `name` is what error messages call the file."""
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError("run_too_large", name=name, limit=MAX_BYTES // 10**6)
        file.seek(0)
        with np.load(file, allow_pickle=False) as stored:
            meta = json.loads(stored["meta"].tobytes()) if "meta" in stored else {}
            if meta.get("format") != "bpviz run":
                raise InputError("not_a_run", name=name)
            if meta["version"] > VERSION:
                raise InputError("run_too_new", name=name, version=meta["version"], known=VERSION)
            arrays = {key: np.asarray(stored[key], np.float64) for key in stored if key != "meta"}
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, json and NumPy have no one error for a bad file
        raise InputError("run_damaged", name=name, cause=Message("error.not_an_archive")) from error
    try:
        return _rebuild(meta, arrays)
    except Exception as error:
        raise InputError(
            "run_damaged", name=name, cause=getattr(error, "message", Message("error.part_missing"))
        ) from error


def _rebuild(meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> Run:
    """The run that a file's contents describe. Raises an error if they are inconsistent."""
    data = _dataset(meta["data"], arrays)
    config_class, network_class = (LoggedConfig, UsersNetwork) if meta.get("report") else (Config, Network)
    config = config_class(**meta["config"] | {"method": METHODS[meta["method"]](**meta["config"]["method"])})
    layers = (data.x.shape[1], *config.hidden, data.y.shape[1])
    network_class.check_size(layers, config.biases)
    weights = [np.zeros(shape) for shape in pairwise(layers)]
    biases = [np.zeros(size) for size in layers[1:]] if config.biases else None
    units = config.activation, config.output
    widths = meta["width"] and np.ravel(meta["width"]).tolist()  # version 1 has one number
    blank = RadialNetwork(weights, biases, widths) if widths else network_class(weights, biases, *units)
    scores, stride, size = arrays["scores"], meta["stride"], len(blank.parameters)
    afters, last = arrays["checkpoints"], arrays["last"]
    befores = arrays["befores"] if stride > 1 else [afters[0], *afters[:-1]]
    count = len(range(0, len(scores), stride))
    states = arrays.get("states", np.empty((count + 1, 0, size)))
    shapes = [afters.shape, np.shape(befores), last.shape, states.shape, scores.shape[1:]]
    wanted = [
        (count, size),
        (count, size),
        (2, size),
        (count + 1, 0 if meta.get("report") else len(config.method.state_names), size),
        (4,),
    ]
    finite = all(np.isfinite(array).all() for array in (afters, last, scores[:, 0])) and not np.isnan(states).any()
    ended = meta["ended"] and one_of("ending", meta["ended"], ("weights_settled", "error_rate", "diverged"))
    complete = len(scores) - 1 == config.epochs or (ended and len(scores) <= config.epochs)
    if shapes != wanted or not finite or not complete:
        raise InputError("history_mismatch")
    recording = Recording(data, config, blank.roll(afters[0]), int(meta["offset"]))
    checkpoints = list(map(Checkpoint, range(0, len(scores), stride), befores, afters, states))
    if meta.get("report"):
        recording.history = History(size, budget=HISTORY_BYTES)  # a dropped checkpoint could not be replayed
    recording.history.restore(scores, stride, checkpoints, Checkpoint(len(scores) - 1, last[0], last[1], states[-1]))
    if meta.get("report"):
        recording.attach_log(recording.history, _log(meta["report"], arrays, size, len(data.x)))
    else:
        recording.first_state = states[0]
    recording.ended = ended or None
    if meta.get("epoch") is not None:
        recording.saved_at = max(0, min(int(meta["epoch"]), len(scores) - 1))
        recording.saved_dragged = [float(number) for number in meta.get("dragged", ())]
    return Run(recording, config.epochs)


def _log(report: Mapping[str, Any], arrays: Mapping[str, Array], size: int, count: int) -> Log:
    """The stored updates and the report of a user's own loop, checked against `size` parameters and `count` rows."""
    points, rows, ends = arrays["log_points"], arrays["log_rows"].astype(np.intp), arrays["log_ends"].astype(np.intp)
    ordered = ends[0] == 0 and ends[-1] == len(rows) and (np.diff(ends) > 0).all()
    if points.shape != (len(ends), size) or not ordered or not np.isin(rows, range(count)).all():
        raise InputError("history_mismatch")
    words = {
        lang: [[kind, np.array(cells, str).reshape(len(cells), -1).tolist()] for kind, cells in report["words"][lang]]
        for lang in LANGUAGES
    }
    if not all(blocks and {kind for kind, _ in blocks} <= _REPORT_BLOCKS for blocks in words.values()):
        raise InputError("history_mismatch")
    places = [place for place in map(int, report["places"]) if 0 <= place < size]
    earlier = "right" if report["ok"] else "wrong" if places else "unknown"  # version 0.2.0 stored no verdict
    verdict = one_of("verdict", report.get("verdict", earlier), ("right", "wrong", "unknown"))
    return Log(points, rows, ends, {"ok": verdict == "right", "verdict": verdict, "places": places, "words": words})


def _dataset(meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> Dataset:
    columns = [
        Column(str(name), fill, tuple(map(str, categories)), *map(str, unit))
        for name, fill, categories, *unit in meta["columns"]
    ]
    scalings = {name: Scaling(*arrays[f"{name}_scaling"].reshape(2, arrays[name].shape[1])) for name in "xy"}
    return Dataset(
        arrays["x"],
        arrays["y"],
        held_out=(arrays["held_x"], arrays["held_y"]),
        x_scaling=scalings["x"],
        y_scaling=None if meta["has_classes"] else scalings["y"],
        labels=meta["labels"],
        feature_names=meta["feature_names"],
        columns=columns,
        derived=[one_of("derived", name, DERIVED) for name in meta["derived"]],
        target_name=str(meta["target_name"]),
        notes=[str(note) for note in meta["notes"]],
        image_side=int(meta["image_side"]),
        plane=float(meta["plane"]),
    )
