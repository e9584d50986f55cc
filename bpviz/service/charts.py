"""Which charts the player can ask for, and where Train places them."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from bpviz.explain.display import Display
from bpviz.figures import errors, history, scores
from bpviz.figures.landscape import landscape
from bpviz.figures.options import Options
from bpviz.figures.style import Figure
from bpviz.runs.run import Run
from bpviz.service.drawing import Drawing
from bpviz.service.frames import chosen_row, inputs_and_targets
from bpviz.text import t

MAX_POINTS, MAX_POINTS_ZOOMED = 1001, 10_001  # of a line of recorded scores


class TrainChart(NamedTuple):
    """A chart is named after its function. Its title is `chart.NAME.title` in the catalogue."""

    figure: Callable[[Run, Options], Figure]
    place: str  # "curves" is a tab under the result, and "findings" is under the graph while the findings are open
    applies: Callable[[Run], bool] = lambda _: True


TRAIN_CHARTS = [
    TrainChart(scores.cost, "curves"),
    TrainChart(scores.accuracy, "curves", lambda run: run.data.has_classes),
    TrainChart(scores.temperature, "curves", lambda run: run.temperature is not None),
    TrainChart(errors.layer_errors, "findings"),
    TrainChart(errors.unit_errors, "findings"),
]


def placed_charts(run: Run, display: Display) -> list[dict[str, str]]:
    """The name, the title and the place of each of Train's charts that applies to a run."""
    symbols, names = display.names(run.start).general, {chart.figure.__name__: chart for chart in TRAIN_CHARTS}
    return [
        {"name": name, "title": t(f"chart.{name}.title", display.lang, **symbols), "place": chart.place}
        for name, chart in names.items()
        if chart.applies(run)
    ]


def train_figure(run: Run, query: Mapping[str, str], options: Options) -> Figure:
    """One of `TRAIN_CHARTS`, or the history of the selected unit or edge."""
    if query["chart"] != "history":
        return {chart.figure.__name__: chart.figure for chart in TRAIN_CHARTS}[query["chart"]](run, options)
    drawing, kind, index = Drawing(run.start.layers, run.data.image_side), query["part"][0], int(query["part"][1:])
    if kind == "e":
        return history.weight_history(run, *drawing.edge_places()[index], options)
    row = None if query["row"] == "all" else inputs_and_targets(run.data, chosen_row(run.data, query["row"]))
    return history.unit_history(run, *drawing.unit_places()[index], row, options)


def compare_figure(runs: Sequence[Run], query: Mapping[str, str], options: Options) -> Figure:
    """The compared runs' costs, or the slice. `names` has a line for each run."""
    named = dict(zip(query["names"].split("\n"), runs, strict=True))
    if query["chart"] == "costs":
        score = "held_cost" if query["costs"] == "held" else "cost"
        return scores.compared(named, score, options, query["axis"], int(query["fork"]))
    places, net = None, runs[0].start
    if query["edges"]:
        across, up = Drawing(net.layers).places(net)[list(map(int, query["edges"].split(".")))].tolist()
        places = across, up
    return landscape(named, options, places, query["surface"] == "on")
