"""A run's charts as Plotly figures, for notebooks and reports. The dashboard shows the same ones.

Each function takes a run from `train`, `load` or a `Recorder`, and returns a `plotly.graph_objects.Figure`.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.figures import layers, predictions, scores, style
from bpviz.figures.hidden_space import hidden_space as hidden_space_figure
from bpviz.figures.landscape import landscape as landscape_figure
from bpviz.figures.options import Options
from bpviz.runs.run import Run
from bpviz.validation import Range, flag, quote, require

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

__all__ = [
    "accuracy",
    "activations",
    "confusion",
    "cost",
    "decision_surface",
    "gradients",
    "hidden_space",
    "landscape",
    "weights",
]

Runs = Run | Sequence[Run] | Mapping[str, Run]
_OPTIONS = Options()


def cost(run: Runs) -> "Figure":
    """Plot the cost against the epoch, with every epoch up to 100,000.

    One run has a line for its training rows, and one for any held-out rows. Several runs have the training cost of
    each.

    Args:
        run: A run, a list of runs, or a dict of runs by name.

    Returns:
        A Plotly figure.

    Raises:
        InputError: If `run` is none of those.
    """
    if isinstance(run, Run):
        return _to_plotly(scores.cost(run, _OPTIONS))
    return _to_plotly(scores.compared(_runs_by_name(run), "cost", _OPTIONS))


def accuracy(run: Runs) -> "Figure":
    """Plot the share of rows that are classified correctly against the epoch, with the same lines as `cost`.

    Args:
        run: A run, a list of runs, or a dict of runs by name.

    Returns:
        A Plotly figure.

    Raises:
        InputError: If `run` is none of those, or a run predicts a quantity and not a class.
    """
    if isinstance(run, Run):
        return _to_plotly(scores.accuracy(run, _OPTIONS))
    return _to_plotly(scores.compared(_runs_by_name(run), "accuracy", _OPTIONS))


def confusion(run: Run, epoch: int | None = None) -> "Figure":
    """Plot the confusion matrix of the training rows, and beside it that of any held-out rows.

    Args:
        run: The run.
        epoch: The epoch whose network is shown; None for the last.

    Returns:
        A Plotly figure.

    Raises:
        InputError: If the run predicts a quantity and not a class, or has no such epoch.
    """
    return _to_plotly(predictions.confusion(_network(run, epoch), run.data, _OPTIONS))


def decision_surface(run: Run, epoch: int | None = None) -> "Figure":
    """Plot the network's prediction over the plane of two inputs, or its fitted curve over one input.

    Args:
        run: The run.
        epoch: The epoch whose network is shown; None for the last.

    Returns:
        A Plotly figure.

    Raises:
        InputError: If the run has more than two inputs, predicts several quantities, or has no such epoch.
    """
    return _to_plotly(predictions.decision_surface(_network(run, epoch), run.data, _OPTIONS))


def landscape(run: Runs, surface: bool = False) -> "Figure":
    """Plot the first run's cost on a plane through its last weights, with each run's path projected onto it.

    A run with other layers, activations or inputs than the first has no path, and the subtitle says so.

    Args:
        run: A run, a list of runs, or a dict of runs by name.
        surface: True for a 3D surface, and False for contours.

    Returns:
        A Plotly figure.

    Raises:
        InputError: If an argument is of the wrong type.
    """
    figure = landscape_figure(
        _runs_by_name([run] if isinstance(run, Run) else run), _OPTIONS, None, flag("surface", surface)
    )
    figure["layout"]["title"]["subtitle"] = {"text": style.literal(figure["layout"]["meta"]["note"])}
    return _to_plotly(figure)


def gradients(run: Run) -> "Figure":
    """Plot the norm of ∂J/∂W over all training rows against the epoch, with a line for each layer.

    A run of more than 512 epochs is measured at evenly spaced ones.

    Args:
        run: The run.

    Returns:
        A Plotly figure.

    Raises:
        InputError: If `run` is not a `Run`, or has step units, which have no gradient.
    """
    require("run", run, Run)
    return _to_plotly(layers.gradients(run, _OPTIONS))


def activations(run: Run, epoch: int | None = None) -> "Figure":
    """Plot a histogram of each layer's outputs over the training rows.

    Args:
        run: The run.
        epoch: The epoch whose network is shown; None for the last.

    Returns:
        A Plotly figure.

    Raises:
        InputError: If the run has no such epoch.
    """
    return _to_plotly(layers.activations(run, _network(run, epoch), _OPTIONS))


def weights(run: Run, epoch: int | None = None, layer: int = 1) -> "Figure":
    """Plot the weights into a layer as a heat map. If the rows are images, layer 1 has a picture for each unit.

    Args:
        run: The run.
        epoch: The epoch whose network is shown; None for the last.
        layer: From 1, the first layer after the input, to the output layer.

    Returns:
        A Plotly figure.

    Raises:
        InputError: If the run has no such epoch or layer.
    """
    net = _network(run, epoch)
    return _to_plotly(layers.weights(run, net, _layer(layer, len(net.weights)), _OPTIONS))


def hidden_space(run: Run, epoch: int | None = None, layer: int | None = None) -> "Figure":
    """Plot the rows at the outputs that a hidden layer gives them, on axes that are the same for every epoch.

    A layer of more than two units is projected onto its two principal directions at the end of the run.

    Args:
        run: The run.
        epoch: The epoch whose network is shown; None for the last.
        layer: A hidden layer, counted from 1; None for the last.

    Returns:
        A Plotly figure.

    Raises:
        InputError: If the run has no such epoch or hidden layer.
    """
    net = _network(run, epoch)
    if not (last := len(net.weights) - 1):
        raise InputError("chart_needs_hidden")
    return _to_plotly(hidden_space_figure(run, net, last if layer is None else _layer(layer, last), _OPTIONS))


def _layer(layer: int, last: int) -> int:
    return int(Range("layer", 1, last, whole=True).check(layer))


def _runs_by_name(runs: object) -> dict[str, Run]:
    if isinstance(runs, list | tuple) and runs:
        runs = {_OPTIONS.t("run", number=number): run for number, run in enumerate(runs, 1)}
    if not isinstance(runs, Mapping) or not runs:
        raise InputError("chart_runs", value=quote(runs))
    for run in runs.values():
        require("run", run, Run)
    return {str(name): run for name, run in runs.items()}


def _network(run: Run, epoch: int | None) -> Network:
    require("run", run, Run)
    return run.network_at(run.epochs if epoch is None else epoch)


def _to_plotly(figure: style.Figure) -> "Figure":
    from plotly.graph_objects import Figure  # noqa: PLC0415 (`import bpviz` needs NumPy alone)

    return Figure(figure["data"], figure["layout"] | {"template": "none"})
