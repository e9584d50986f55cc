"""The picture of what a network has learned. Its kind depends on the data's shape."""

from abc import ABC, abstractmethod
from typing import NamedTuple, cast

import numpy as np

from bpviz.data.dataset import Dataset, classes_of
from bpviz.data.digits import SIDE
from bpviz.data.images import ImageLayout
from bpviz.engine.arrays import Array, Indices
from bpviz.engine.backprop import Signals
from bpviz.engine.network import Network
from bpviz.engine.radial import RadialNetwork
from bpviz.figures.predictions import class_names, input_bounds
from bpviz.views.common.drawing import MAX_DRAWN, Drawing
from bpviz.views.common.packet import Arrays, Packet

GRID = 49  # the surface's points along each side
PICTURE_STEP = 3  # a unit's picture takes every third of them
CURVE_POINTS = 121
EXAMPLES = 8  # rows that a cell of the confusion matrix offers
MAX_MISCLASSIFIED = 24
MAX_PARTS, PART_STEP, PART_LEVELS = 32, 2, 2047  # a part takes every second point of the curve
UNIT_CURVE_STEP = 4
MAX_WEIGHT_PICTURES = 100


def evenly(rows: Indices, most: int) -> Indices:
    """An even sample of at most so many rows."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).round().astype(np.intp)]


class Offer(NamedTuple):
    """A limit on the rows that can be selected, as in an exported page: the `wanted` rows, and an even sample."""

    most: int
    wanted: tuple[int, ...]

    def among(self, rows: Indices) -> Indices:
        """The selectable rows, out of `rows`."""
        wanted = np.unique(self.wanted)
        return np.union1d(wanted, evenly(np.setdiff1d(rows, wanted), self.most - len(wanted)))


class Result(ABC):
    """The base class of the pictures. `rows` are drawn or selectable: all rows, or an even sample of a long table.

    A viewer can read whatever goes to the browser, so a row's values are sent only if they are shown.
    """

    kind: str
    max_listed = 2000
    draws_rows = True  # as points, by their targets
    draws_inputs = False

    def __init__(self, data: Dataset, offer: Offer | None = None) -> None:
        self.data = data
        self.rows = evenly(np.arange(len(data.x) + len(data.held_x)), self.max_listed)
        self.offered = None if offer is None else offer.among(self.rows)
        if self.offered is not None:
            self.rows = np.union1d(self.rows, self.offered) if self.draws_rows else self.offered
        self.x, self.y = data.rows(self.rows)

    def describe(self, net: Network) -> Packet:
        """The data that is the same in every frame. Points and targets are in the data's own units."""
        data = self.data
        classes = class_names(data)
        named = {*range(MAX_DRAWN), *classes_of(self.y).tolist()}
        header = {
            "kind": self.kind,
            "classes": [name if n in named else "" for n, name in enumerate(classes)] if data.has_classes else None,
            "features": data.feature_names[:2],
            "trainingRows": len(data.x),
            "heldRows": len(data.held_x),
            "offered": None if self.offered is None else self.offered.tolist(),
            "drawn": len(self.rows) if self.draws_rows else 0,
            "target": data.target_name,
            "inputs": data.given_inputs,
            "grid": GRID,
            "flat": net.output == "step",
            "hasPad": data.image_side == SIDE and self.offered is None,
        }
        # The list of rows names each by its inputs, if those are at most two.
        points = data.x_scaling.undo(self.x)[:, : data.given_inputs if data.given_inputs <= 2 else 0]
        if self.offered is not None and not self.draws_inputs:
            points[~np.isin(self.rows, self.offered)] = np.nan
        arrays: Arrays = {
            "rows": self.rows.astype(np.uint32),
            "points": points,
            "targets": classes_of(self.y).astype(np.float64) if data.has_classes else self._own_units(self.y),
        }
        if self.draws_inputs:
            arrays["bounds"] = data.x_scaling.undo(self._corners())[:, :2]
        if isinstance(net, RadialNetwork) and self.kind == "surface":
            arrays["centers"] = data.x_scaling.undo(net.weights[0].T)[:, :2]
            arrays["widths"] = net.widths[0] * data.x_scaling.spread[:2]
        return Packet({"result": header}, arrays)

    @abstractmethod
    def frame(self, net: Network, signals: Signals) -> Arrays:
        """The arrays of one frame, from a network and its forward pass over the training rows."""

    def frame_bytes(self, _drawing: Drawing) -> int:
        """The size of one frame's arrays, rounded up."""
        return 1000 + 8 * self.y[:, :MAX_DRAWN].size

    def _own_units(self, values: Array) -> Array:
        return self.data.y_scaling.undo(values)[:, :MAX_DRAWN]

    def _corners(self) -> Array:
        return input_bounds(self.data, self.x)


