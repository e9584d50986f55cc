"""A run's charts as Plotly figures, for notebooks and reports. The dashboard shows the same ones.

Each function takes a run from `train`, `load` or a `Recorder`, and returns a `plotly.graph_objects.Figure`.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.figures import predictions, scores, style
from bpviz.figures.landscape import landscape as landscape_figure
from bpviz.figures.options import Options
from bpviz.runs.run import Run
from bpviz.validation import flag, quote, require

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

__all__ = ["accuracy", "confusion", "cost", "decision_surface", "landscape"]

Runs = Run | Sequence[Run] | Mapping[str, Run]
_OPTIONS = Options()


def cost(run: Runs) -> "Figure":
    """The cost against the epoch, with every epoch up to 100,000.

    One run has a line for its training rows, and one for any held-out rows. A list of runs, or a dict of named ones,
    has the training cost of each. Raises an `InputError` for anything else.
    """
    if isinstance(run, Run):
        return _wrapped(scores.cost(run, _OPTIONS))
    return _wrapped(scores.compared(_named(run), "cost", _OPTIONS))


def accuracy(run: Runs) -> "Figure":
    """The share of rows that get the right class, against the epoch. It takes what `cost` takes.

    Raises an `InputError` if a run predicts a quantity.
    """
    if isinstance(run, Run):
        return _wrapped(scores.accuracy(run, _OPTIONS))
    return _wrapped(scores.compared(_named(run), "accuracy", _OPTIONS))


def confusion(run: Run, epoch: int | None = None) -> "Figure":
    """The confusion matrix of the training rows, and beside it that of any held-out rows. `epoch` defaults to the last.

    Raises an `InputError` if the run predicts a quantity, or has no such epoch.
    """
    return _wrapped(predictions.confusion(_network(run, epoch), run.data, _OPTIONS))


def decision_surface(run: Run, epoch: int | None = None) -> "Figure":
    """The network's answer over the plane of two inputs, or its fitted curve over one. `epoch` defaults to the last.

    Raises an `InputError` if the run has more inputs, predicts several quantities, or has no such epoch.
    """
    return _wrapped(predictions.decision_surface(_network(run, epoch), run.data, _OPTIONS))


def landscape(run: Runs, surface: bool = False) -> "Figure":
    """The first run's cost on a plane through its last weights, with each run's path. `surface=True` is 3D.

    It takes what `cost` takes. A run with other layers, activations or inputs than the first has no path, and the
    subtitle says so. Raises an `InputError` for a bad argument.
    """
    figure = landscape_figure(_named([run] if isinstance(run, Run) else run), _OPTIONS, None, flag("surface", surface))
    figure["layout"]["title"]["subtitle"] = {"text": style.literal(figure["layout"]["meta"]["note"])}
    return _wrapped(figure)


def _named(runs: object) -> dict[str, Run]:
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


def _wrapped(figure: style.Figure) -> "Figure":
    from plotly.graph_objects import Figure  # noqa: PLC0415 (`import bpviz` needs NumPy alone)

    return Figure(figure["data"], figure["layout"] | {"template": "none"})
