"""The part of a scene that every page has: the strings, the drawn graph and the epoch limit."""

from functools import cache

from bpviz.data.digits import SIDE
from bpviz.equations.display import Display
from bpviz.health.measurements import Measurements
from bpviz.runs.run import Run
from bpviz.text import Message, catalogue, t
from bpviz.views.common.drawing import Drawing
from bpviz.views.common.packet import Packet


def _remedy(run: Run) -> Message:
    """What to change if the run diverges. Scaling the inputs does not help an RBF unit, whose output is at most 1."""
    method, measured, dropout = run.descent, Measurements(run), run.config.dropout
    if measured.explodes:
        return Message("stop.smaller_weights")
    if not method:
        return Message("stop.start_smaller")
    if measured.penalty_overshoots:
        return Message("stop.lower_l2", rate=method.rate, l2=run.config.l2)
    unscaled = measured.unscaled and not run.start.is_radial
    remedy = Message("stop.scale_inputs" if unscaled else "stop.lower_rate", rate=method.rate)
    for name, share in (("momentum", method.momentum), ("dropout", dropout)):
        if share:
            remedy = Message(f"stop.with_{name}", remedy=remedy, share=share, times=1 / (1 - share))
    return remedy


def _stop_sentences(run: Run, lang: str) -> dict[str, str]:
    config = run.config
    limits = {"change": config.stop_change or 0, "share": config.stop_error or 0, "advice": _remedy(run)}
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
    """The common part of a scene. For methods such as L-BFGS, its strings say "iteration" instead of "epoch"."""
    start, lang = run.start, display.lang
    text = strings("player.", lang) | (strings("iteration.", lang) if run.config.method.counts_iterations else {})
    if run.data.images and run.data.image_side != SIDE:
        text |= strings("images.player.", lang)
    if run.recording.log:
        text |= strings("logged.player.", lang)
    header = {
        "view": view,
        "text": text | (strings("opposite_sign.", lang) if display.names(start).error_sign < 0 else {}),
        "symbols": display.names(start).general,
        "graph": (drawing or Drawing(start.layers)).describe(start, run.data, display),
        "limit": run.config.epochs,
        "most": run.recording.max_epochs,
        "stops": _stop_sentences(run, display.lang),
    }
    return Packet(header, {})
