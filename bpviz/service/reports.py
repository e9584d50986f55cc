"""What the player gets to show a report on a student's numbers beside the graph."""

from collections.abc import Iterable

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.engine.arrays import allow_overflow
from bpviz.engine.methods.planted import mistaken_errors
from bpviz.engine.network import Network
from bpviz.explain.grading import probe
from bpviz.explain.grading.by_hand import slots
from bpviz.explain.grading.recomputed import Slot
from bpviz.explain.grading.report import Report, say
from bpviz.explain.step.conditions import conditions
from bpviz.explain.step.formula import Number, write
from bpviz.explain.step.working import Place, Working, entry
from bpviz.runs.logged import Log
from bpviz.runs.run import Run
from bpviz.service.display import Display
from bpviz.service.drawing import MOST_DRAWN, Drawing
from bpviz.service.packet import Arrays, Packet
from bpviz.service.scene import scene_of
from bpviz.text import t

MOST_BOXES = 150


def listed_units(work: Working) -> list[int]:
    """How many units of each layer get boxes to type in: all that are drawn, unless that takes too many."""
    choices = ([min(size, most) for size in work.layers] for most in range(MOST_DRAWN, 0, -1))
    return next(shown for shown in choices if len(slots(work, shown)) <= MOST_BOXES)


def probe_scene(run: Run, display: Display, report: Report | None) -> Packet:
    """The network of Ng's exercise with its right gradient, in Θ and δ. The run only lends the player its words."""
    report = report or Report(False, [say("page.waiting")])
    caption = "wrong_gradient" if report.wrong else "right_gradient"
    return _gradient_scene(
        run, display._replace(notation="ng"), report, probe.NET.roll(probe.candidates()[0].gradient), caption
    )


def function_scene(run: Run, display: Display, report: Report, gradient: Network) -> Packet:
    """A user's own network, with their gradient."""
    return _gradient_scene(run, display, report, gradient, "own_wrong" if report.wrong else "own_right")


def loop_scene(run: Run, display: Display, log: Log) -> Packet:
    """The network of a user's own loop, with the right gradient at its start."""
    report, gradient = Report.from_plain(log.report, display.lang), run.start.roll(run.objective.gradient(run.start))
    return _gradient_scene(run, display, report, gradient, "loop_wrong" if log.report["places"] else "right_gradient")


def _gradient_scene(run: Run, display: Display, report: Report, gradient: Network, caption: str) -> Packet:
    drawing, layers = Drawing(gradient.layers), gradient.layers
    wrong = gradient.roll(np.isin(np.arange(len(gradient.parameters)), list(report.places)))
    places: list[Place] = [(on, i, j) for on, i, j in drawing.edge_places() if wrong.weights[on - 1][i, j]]
    for layer, marks in enumerate(wrong.biases or (), 1):
        places += [(layer, None, unit) for unit in drawing.drawn[layer] if marks[unit]]
    header = {
        "graph": drawing.describe(gradient, Dataset(np.zeros((1, layers[0])), np.zeros((1, layers[-1]))), display),
        "caption": caption,
        **_report(report, drawing, places, display),
    }
    arrays = _parameters(gradient, drawing) | {"outputs": drawing.units(None)}
    return scene_of("report", run, display).join(Packet(header, arrays))


@allow_overflow()
def hand_scene(work: Working, display: Display, report: Report, first: Slot | None) -> Packet:
    """The givens of an update, none of its results, and the report on a student's, of which `first` is wrong."""
    drawing, shown = Drawing(work.layers), listed_units(work)
    places = [(slot.layer, slot.source, slot.unit) for slot in slots(work, shown) if slot.kind == "new"]
    numbers = [
        *(work.output(0, unit) for unit in range(shown[0])),
        *map(work.target, range(shown[-1])),
        *map(work.parameter, places),
        *filter(None, (work.mask(layer, unit) for layer, units in enumerate(shown) for unit in range(units))),
        *(work.state(name, place) for name in work.method.state_names for place in places),
        *(_other_rows(work, places) if work.size > 1 else ()),
    ]
    sentences = [conditions(work), *[t("diagnose.page.other_rows", display.lang)] * (work.size > 1)]
    header = {
        "caption": "wrong_value" if first else "before",
        "conditions": " ".join(sentences),
        "givens": [f"{number.symbol} = {write(number.number, 7)}" for number in numbers],
        **_report(report, drawing, [(first.layer, first.source, first.unit)] if first else [], display),
    }
    header["variant"] = [header["variant"], work.step.epoch, work.step.update, work.member]
    outputs = drawing.units([work.outputs[0], *(np.full(size, np.nan) for size in work.layers[1:])])
    arrays = _parameters(work.net, drawing) | {"outputs": outputs, "targets": drawing.units([work.targets])}
    return scene_of("report", work.run, display).join(Packet(header, arrays))


def _other_rows(work: Working, places: Iterable[Place]) -> list[Number]:
    """What the rest of the batch adds to each parameter's sum, by correct backpropagation, in the notation's sign."""
    signals, targets = work.at_work.forward(work.batch_outputs[0]), work.run.data.y[work.step.rows]
    errors = mistaken_errors(work.at_work, signals, targets, work.run.objective.loss, ())
    others = np.arange(work.size) != work.member
    pairs = [(outputs[others], error[others]) for outputs, error in zip(signals.outputs, errors, strict=False)]
    sums = [np.empty(0), *(work.names.error_sign * np.vstack([e.sum(axis=0), o.T @ e]) for o, e in pairs)]
    return [Number(f"R({work.names.parameter(*place)})", entry(sums, place)) for place in places]


def _parameters(net: Network, drawing: Drawing) -> Arrays:
    return {"weights": drawing.edges(net.weights), "biases": drawing.units(net.biases)}


def _report(report: Report, drawing: Drawing, wrong: Iterable[Place], display: Display) -> dict[str, object]:
    blocks = [{"kind": block.kind, "rows": block.cells(display.lang)} for block in report.blocks]
    places = set(wrong)
    marks = {
        "edges": [n for n, place in enumerate(drawing.edge_places()) if place in places],
        "units": sorted(drawing.unit_index(layer, unit) for layer, source, unit in places if source is None),
    }
    return {"ok": report.ok, "blocks": blocks, "wrong": marks, "variant": hash(repr((blocks, marks)))}
