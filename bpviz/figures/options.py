"""What a figure needs to know beside its run, and which of the run's epochs it plots."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bpviz.engine.arrays import Array, Indices
from bpviz.explain.display import Display
from bpviz.figures.style import FAINT, Figure, Trace, axis, figure, line
from bpviz.runs.run import Run
from bpviz.text import t

MAX_REPLAYED, MAX_REPLAYED_ZOOMED = 512, 1024  # epochs of a chart that needs the network of each

# Takes a name for what is measured, the items to measure it at, and the measurement. Gives a row for each item.
Measure = Callable[[Hashable, Sequence[int], Callable[[int], ArrayLike]], Array]


def measure_all(_name: Hashable, items: Sequence[int], measurement: Callable[[int], ArrayLike]) -> Array:
    """The `Measure` that does all the work at once."""
    return np.array([measurement(item) for item in items], np.float64)


@dataclass(frozen=True)
class Options:
    """A figure does its slow work through `measure`, so that a server can spread that over several requests."""

    display: Display = Display()  # noqa: RUF009 (it is immutable)
    zoom: tuple[float, float] | None = None  # the stretch of the x axis that is looked at
    max_points: int = 100_001  # of a line of recorded scores
    measure: Measure = measure_all

    def t(self, key: str, /, **params: object) -> str:
        """A string of the catalogue's part on charts."""
        return t(f"chart.{key}", self.display.lang, **params)

    def stretch(self, run: Run) -> tuple[int, int]:
        """The first and the last epoch to plot."""
        low, high = np.clip(self.zoom or (0, run.epochs), 0, run.epochs)
        return math.floor(low), math.ceil(high)


def thinned_epochs(run: Run, scores: Array, options: Options) -> Indices:
    """Every epoch, if the line has room. Otherwise those with the lowest and the highest score in each interval.

    Taking every nth epoch instead would hide a score that oscillates.
    """
    first, last = options.stretch(run)
    values = scores[first : last + 1]
    if len(values) <= options.max_points:
        return np.arange(first, last + 1)
    length = math.ceil(2 * len(values) / options.max_points)
    intervals = np.pad(values, (0, -len(values) % length), mode="edge").reshape(-1, length)
    starts = first + length * np.arange(len(intervals))
    return np.unique(np.r_[first, last, starts + intervals.argmin(axis=1), starts + intervals.argmax(axis=1)])


def replayed_epochs(run: Run, options: Options) -> list[int]:
    """Evenly spaced epochs whose networks can be had. A whole run keeps to its checkpoints, which need no replay."""
    first, last = options.stretch(run)
    stride = 1 if options.zoom and not run.recording.log else run.recording.history.stride
    while (last - first) // stride > (MAX_REPLAYED_ZOOMED if options.zoom else MAX_REPLAYED):
        stride *= 2
    return sorted({*range(first - first % stride, last, stride), run.recording.kept_epoch(last)})


def sampled_line(epochs: Sequence[int], values: Array, name: str, colour: str, **settings: Any) -> Trace:
    """A line over epochs, of which some may be skipped."""
    skips = len(epochs) <= epochs[-1] - epochs[0]
    return line(epochs, values, name, colour, **settings) | (with_skipped_epochs(colour) if skips else {})


def with_skipped_epochs(colour: str) -> Trace:
    """The looks of a line that skips epochs: dots tell the values from the lines that join them."""
    return {"mode": "lines+markers", "line": {"color": colour, "width": 0.7}, "marker": {"color": colour, "size": 3}}


def epoch_axis(run: Run, options: Options, span: float) -> dict[str, Any]:
    """The x axis of a chart that shows so many epochs. An optimiser's are called iterations."""
    title = options.t("iteration" if run.config.method.counts_iterations else "epoch")
    return axis(title, **counting(span), showgrid=False, zeroline=False, showline=True, linecolor=FAINT)


def counting(span: float) -> dict[str, Any]:
    """The settings of an axis on which only whole numbers mean anything."""
    return {"tickformat": ",d", "hoverformat": ",d", "tickangle": 0, **({"dtick": 1} if span < 10 else {})}


def over_epochs(title: str, run: Run, options: Options, traces: list[Trace], **layout: Any) -> Figure:
    """A figure whose x axis is the epoch. The player gives it a cursor, and a click on it goes to that epoch."""
    first, last = options.stretch(run)
    x_axis = epoch_axis(run, options, last - first)
    return figure(title, traces, **{"xaxis": x_axis, "hovermode": "x unified", "meta": {"x": "epoch"}} | layout)
