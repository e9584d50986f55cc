"""The part of a network that the graph draws, and the order in which its numbers go to the browser.

Units run layer by layer. Edges run layer by layer, and within a layer by source, then by target.
"""

from collections.abc import Sequence

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.engine.arrays import Array
from bpviz.engine.checks import MAX_UNITS
from bpviz.engine.network import Network
from bpviz.explain.notation import HanKamber
from bpviz.text import t

MOST_DRAWN = 10  # a wider layer shows its first units and says how many it hides


class Drawing:
    """Picks the drawn units' and edges' numbers out of a network's."""

    def __init__(self, layers: Sequence[int]) -> None:
        self.layers = layers
        self.shown = [min(size, MOST_DRAWN) for size in layers]

    def units(self, values: Sequence[Array] | None) -> Array:
        """One number for each drawn unit, from one vector for each layer. First layers that have none get NaN."""
        values = values or []
        missing = len(self.shown) - len(values)
        drawn = [vector[:MOST_DRAWN] for vector in values]
        return np.concatenate([np.full(sum(self.shown[:missing]), np.nan), *drawn])

    def edges(self, values: Sequence[Array]) -> Array:
        """One number for each drawn edge, from one matrix for each layer."""
        return np.concatenate([matrix[:MOST_DRAWN, :MOST_DRAWN] for matrix in values], axis=None)

    def describe(self, net: Network, data: Dataset, notation: HanKamber, lang: str) -> dict[str, object]:
        """The names and symbols of everything drawn."""
        last = len(self.layers) - 1
        captions = {0: data.feature_names, last: _output_captions(data)}
        units = [
            {
                "layer": layer,
                "index": unit,
                "name": notation.unit(layer, unit),
                "caption": captions[layer][unit] if captions.get(layer) else "",
                "netInputs": notation.net_input(layer, unit),
                "outputs": notation.output(layer, unit),
                "errors": notation.error(layer, unit),
                "biases": notation.bias(layer, unit),
            }
            for layer, count in enumerate(self.shown)
            for unit in range(count)
        ]
        edges = [
            {
                "from": sum(self.shown[: layer - 1]) + source,
                "to": sum(self.shown[:layer]) + unit,
                "symbol": notation.weight(layer, source, unit),
            }
            for layer in range(1, last + 1)
            for source in range(self.shown[layer - 1])
            for unit in range(self.shown[layer])
        ]
        first = "layer.scaled_input" if (data.x_scaling.spread != 1).any() else "layer.input"
        final = "layer.scaled_output" if (data.y_scaling.spread != 1).any() else "layer.output"
        titles = [t(first, lang), *(t("layer.hidden", lang, n=n) for n in range(1, last)), t(final, lang)]
        layers = [{"title": titles[n], "size": self.layers[n], "shown": self.shown[n]} for n in range(last + 1)]
        return {"layers": layers, "units": units, "edges": edges, "biases": net.biases is not None, "most": MAX_UNITS}


def _output_captions(data: Dataset) -> Sequence[str]:
    """A single output stands for the second class."""
    return data.labels[-data.y.shape[1] :] if data.labels else ()
