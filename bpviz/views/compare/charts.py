"""Compare's charts."""

from bpviz.experiments.forks import MAX_RUNS
from bpviz.figures import scores
from bpviz.figures.landscape import landscape
from bpviz.figures.layers import compared_gradients
from bpviz.figures.style import Figure
from bpviz.runs.run import Run
from bpviz.views.common.drawing import Drawing
from bpviz.views.common.request import Request


def _named_runs(request: Request) -> dict[str, Run]:
    """The runs by name. The argument `names` has a line for each."""
    return dict(zip(request.query["names"].split("\n"), request.others[:MAX_RUNS], strict=True))


def _costs(request: Request) -> Figure:
    score = "held_cost" if request.query["costs"] == "held" else "cost"
    return scores.compared(_named_runs(request), score, request.chart_options, request.query["axis"], request["fork"])


def _gradients(request: Request) -> Figure:
    return compared_gradients(_named_runs(request), request["since"], request.chart_options, request["fork"])


def _landscape(request: Request) -> Figure:
    """The cost slice. The argument `edges` may name the two weights that span it."""
    places, net = None, request.others[0].start
    if edges := request.query["edges"]:
        across, up = Drawing(net.layers).places(net)[list(map(int, edges.split(".")))].tolist()
        places = across, up
    return landscape(_named_runs(request), request.chart_options, places, request.query["surface"] == "on")


CHARTS = {"costs": _costs, "layer_gradients": _gradients, "landscape": _landscape}