class Surface(Result):
    """For two inputs: the prediction at every point of the plane, and each hidden unit's output there."""

    kind = "surface"
    draws_inputs = True

    def __init__(self, data: Dataset, offer: Offer | None = None) -> None:
        super().__init__(data, offer)
        low, high = data.x_scaling.undo(self._corners())[:, :2]
        across, down = np.meshgrid(np.linspace(low[0], high[0], GRID), np.linspace(high[1], low[1], GRID))
        self._plane = data.inputs_for(np.column_stack([across.ravel(), down.ravel()]))
        least, most = (0.0, 1.0) if data.has_classes else (float(self.y.min()), float(self.y.max()))
        self._middle, self._reach = (least + most) / 2, (most - least) / 2 or 1.0

    def frame(self, net: Network, _signals: Signals | None = None) -> Arrays:
        """`winner` is the class at each grid point. `margin` is 255 √(z / (z + 1)), where z is its lead over the next.

        The lead is measured in net inputs, which locate the boundary between grid points even if the outputs are
        saturated. A quantity is drawn as two classes: above and below the middle of its range.
        """
        signals = net.forward(self._plane)
        *hidden, output = signals.outputs[1:]
        given = signals.net_inputs[-1]
        if output.shape[1] == 1:
            winner = output[:, 0] >= self._middle
            by_output = net.output in ("linear", "tanh")
            lead = np.abs(output[:, 0] - self._middle) / self._reach if by_output else np.abs(given[:, 0])
        else:
            best = np.partition(given, -2, axis=1)
            winner, lead = net.class_scores(signals).argmax(axis=1), best[:, -1] - best[:, -2]
        lead *= 2.0 if net.output in ("linear", "tanh") else 0.5
        margin = lead / (lead + 1)
        pictures = [layer.reshape(GRID, GRID, -1)[::PICTURE_STEP, ::PICTURE_STEP] for layer in hidden]
        return {
            "winner": winner.astype(np.uint16 if output.shape[1] > 255 else np.uint8),
            "margin": np.clip(np.rint(np.sqrt(margin) * 255), 1, 255).astype(np.uint8),
            "pictures": _unit_pictures(net, pictures),
        }

    def frame_bytes(self, drawing: Drawing) -> int:
        return GRID**2 * (3 + sum(drawing.shown[1:-1]) // 8)


def _unit_pictures(net: Network, layers: list[Array]) -> Array:
    """The drawn hidden units' outputs, from -127 to 127. Each layer's last axis is the unit.

    An unbounded unit is scaled by its own largest output, so only its shape shows.
    """
    pictures: list[Array] = [np.empty(0)]
    for layer, activation in zip(layers, net.activations, strict=False):
        values = layer[..., :MAX_DRAWN].reshape(layer[..., 0].size, -1).T
        if not (activation.shape == "squashing" or net.has_steps or net.is_radial):
            values = values / np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-300)
        pictures.append(values)
    return _as_pixels(np.concatenate(pictures, axis=None))


class Curve(Result):
    """One input and one output: the fitted curve."""

    kind = "curve"
    draws_inputs = True

    def frame(self, net: Network, _signals: Signals) -> Arrays:
        """The prediction at evenly spaced inputs, and each hidden unit's output there."""
        low, high = self._corners()
        *hidden, output = net.forward(np.linspace(low, high, CURVE_POINTS)).outputs[1:]
        curves = _unit_pictures(net, [layer[::UNIT_CURVE_STEP] for layer in hidden])
        arrays: Arrays = {"predicted": self._own_units(output), "unitCurves": curves}
        if hidden and net.output == "linear" and hidden[-1].shape[1] <= MAX_PARTS:
            arrays |= self._parts(hidden[-1][::PART_STEP] * net.weights[-1][:, 0], output[::PART_STEP])
        return arrays

    def frame_bytes(self, drawing: Drawing) -> int:
        parts = 2 * min(drawing.layers[-2], MAX_PARTS) * CURVE_POINTS // PART_STEP
        return super().frame_bytes(drawing) + parts + sum(drawing.shown) * CURVE_POINTS // UNIT_CURVE_STEP

    def _parts(self, weighted: Array, output: Array) -> Arrays:
        """The last hidden layer's weighted outputs, each less its mean so that it stays near the curve.

        The curve is `partBase` plus the sum of the `parts`, each times `partScale`.
        """
        parts = np.nan_to_num((weighted - weighted.mean(axis=0)).T * self.data.y_scaling.spread[0])
        scale = np.abs(parts).max() / PART_LEVELS or 1.0
        return {
            "parts": np.rint(parts / scale).astype(np.int16),
            "partScale": np.array([scale]),
            "partBase": self._own_units(output).mean(axis=0),
        }


