"""Train's charts, and where the page places them."""

from collections.abc import Callable
from typing import NamedTuple

from bpviz.equations.display import Display
from bpviz.figures import errors, history, layers, scores
from bpviz.figures.options import Options
from bpviz.figures.style import Figure
from bpviz.runs.run import Run
from bpviz.text import t
from bpviz.views.common.drawing import Drawing
from bpviz.views.common.frames import chosen_row, inputs_and_targets
from bpviz.views.common.request import Request


class TrainChart(NamedTuple):
    """A chart and its place on the page. Its title is `chart.NAME.title` in the catalogue."""

    figure: Callable[[Run, Options], Figure]
    place: str  # "curves" is a tab under the result, and "layers" is a tab of the Layers view
    applies: Callable[[Run], bool] = lambda _: True


TRAIN_CHARTS = {
    "cost": TrainChart(scores.cost, "curves"),
    "accuracy": TrainChart(scores.accuracy, "curves", lambda run: run.data.has_classes),
    "temperature": TrainChart(scores.temperature, "curves", lambda run: run.temperature is not None),
    "gradients": TrainChart(layers.gradients, "layers", lambda run: not run.start.has_steps),
    "layer_errors": TrainChart(errors.layer_errors, "layers"),
    "unit_errors": TrainChart(errors.unit_errors, "layers"),
}


def placed_charts(run: Run, display: Display) -> list[dict[str, str]]:
    """The name, the title and the place of each of Train's charts that applies to a run."""
    symbols = display.names(run.start).general
    return [
        {"name": name, "title": t(f"chart.{name}.title", display.lang, **symbols), "place": chart.place}
        for name, chart in TRAIN_CHARTS.items()
        if chart.applies(run)
    ]


def _history(request: Request) -> Figure:
    """The history of the selected unit or edge."""
    run, part, options = request.run, request.query["part"], request.chart_options
    drawing, index = Drawing(run.start.layers, run.data.images), int(part[1:])
    if part.startswith("e"):
        return history.weight_history(run, *drawing.edge_places()[index], options)
    row = request.query["row"]
    example = None if row == "all" else inputs_and_targets(run.data, chosen_row(run.data, row))
    return history.unit_history(run, *drawing.unit_places()[index], example, options)


def _placed(request: Request) -> Figure:
    return TRAIN_CHARTS[request.query["chart"]].figure(request.run, request.chart_options)


CHARTS = dict.fromkeys(TRAIN_CHARTS, _placed) | {"history": _history}
