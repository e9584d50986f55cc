"""The numbers of layers that are too wide for a disc for each unit: Train draws them as strips and heat maps."""

from collections.abc import Sequence

import numpy as np

from bpviz.engine.arrays import Array
from bpviz.engine.network import Network
from bpviz.views.common.drawing import Drawing
from bpviz.views.common.packet import Arrays

MAX_CELLS = 64  # along each side of a heat map
DECADES = 4  # of sizes that a heat map's cells can tell apart


class WideLayers:
    """The layers that have more units than `drawing` draws, and the weights into and out of them."""

    def __init__(self, drawing: Drawing) -> None:
        self._sizes = drawing.layers
        self.strips = [layer for layer, shown in enumerate(drawing.shown) if 0 < shown < self._sizes[layer]]
        # The layers whose incoming weights are a heat map. Those from an image have their own pictures.
        first = 2 if drawing.images else 1
        self.maps = [layer for layer in range(first, len(self._sizes)) if {layer - 1, layer} & {*self.strips}]

    def describe(self, input_names: Sequence[str], output_names: Sequence[str]) -> dict[str, object]:
        """Which layers are strips, with their units' captions, and the size of each heat map."""
        captions = {0: input_names, len(self._sizes) - 1: output_names}
        return {
            "strips": [{"layer": layer, "captions": list(captions.get(layer, ()))} for layer in self.strips],
            "maps": [
                {"layer": layer, "sources": self._cells(layer - 1), "targets": self._cells(layer)}
                for layer in self.maps
            ],
            "decades": DECADES,
        }

    def units(self, name: str, values: Sequence[Array]) -> Arrays:
        """The strips' values, from one vector for each layer. First layers that have none get NaN."""
        if not self.strips:
            return {}
        missing = len(self._sizes) - len(values)
        parts = [values[n - missing] if n >= missing else np.full(self._sizes[n], np.nan) for n in self.strips]
        return {name: np.concatenate(parts)}

    def weights(self, net: Network, before: Network) -> Arrays:
        """The heat maps of the weights, and of their changes since `before`, with each map's largest size."""
        arrays: Arrays = {}
        matrices = [net.weights[layer - 1] for layer in self.maps]
        changes = [net.weights[layer - 1] - before.weights[layer - 1] for layer in self.maps]
        for name, some in (("weight", matrices), ("change", changes)) if self.maps else ():
            blocks = [_extremes(_extremes(matrix, 0), 1) for matrix in some]
            largest = np.array([np.abs(one).max() or 1.0 for one in blocks])
            arrays[f"{name}Maps"] = np.concatenate(list(map(_levels, blocks, largest)), axis=None)
            arrays[f"{name}MapScales"] = largest
        return arrays

    @property
    def frame_bytes(self) -> int:
        """The size of one frame's arrays."""
        cells = sum(self._cells(layer - 1) * self._cells(layer) for layer in self.maps)
        return 32 * sum(self._sizes[layer] for layer in self.strips) + 2 * cells + 16 * len(self.maps)

    def _cells(self, layer: int) -> int:
        return min(self._sizes[layer], MAX_CELLS)


def _extremes(matrix: Array, axis: int) -> Array:
    """At most `MAX_CELLS` blocks along an axis, each with its value of the largest size."""
    if matrix.shape[axis] <= MAX_CELLS:
        return matrix
    starts = np.arange(MAX_CELLS) * matrix.shape[axis] // MAX_CELLS
    highest, lowest = np.maximum.reduceat(matrix, starts, axis), np.minimum.reduceat(matrix, starts, axis)
    return np.where(highest >= -lowest, highest, lowest)


def _levels(values: Array, largest: float) -> Array:
    """Signed logarithms from -127 to 127, where 127 is `largest` and 0 is `DECADES` powers of ten below it."""
    sizes = (1 + np.log10(np.abs(values) / largest) / DECADES).clip(0, 1)
    levels: Array = np.rint(np.nan_to_num(127 * np.sign(values) * sizes)).astype(np.int8)
    return levels
