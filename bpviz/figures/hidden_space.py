"""A hidden layer's space: the rows, and a grid over the input plane, at the outputs that the layer gives them."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from bpviz.data.dataset import Dataset, classes_of
from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.network import Network
from bpviz.figures.options import Options, replayed_epochs
from bpviz.figures.predictions import class_points, input_bounds, quantity_points
from bpviz.figures.style import FAINT, INK, Figure, axis, figure, line, literal, symbols
from bpviz.runs.run import Run

GRID_LINES, LINE_POINTS = 7, 19  # along each input
MAX_ROWS = 1000  # from which the axes are found
MAX_CLASSES = 10  # whose boundaries are drawn
SAMPLED_EPOCHS = 9  # from which the axes' ends are found
_THRESHOLDS = {"linear": 0.5, "tanh": float(np.arctanh(0.5))}  # the net input that gives an output of 0.5, if not 0


class Axes(NamedTuple):
    """How a layer's outputs become two coordinates: (outputs - centre) · directions."""

    centre: Array
    directions: Array
    bounds: Array  # the lowest x and y, then the highest
    share: float  # of the outputs' variance that a projection keeps


class HiddenSpace:
    """A layer of a run, on axes that are the same for all of its epochs.

    A layer of two units is drawn as it is, and one of a single unit against the target. A wider one is projected onto
    the two principal directions of its outputs at the end of the run, or at the start if the run diverged.
    """

    def __init__(self, run: Run, layer: int, options: Options) -> None:
        self.run, self.layer, self.options = run, layer, options
        self.size = run.start.layers[layer]
        self.grid = _grid(run.data) if run.data.given_inputs == 2 and self.size > 1 else run.data.x[:0]
        self._last = 0 if run.stop_reason == "diverged" else run.epochs
        (found,) = options.measure(("hidden space", layer), [self._last], lambda _: self._find_axes())
        centre, directions, bounds, share = np.split(found, np.cumsum([self.size, 2 * self.size, 4]))
        self.axes = Axes(centre, directions.reshape(-1, 2), bounds.reshape(2, 2), float(share[0]))

    @property
    def titles(self) -> list[str]:
        """The axes' titles, as markup."""
        if self.size > 2:
            return [self.options.t("direction", number=number) for number in (1, 2)]
        names = self.options.display.names(self.run.start)
        return [*(names.output(self.layer, unit) for unit in range(self.size)), self.options.t("target")][:2]

    @property
    def note(self) -> str:
        """Says what the picture shows."""
        if self.size <= 2:
            return self.options.t("space_boundary" if self._has_boundary else "space_exact")
        key = "space_diverged" if self.run.stop_reason == "diverged" else "space_projected"
        return self.options.t(key, count=self.size, share=self.axes.share, epoch=self._last)

    @allow_overflow()
    def places(self, net: Network, x: Array, y: Array | None = None) -> Array:
        """The two coordinates of each row. A layer of one unit needs the rows' targets `y`."""
        return _project(net.forward(x).outputs[self.layer], self.axes, self.run.data, y)

    @allow_overflow()
    def boundaries(self, net: Network) -> Array:
        """The straight boundary of each pair of classes, as x, y, x, y of its ends; NaN where there is none in sight.

        There are only any if this is the last hidden layer, and has two units.
        """
        if not self._has_boundary:
            return np.empty((0, 4))
        scores = np.vstack([net.weights[-1], net.biases[-1] if net.biases else np.zeros(net.layers[-1])]).T
        if len(scores) == 1:
            scores = np.array([[0, 0, _THRESHOLDS.get(net.output, 0.0)], scores[0]])
        (left, bottom), (right, top) = self.axes.bounds
        box = [[1, 0, -left], [-1, 0, right], [0, 1, -bottom], [0, -1, top]]
        return np.array(
            [
                _segment(
                    scores[one] - scores[other], np.vstack([box, scores[one] - np.delete(scores, [one, other], 0)])
                )
                for one, other in combinations(range(len(scores)), 2)
            ]
        )

    @property
    def _has_boundary(self) -> bool:
        layers = self.run.start.layers
        is_last = self.layer == len(layers) - 2
        return is_last and self.size == 2 and self.run.data.has_classes and layers[-1] <= MAX_CLASSES

    @allow_overflow()
    def _find_axes(self) -> Array:
        """The fields of `Axes`, as one vector."""
        run, every = self.run, -(-len(self.run.data.x) // MAX_ROWS)
        x, y = run.data.x[::every], run.data.y[::every]
        axes = Axes(np.zeros(self.size), np.eye(self.size, 2), np.empty(0), 1.0)
        if self.size > 2:
            axes = _principal(run.network_at(self._last).forward(x).outputs[self.layer])
        epochs = replayed_epochs(run, Options()) if self._last else [0]
        shown = np.vstack([x, self.grid])
        places = [
            _project(run.network_at(epoch).forward(shown).outputs[self.layer], axes, run.data, y)
            for epoch in {*epochs[:: -(-len(epochs) // SAMPLED_EPOCHS)], epochs[-1]}
        ]
        finite = np.nan_to_num(np.vstack(places)).clip(-1e300, 1e300)
        low, high = finite.min(axis=0), finite.max(axis=0)
        margin = np.where(high - low > 1e-12 * np.abs(high), 0.06 * (high - low), np.maximum(0.5, np.abs(high)))
        return np.concatenate([axes.centre, axes.directions, low - margin, high + margin, [axes.share]], axis=None)


def hidden_space(run: Run, net: Network, layer: int, options: Options) -> Figure:
    """The rows as markers in a hidden layer's space, over the grid and the boundaries where there are any."""
    space, data, traces = HiddenSpace(run, layer, options), run.data, []
    if len(space.grid):
        grid = _with_gaps(space.places(net, space.grid).reshape(-1, LINE_POINTS, 2))
        traces.append(line(*grid, options.t("input_grid"), FAINT, hoverinfo="skip"))
        traces[-1]["line"]["width"] = 1
    if len(boundaries := space.boundaries(net)):
        traces.append(line(*_with_gaps(boundaries.reshape(-1, 2, 2)), options.t("boundary"), INK, hoverinfo="skip"))

    def place(x: Array, y: Array) -> Array:
        return space.places(net, x, y)

    traces += class_points(data, place, options) if data.has_classes else quantity_points(data, place, None, options)
    x_axis, y_axis = (
        axis(symbols(title), range=ends.tolist(), showgrid=False, zeroline=False)
        for title, ends in zip(space.titles, space.axes.bounds.T, strict=True)
    )
    result = figure("", traces, xaxis=x_axis, yaxis=y_axis)
    title = options.t("hidden_space.title", layer=options.display.layer_titles(net, data)[layer])
    result["layout"]["title"] = {"text": title, "subtitle": {"text": literal(space.note)}}
    result["layout"]["legend"] = {}
    return result


def _grid(data: Dataset) -> Array:
    """The inputs along the lines of a grid over the plane, one line after another."""
    low, high = data.x_scaling.undo(input_bounds(data, np.vstack([data.x, data.held_x])))[:, :2]
    lines = np.stack(np.meshgrid(np.linspace(0, 1, LINE_POINTS), np.linspace(0, 1, GRID_LINES)), axis=-1)
    return data.inputs_for(low + (high - low) * np.concatenate([lines, lines[..., ::-1]]).reshape(-1, 2))


def _principal(outputs: Array) -> Axes:
    """The two directions in which the outputs vary most, each with the sign that makes its largest entry positive."""
    outputs = np.nan_to_num(outputs).clip(-1e150, 1e150)
    centred = outputs - outputs.mean(axis=0)
    centred /= np.abs(centred).max() or 1.0
    variances, vectors = np.linalg.eigh(centred.T @ centred)
    directions = vectors[:, :-3:-1]
    directions = directions * np.sign(directions[np.abs(directions).argmax(axis=0), [0, 1]])
    share = variances[-2:].sum() / variances.sum() if variances.sum() else 1.0
    return Axes(outputs.mean(axis=0), directions, np.empty(0), min(float(share), 1.0))


def _project(outputs: Array, axes: Axes, data: Dataset, y: Array | None) -> Array:
    places: Array = (outputs - axes.centre) @ axes.directions
    if outputs.shape[1] == 1 and y is not None:
        places[: len(y), 1] = classes_of(y) if data.has_classes else data.y_scaling.undo(y)[:, 0]
    return places


def _segment(equation: Array, conditions: Array) -> list[float]:
    """The ends of the part of the line equation · (x, y, 1) = 0 on which every condition · (x, y, 1) is at least 0."""
    normal, offset = equation[:2], equation[2]
    point, along = -offset * normal / (normal @ normal), np.array([-normal[1], normal[0]])
    values, slopes = conditions @ [*point, 1], conditions[:, :2] @ along
    crossings = -values / slopes
    first, last = crossings[slopes > 0].max(initial=-np.inf), crossings[slopes < 0].min(initial=np.inf)
    if not -np.inf < first < last < np.inf or (values[slopes == 0] < 0).any():
        return [np.nan] * 4
    return [*(point + first * along), *(point + last * along)]


def _with_gaps(lines: Array) -> tuple[Array, Array]:
    """Lines shaped (lines, points, 2) as the x and the y of one trace, with a NaN after each line."""
    x, y = np.pad(lines, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
    return x, y
