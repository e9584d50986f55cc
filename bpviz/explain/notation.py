"""The symbols of a network's numbers. `_{...}` marks a subscript and `^{...}` a superscript.

Layer 0 is the input, and a layer's units count from 0; the symbols count as their book does.
"""

from collections.abc import Sequence


class HanKamber:
    """Units are numbered 1, 2, 3... across the whole network."""

    def __init__(self, layers: Sequence[int]) -> None:
        self.layers = layers

    def unit(self, layer: int, unit: int) -> str:
        """The unit's number."""
        return str(sum(self.layers[:layer]) + unit + 1)

    def net_input(self, layer: int, unit: int) -> str:
        """I_j."""
        return f"I_{{{self.unit(layer, unit)}}}"

    def output(self, layer: int, unit: int) -> str:
        """O_j."""
        return f"O_{{{self.unit(layer, unit)}}}"

    def error(self, layer: int, unit: int) -> str:
        """Err_j."""
        return f"Err_{{{self.unit(layer, unit)}}}"

    def bias(self, layer: int, unit: int) -> str:
        """θ_j."""
        return f"θ_{{{self.unit(layer, unit)}}}"

    def weight(self, layer: int, source: int, unit: int) -> str:
        """w_ij, into a unit of `layer` from one of the layer before."""
        i, j = self.unit(layer - 1, source), self.unit(layer, unit)
        return f"w_{{{i}{',' if len(j) > 1 else ''}{j}}}"