class Scatter(Result):
    """Quantities: predicted against actual."""

    kind = "scatter"

    def frame(self, net: Network, _signals: Signals) -> Arrays:
        """The prediction for each listed row."""
        return {"predicted": self._own_units(net.forward(self.x).outputs[-1])}


class Confusion(Result):
    """For classes: the confusion matrix."""

    kind = "confusion"
    max_listed = 500
    draws_rows = False

    def frame(self, net: Network, signals: Signals) -> Arrays:
        """The counts for the training rows, then for the held-out rows, and each cell's first row numbers (from 1)."""
        data, shown = self.data, min(max(2, self.data.y.shape[1]), MAX_DRAWN)
        given = np.concatenate(
            [classes_of(net.class_scores(one)) for one in (signals, net.forward(data.held_x))], dtype=np.intp
        )
        actual = np.concatenate([classes_of(data.y), classes_of(data.held_y)], dtype=np.intp)
        cells = ((np.arange(len(given)) >= len(data.x)) * shown + actual) * shown + given
        rows = np.flatnonzero(np.maximum(actual, given) < shown)
        rows = rows[np.argsort(cells[rows], kind="stable")]
        counts = np.bincount(cells[rows], minlength=2 * shown * shown)
        rows = rows if self.offered is None else rows[np.isin(rows, self.offered)]
        rank = np.arange(len(rows)) - np.searchsorted(cells[rows], cells[rows])
        examples = np.zeros((len(counts), EXAMPLES), np.uint32)
        examples[cells[rows[rank < EXAMPLES]], rank[rank < EXAMPLES]] = rows[rank < EXAMPLES] + 1
        return {"counts": counts.astype(np.uint32), "examples": examples, **self._more(net, actual, given)}

    def frame_bytes(self, drawing: Drawing) -> int:
        return 8 * max(2, drawing.shown[-1]) ** 2 * (EXAMPLES + 1)

    def _more(self, _net: Network, _actual: Indices, _given: Indices) -> Arrays:
        return {}


class Images(Confusion):
    """For images: also the first layer's weights as pictures, and a gallery of misclassified rows.

    The gallery shows held-out rows, if there are any.
    """

    kind = "images"
    max_listed = 100

    def __init__(self, data: Dataset, offer: Offer | None = None) -> None:
        super().__init__(data, offer)
        self._layout = cast("ImageLayout", data.images)

    def frame_bytes(self, drawing: Drawing) -> int:
        pictures = min(drawing.layers[1], MAX_WEIGHT_PICTURES) + MAX_MISCLASSIFIED + 2
        return super().frame_bytes(drawing) + pictures * self._layout.side**2

    def _more(self, net: Network, actual: Indices, given: Indices) -> Arrays:
        first = len(self.data.x) if len(self.data.held_x) else 0
        wrong = first + np.flatnonzero(actual[first:] != given[first:])
        chosen = wrong[np.linspace(0, len(wrong) - 1, min(len(wrong), MAX_MISCLASSIFIED)).astype(np.intp)]
        misread, pixels = (
            np.zeros((MAX_MISCLASSIFIED, 3), np.uint32),
            np.zeros((MAX_MISCLASSIFIED, self.data.x.shape[1])),
        )
        for place, row in enumerate(chosen):
            misread[place], pixels[place] = (row + 1, actual[row], given[row]), self.data.row(row)[0]
        weights = net.weights[0].T[:MAX_WEIGHT_PICTURES]
        largest = np.abs(weights).max() or 1.0
        return {
            "pictures": _as_pixels(self._layout.arranged(weights / largest)),
            "pictureScale": np.array([largest]),
            "misread": misread,
            "misreadCount": np.array([len(wrong)], np.uint32),
            "misreadImages": as_images(pixels, self.data) * (misread[:, :1, None] > 0),
        }


def as_images(rows: Array, data: Dataset) -> Array:
    """Rows of a data set of images, as the network sees them, as pixels up to 127, line by line."""
    return _as_pixels(cast("ImageLayout", data.images).brightness(data.x_scaling.undo(rows)))


def _as_pixels(values: Array) -> Array:
    """Values from -1 to 1 as whole numbers from -127 to 127."""
    pixels: Array = np.rint(127 * np.nan_to_num(values).clip(-1, 1)).astype(np.int8)
    return pixels


def result_kind(data: Dataset) -> type[Result]:
    """The picture that suits this data."""
    inputs, outputs = data.given_inputs, data.y.shape[1]
    if data.images:
        return Images
    if inputs == 2 and (data.has_classes or outputs == 1):
        return Surface
    if inputs == 1 and outputs == 1:
        return Curve
    return Confusion if data.has_classes else Scatter
