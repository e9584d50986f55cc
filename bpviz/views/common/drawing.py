"""The part of a network that the graph draws, and the order in which its numbers go to the browser.

Units run layer by layer. Edges run layer by layer, and within a layer by source, then by target.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np

from bpviz.data.builtin import shown_names
from bpviz.data.dataset import Dataset
from bpviz.data.images import ImageLayout
from bpviz.engine.arrays import Array, Indices
from bpviz.engine.network import Network
from bpviz.equations.display import Display
from bpviz.runs.run import Run
from bpviz.text import t
from bpviz.validation import MAX_UNITS

MAX_DRAWN = (
    10  # units of a layer that can be selected; Train draws a wider layer as a strip, and others its first units
)
MAX_PICTURES = 25


class Drawing:
    """Selects the values of the drawn units and edges from those of the whole network."""

    def __init__(self, layers: Sequence[int], images: ImageLayout | None = None, *, pictures: bool = True) -> None:
        """With `images`, the input is drawn as an image, and the next layer as a grid of pictures.

        With `pictures=False`, a line of pixels through the image's middle is drawn as units, since the first are blank.
        """
        self.layers, self.images = layers, images if pictures else None
        self.drawn = [range(min(size, MAX_DRAWN)) for size in layers]
        if self.images:
            self.drawn[:2] = range(0), range(min(layers[1], MAX_PICTURES))
        elif images:
            first = images.side * (layers[0] // images.side // 2)
            self.drawn[0] = range(first, first + images.side)[:: ceil(images.side / MAX_DRAWN)]
        self.shown = [len(units) for units in self.drawn]
        self._slices = [slice(units.start, units.stop, units.step) for units in self.drawn]  # a range would copy
        self._blanks = [np.full(sum(self.shown[:n]), np.nan) for n in range(len(layers) + 1)]

    def units(self, values: Sequence[Array] | None) -> Array:
        """One number for each drawn unit, from one vector for each layer. First layers that have none get NaN."""
        values = values or []
        missing = len(self.shown) - len(values)
        drawn = [vector[units] for vector, units in zip(values, self._slices[missing:], strict=True)]
        return np.concatenate([self._blanks[missing], *drawn])

    def edges(self, values: Sequence[Array]) -> Array:
        """One number for each drawn edge, from one matrix for each layer."""
        return np.concatenate(
            [matrix[self._slices[n], self._slices[n + 1]] for n, matrix in enumerate(values)], axis=None
        )

    def places(self, net: Network) -> Indices:
        """The index in `net.parameters` of each drawn edge's weight."""
        return self.edges(net.roll(np.arange(len(net.parameters))).weights).astype(np.intp)

    def unit_index(self, layer: int, unit: int) -> int:
        """A unit's index among the drawn ones."""
        return sum(self.shown[:layer]) + self.drawn[layer].index(unit)

    def unit_places(self) -> list[tuple[int, int]]:
        """The layer and the unit of each drawn unit."""
        return [(layer, unit) for layer, units in enumerate(self.drawn) for unit in units]

    def edge_places(self) -> list[tuple[int, int, int]]:
        """The layer, the source and the unit of each drawn edge."""
        return [
            (layer, source, unit)
            for layer in range(1, len(self.layers))
            for source in self.drawn[layer - 1]
            for unit in self.drawn[layer]
        ]

    def describe(self, net: Network, data: Dataset, display: Display) -> dict[str, object]:
        """The names and symbols of everything drawn."""
        names = display.names(net)
        captions = {0: shown_names(data, display.lang), len(self.layers) - 1: output_captions(data, display)}
        units = [
            {
                "layer": layer,
                "index": index,
                "number": sum(self.layers[:layer]) + unit + 1,
                "name": names.unit(layer, unit),
                "title": names.title(layer, unit).render(display.lang),
                "caption": captions[layer][unit] if captions.get(layer) else "",
                "netInputs": names.net_input(layer, unit),
                "outputs": names.output(layer, unit),
                "errors": names.error(layer, unit),
                "biases": names.parameter(layer, None, unit),
            }
            for layer, drawn in enumerate(self.drawn)
            for index, unit in enumerate(drawn)
        ]
        edges = [
            {
                "from": self.unit_index(layer - 1, source),
                "to": self.unit_index(layer, unit),
                "symbol": names.parameter(layer, source, unit),
            }
            for layer, source, unit in self.edge_places()
        ]
        titles = display.layer_titles(net, data)
        layers = [{"title": title, "size": self.layers[n], "shown": self.shown[n]} for n, title in enumerate(titles)]
        return {
            "layers": layers,
            "units": units,
            "edges": edges,
            "biases": net.biases is not None,
            "most": MAX_UNITS,
            "fixed": net.kinds.count("gaussian"),
            "resizable": not net.is_radial and not net.has_steps,
            "image": self.images.side if self.images else 0,
        }


def unit_drawing(run: Run) -> Drawing:
    """A drawing in which every layer is a column of units, for the pages that follow single numbers."""
    return Drawing(run.start.layers, run.data.images, pictures=False)


def output_captions(data: Dataset, display: Display) -> Sequence[str]:
    """The caption of each output unit. A single output is the second class's score, or a predicted quantity."""
    if data.y.shape[1] > 1 or len(data.x) == 1:  # one row is an exercise, whose output stands for nothing
        return data.labels if data.y.shape[1] > 1 and data.labels else ()
    if not data.has_classes:
        return [t("layer.predicted", display.lang, name=data.target_name)]
    return [t("layer.score", display.lang, name=data.labels[1] if data.labels else "1")]
