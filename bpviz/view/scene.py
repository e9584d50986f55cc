"""The first packet that the player gets: all that stays the same during a run, and something to draw at once."""

from collections.abc import Mapping
from time import perf_counter

from bpviz.runs.run import Run
from bpviz.text import Message, catalogue, t
from bpviz.view.drawing import Drawing
from bpviz.view.frames import Film
from bpviz.view.look import Look
from bpviz.view.packet import Packet
from bpviz.view.steps import Position, step_packet

HEAD_START_SECONDS = 0.03


def _cure(run: Run) -> str:
    """What to change if the run diverges."""
    method, epochs = run.config.method, run.training.epochs
    if method.rate * epochs.decay * (epochs.batch_size if method.reduce == "sum" else 1) > 2:
        return "lower_l2"
    return "scale_inputs" if (run.data.x_scaling.spread == 1).all() and abs(run.data.x).max() > 3 else "lower_rate"


def _stop_sentences(run: Run, lang: str) -> dict[str, str]:
    config = run.config
    advice = Message(f"stop.{_cure(run)}", rate=config.method.rate, l2=config.l2)
    limits = {"change": config.stop_change or 0, "share": config.stop_error or 0, "advice": advice}
    reasons = ("max_epochs", "weights_settled", "error_rate", "diverged")
    return {reason: t(f"stop.{reason}", lang, **limits) for reason in reasons}


def scene_of(view: str, run: Run, look: Look) -> Packet:
    """What every view needs."""
    start, strings = run.training.start, catalogue(look.lang)
    header = {
        "view": view,
        "text": {key.removeprefix("player."): text for key, text in strings.items() if key.startswith("player.")},
        "symbols": look.names(start.layers).general,
        "graph": Drawing(start.layers).describe(start, run.data, look),
        "limit": run.config.epochs,
        "stops": _stop_sentences(run, look.lang),
    }
    return Packet(header, {})


def train_scene(run: Run, moment: Mapping[str, str], look: Look) -> Packet:
    """The Train page's scene, with the frames of the start and of the moment's epoch, as far as that is trained."""
    epoch, row = int(moment["epoch"]), moment["row"]
    if not run.epochs or run.epochs < epoch:
        run.training.advance(run.config.epochs, perf_counter() + HEAD_START_SECONDS)
    film = Film(run, look)
    listed = row != "all" and int(row) in film.result.rows
    frames = film.frames(sorted({0, min(epoch, run.epochs)}), int(row) if listed else 0)
    scene = scene_of("train", run, look).join(Packet({"stride": film.stride}, {}))
    return scene.join(film.result.describe()).join(frames).join(film.progress())


def step_scene(run: Run, moment: Mapping[str, str], look: Look, printed: Mapping[str, str] | None = None) -> Packet:
    """The Step page's scene. `printed` holds a book's values for the first update, by their keys in the tables."""
    update, member, _ = map(int, moment["at"].split("."))
    position = Position(int(moment["epoch"]), update, member)
    step = step_packet(run, position, look, int(moment["digits"]), moment["results"] == "blank", HEAD_START_SECONDS)
    note = t(f"notation.{run.config.loss}_note", look.lang) if look.notation == "ng" else ""
    extras = {"printed": printed if look.notation == "han-kamber" else None, "notationNote": note}
    return scene_of("step", run, look).join(Packet(extras, {})).join(step)
