import io
import json
import os
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import bpviz
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.uploaded_run import UploadedRun
from bpviz.runs import storage
from bpviz.runs.run import Run
from bpviz.runs.trainer import Trainer
from tests.driving import run_of
from tests.harness import ROOT
from tests.training import begin

LINKS = [
    {"dataset": "iris", "l2": 0.1},
    {"dataset": "sine", "biases": "absent"},
    {"dataset": "sine", "rate": 5},
    {"dataset": "xor", "stop_error": 0.5},
    {"dataset": "circle", "derived": "square1,product", "mistake": "derivative_missing"},
    {"dataset": "points", "output": "softmax"},
    {"dataset": "xor", "epochs": 0},
    *({"dataset": "moons", "method": method} for method in ("cg", "lbfgs", "annealing", "perceptron", "rbf")),
]


def assert_same(one, other):
    assert (one.config, one.epochs, one.stop_reason) == (other.config, other.epochs, other.stop_reason)
    np.testing.assert_equal(vars(one.data), vars(other.data))
    np.testing.assert_array_equal(one.scores, other.scores)
    for epoch in range(one.epochs + 1):
        for mine, theirs in zip(one.recording.replay(epoch)[:2], other.recording.replay(epoch)[:2], strict=True):
            np.testing.assert_array_equal(mine.predict(one.data.x), theirs.predict(one.data.x))


@pytest.mark.parametrize("link", LINKS, ids=str)
def test_a_run_comes_back_whole_in_python_and_in_the_dashboard(link, tmp_path):
    run = run_of(**{"epochs": 12} | link)
    bpviz.save(run, tmp_path / "a run")
    loaded = bpviz.load(tmp_path / "a run")
    assert_same(run, loaded)
    opened = UploadedRun(loaded)
    experiment = Experiment(opened.settings)
    assert_same(run, Run(experiment.recording(), experiment.config.epochs))


@pytest.mark.parametrize("method", ["descent", "lbfgs", "annealing"])
def test_an_opened_run_trains_on_as_if_it_had_never_stopped(method, tmp_path):
    bpviz.save(run_of(dataset="iris", method=method, epochs=5), tmp_path / "run.npz")
    training = Trainer(bpviz.load(tmp_path / "run.npz").recording)
    training.advance(12)
    assert list(Run(training.recording, 12).cost) == list(run_of(dataset="iris", method=method, epochs=12).cost)


def test_the_start_of_a_longer_thinned_training_is_saved_as_its_own_run(tmp_path):
    data, config = bpviz.load_dataset("xor"), bpviz.Config()
    training = begin(data, config, 4000)
    training.advance(100)
    bpviz.save(Run(training.recording, 37), tmp_path / "run.npz")
    assert training.recording.history.stride > 1
    assert_same(Run(training.recording, 37), bpviz.load(tmp_path / "run.npz"))


@pytest.mark.parametrize(("name", "epochs", "cost"), json.loads((ROOT / "tests/saved/expected.json").read_text()))
def test_version_1_files_still_open(name, epochs, cost):
    """These files stay as they are for good."""
    run = bpviz.load(ROOT / "tests/saved" / name)
    assert (run.epochs, run.cost[-1]) == (epochs, cost)
    replayed = bpviz.cost_and_gradient(
        run.step_at(epochs - 1, run.updates_per_epoch - 1).after, run.data, run.config.loss, run.config.l2
    )
    assert replayed[0] == pytest.approx(run.cost[-2], rel=1e-9)


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fill_the_disk(file, **_arrays):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "run.npz").write_text("old")
    monkeypatch.setattr(np, "savez_compressed", fill_the_disk)
    with pytest.raises(bpviz.InputError, match="No space"):
        bpviz.save(run_of(dataset="xor", epochs=1), tmp_path / "run.npz")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("run.npz", "old")]


def saved_bytes(meta=None, **changes):
    file = io.BytesIO()
    storage.write(run_of(dataset="xor", epochs=3), file)
    arrays = dict(np.load(io.BytesIO(file.getvalue())))
    arrays["meta"] = np.frombuffer(json.dumps(json.loads(arrays["meta"].tobytes()) | (meta or {})).encode(), np.uint8)
    np.savez(changed := io.BytesIO(), **arrays | changes)
    return changed.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged"),
        (b"a,b\n1,2\n", "damaged"),
        (saved_bytes()[:-200], "damaged"),
        (saved_bytes({"version": 3}), "version 3"),
        (saved_bytes({"format": "other"}), "not a run"),
        (saved_bytes({"stride": 0}), "damaged"),
        (saved_bytes(scores=np.zeros((9, 4))), "history does not match"),
        (saved_bytes(x=np.array([{}], dtype=object)), "damaged"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_by_name(content, cause):
    with pytest.raises(bpviz.InputError, match=f"mine.npz.*{cause}"):
        storage.read(io.BytesIO(content), "mine.npz")


def test_a_flipped_byte_is_refused_or_changes_nothing():
    whole = saved_bytes()
    expected = storage.read(io.BytesIO(whole), "run")
    refused = 0
    for place in np.random.RandomState(0).randint(len(whole), size=200):
        try:
            assert_same(
                expected,
                storage.read(io.BytesIO(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]), "run"),
            )
        except bpviz.InputError:
            refused += 1
    assert refused > 100


def test_a_file_that_unpacks_past_the_limit_is_refused_unread():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("x.npy", bytes(201_000_000))
    with pytest.raises(bpviz.InputError, match="200 MB"):
        storage.read(file, "big.npz")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
def test_saving_over_a_file_keeps_its_permissions(mode, tmp_path):
    path = tmp_path / "run.npz"
    path.touch()
    path.chmod(mode)
    bpviz.save(bpviz.train(bpviz.load_dataset("xor"), bpviz.Config(epochs=1)), path)
    assert (path.stat().st_mode & 0o777, bpviz.load(path).epochs) == (mode, 1)


@contextmanager
def without_root():
    """Root may write to any file, so it acts as the user nobody meanwhile."""
    is_root = os.name != "nt" and os.geteuid() == 0
    if is_root:
        os.seteuid(65534)
    try:
        yield
    finally:
        if is_root:
            os.seteuid(0)


def test_a_write_protected_file_is_not_replaced(tmp_path):
    run = bpviz.train(bpviz.load_dataset("xor"), bpviz.Config(epochs=1))
    bpviz.save(run, tmp_path / "first.npz")  # imports what saving needs, which another user may be unable to read
    with without_root(), tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "final.npz"
        bpviz.save(run, path)
        path.write_text("old")
        path.chmod(0o444)
        with pytest.raises(bpviz.InputError) as refusal:
            bpviz.save(run, path)
        assert [(one.name, one.read_text()) for one in Path(folder).iterdir()] == [("final.npz", "old")]
    refusal.match("final.npz.*Permission denied")
