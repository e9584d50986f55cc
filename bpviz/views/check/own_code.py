"""What the player gets to show a report on a student's numbers beside the graph."""

from collections.abc import Iterable

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.diagnosis import examples
from bpviz.diagnosis.exercise import probe
from bpviz.diagnosis.report import Report, say
from bpviz.engine.network import Network
from bpviz.equations.display import Display
from bpviz.equations.working import Param
from bpviz.runs.logged import Log
from bpviz.runs.run import Run
from bpviz.views.common.drawing import Drawing
from bpviz.views.common.packet import Arrays, Packet
from bpviz.views.common.scene import scene_of


def probe_scene(run: Run, display: Display, report: Report | None) -> Packet:
    """The network of Ng's exercise with its right gradient, in Θ and δ. The run only lends the player its words."""
    report = report or Report("unknown", [say("page.waiting")])
    caption = "wrong_gradient" if report.wrong else "right_gradient"
    return _gradient_scene(
        run, display._replace(notation="ng"), report, probe.NET.roll(probe.candidates()[0].gradient), caption
    )


def function_scene(run: Run, display: Display, report: Report, gradient: Network) -> Packet:
    """A user's own network, with their gradient."""
    return _gradient_scene(run, display, report, gradient, "own_wrong" if report.wrong else "own_right")


def example_scene(run: Run, display: Display, of_loop: bool) -> Packet:
    """An example of what a gradient function or a loop gets."""
    loop, report = examples.loop_run(), examples.function_report()
    scene = loop_scene(loop, display, loop.recording.log) if of_loop and loop.recording.log else None
    header, arrays = scene or function_scene(run, display, report, report.gradient or loop.start)
    return Packet({**header, "blocks": [say("page.example", "note").as_plain(display.lang), *header["blocks"]]}, arrays)


def loop_scene(run: Run, display: Display, log: Log) -> Packet:
    """The network of a user's own loop, with the right gradient at its start."""
    report, gradient = Report.from_plain(log.report, display.lang), run.start.roll(run.objective.gradient(run.start))
    return _gradient_scene(run, display, report, gradient, "loop_wrong" if log.report["places"] else "right_gradient")


def _gradient_scene(run: Run, display: Display, report: Report, gradient: Network, caption: str) -> Packet:
    drawing, layers = Drawing(gradient.layers), gradient.layers
    unknown = Dataset(np.zeros((1, layers[0])), np.full((1, layers[-1]), 0.5))  # whose outputs stand for no classes
    wrong = gradient.roll(np.isin(np.arange(len(gradient.parameters)), list(report.places)))
    places: list[Param] = [(on, i, j) for on, i, j in drawing.edge_places() if wrong.weights[on - 1][i, j]]
    for layer, marks in enumerate(wrong.biases or (), 1):
        places += [(layer, None, unit) for unit in drawing.drawn[layer] if marks[unit]]
    header = {
        "graph": drawing.describe(gradient, unknown, display),
        "caption": caption,
        **verdict(report, drawing, places, display),
    }
    arrays = drawn_parameters(gradient, drawing) | {"outputs": drawing.units(None)}
    return scene_of("report", run, display).join(Packet(header, arrays))


def drawn_parameters(net: Network, drawing: Drawing) -> Arrays:
    """The numbers of the drawn edges and squares."""
    return {"weights": drawing.edges(net.weights), "biases": drawing.units(net.biases)}


def verdict(report: Report, drawing: Drawing, wrong: Iterable[Param], display: Display) -> dict[str, object]:
    """A report's words, and the drawn parts to mark."""
    blocks = [block.as_plain(display.lang) for block in report.blocks]
    places = set(wrong)
    marks = {
        "edges": [n for n, place in enumerate(drawing.edge_places()) if place in places],
        "units": sorted(drawing.unit_index(layer, unit) for layer, source, unit in places if source is None),
    }
    return {"ok": report.ok, "blocks": blocks, "wrong": marks, "variant": hash(repr((blocks, marks)))}
