"""The first packet that the player gets: all that stays the same during a run, and something to draw at once."""

from collections.abc import Mapping
from functools import cache

from bpviz.experiments.typed import MOST_NUMBERS
from bpviz.explain.display import Display
from bpviz.explain.health.measurements import Measurements
from bpviz.explain.notation import NOTATIONS
from bpviz.runs.run import Run
from bpviz.service.charts import placed_charts
from bpviz.service.drawing import Drawing, unit_drawing
from bpviz.service.frames import Animation, chosen_row
from bpviz.service.moving import movable
from bpviz.service.packet import Packet
from bpviz.service.results import Offer
from bpviz.service.steps import Position, moving_line, step_packet, table_refusal
from bpviz.text import Message, catalogue, t


def _cure(run: Run) -> Message:
    """What to change if the run diverges. An RBF unit's output is at most 1, however large the inputs."""
    method, measured, dropout = run.descent, Measurements(run), run.config.dropout
    if not method:
        return Message("stop.start_smaller")
    if measured.penalty_overshoots:
        return Message("stop.lower_l2", rate=method.rate, l2=run.config.l2)
    unscaled = measured.unscaled and not run.start.fixed_layers
    cure = Message("stop.scale_inputs" if unscaled else "stop.lower_rate", rate=method.rate)
    for name, share in (("momentum", method.momentum), ("dropout", dropout)):
        if share:
            cure = Message(f"stop.with_{name}", cure=cure, share=share, times=1 / (1 - share))
    return cure


def _stop_sentences(run: Run, lang: str) -> dict[str, str]:
    config = run.config
    limits = {"change": config.stop_change or 0, "share": config.stop_error or 0, "advice": _cure(run)}
    reasons = ("max_epochs", "weights_settled", "error_rate", "diverged")
    sentences = {reason: t(f"stop.{reason}", lang, **limits) for reason in reasons}
    if config.method.counts_iterations:
        sentences["max_epochs"] = t("stop.max_iterations", lang)
        sentences["weights_settled"] = t("stop.no_descent", lang)
    return sentences


@cache
def strings(prefix: str, lang: str) -> dict[str, str]:
    """The part of the catalogue under a prefix. It is shared, so do not change it."""
    return {key.removeprefix(prefix): text for key, text in catalogue(lang).items() if key.startswith(prefix)}


def scene_of(view: str, run: Run, display: Display, drawing: Drawing | None = None) -> Packet:
    """What every view needs. An optimiser's epochs are called iterations."""
    start, lang = run.start, display.lang
    text = strings("player.", lang) | (strings("iteration.", lang) if run.config.method.counts_iterations else {})
    header = {
        "view": view,
        "text": text | (strings("opposite_sign.", lang) if display.names(start).error_sign < 0 else {}),
        "symbols": display.names(start).general,
        "graph": (drawing or Drawing(start.layers)).describe(start, run.data, display),
        "limit": run.config.epochs,
        "most": run.recording.most_epochs,
        "stops": _stop_sentences(run, display.lang),
    }
    return Packet(header, {})


def train_scene(run: Run, moment: Mapping[str, str], display: Display, offer: Offer | None = None) -> Packet:
    """The Train page's scene, with the frames of the start and of the moment's epoch, as far as that is trained."""
    epoch = run.recording.kept_epoch(int(moment["epoch"]))
    animation = Animation(run, display, offer)
    frames = animation.frames(sorted({0, min(epoch, run.epochs)}), chosen_row(run.data, moment["row"]))
    scene = scene_of("train", run, display, animation.drawing).join(animation.result.describe(run.start))
    extras = {
        "stride": animation.stride,
        "finest": animation.finest,
        "mostPoints": MOST_NUMBERS // 3 if run.data.plane else 0,
        "scoreNames": run.score_names,
        "charts": placed_charts(run, display),
        "flowsBack": run.config.method.uses_gradient,
    }
    scene = scene.join(movable(run, animation.drawing, display))
    return scene.join(Packet(extras, {})).join(frames).join(animation.progress())


def _in_sign(printed: Mapping[str, str], display: Display) -> dict[str, str]:
    flipped = [key for key in printed if key.startswith("Err") and NOTATIONS[display.notation].error_sign < 0]
    return {**printed, **{key: f"−{printed[key]}".removeprefix("−−") for key in flipped}}


def step_scene(
    run: Run, moment: Mapping[str, str], display: Display, printed: Mapping[str, str] | None = None
) -> Packet:
    """The Step page's scene. `printed` holds a book's values for the first update, by their keys in the tables."""
    update, member, calculation = map(int, moment["at"].split("."))
    opening = None if calculation >= 0 else "forward" if run.descent else "gradient"
    position = Position(int(moment["epoch"]), update, -1 if opening == "gradient" else member)
    step = step_packet(run, position, display, int(moment["digits"]), moment["results"] == "blank")
    topic = {"ng": run.config.loss, "modern": "modern"}.get(display.notation)
    note = t(f"notation.{topic}_note", display.lang) if topic else ""
    extras = {
        "printed": _in_sign(printed or {}, display),
        "notationNote": note,
        "noDownload": refusal.message.render(display.lang) if (refusal := table_refusal(run)) else "",
        "opening": opening,
        "imageSide": run.data.image_side,
        "hasSteps": run.start.has_steps,
    }
    scene = scene_of("step", run, display, unit_drawing(run)).join(Packet(extras, {})).join(step)
    return scene.join(line.describe(run.start)) if (line := moving_line(run)) else scene
