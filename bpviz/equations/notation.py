"""The symbols of a network's numbers, in three notations. `_{...}` is a subscript and `^{...}` a superscript.

Here layer 0 is the input, and a layer's units count from 0; the symbols count as their book does.
"""

import re
from typing import ClassVar

from bpviz.engine.network import Network
from bpviz.text import Message


class HanKamber:
    """Han & Kamber's notation. Units are numbered 1, 2, 3... across the whole network."""

    error_sign = 1.0  # this notation's error is Err_j times this
    first_layer: int | None = None  # the number of the input layer, where layers have numbers
    general: ClassVar = {"O": "O_{j}", "Err": "Err_{j}", "w": "w_{ij}", "bias": "θ_{j}", "W": "w", "T": "T", "l": "ℓ"}
    general |= {"I": "I_{j}", "E": "E", "M": "Θ"}  # M is a layer's weights and biases as one matrix

    def __init__(self, net: Network) -> None:
        self.layers, self.centre_layers = net.layers, net.kinds.count("gaussian")

    def unit(self, layer: int, unit: int) -> str:
        """The number written on a unit."""
        return str(sum(self.layers[:layer]) + unit + 1)

    def title(self, layer: int, unit: int) -> Message:
        """A unit's name in a sentence."""
        return Message("layer.unit", number=self.unit(layer, unit))

    def net_input(self, layer: int, unit: int) -> str:
        """The symbol of a unit's net input, I_j."""
        return f"I_{{{self.unit(layer, unit)}}}"

    def output(self, layer: int, unit: int) -> str:
        """The symbol of a unit's output, O_j."""
        return f"O_{{{self.unit(layer, unit)}}}"

    def target(self, unit: int) -> str:
        """The symbol of an output unit's target, T_j."""
        return f"T_{{{self.unit(len(self.layers) - 1, unit)}}}"

    def error(self, layer: int, unit: int) -> str:
        """The symbol of a unit's error, Err_j."""
        return f"Err_{{{self.unit(layer, unit)}}}"

    def parameter(self, layer: int, source: int | None, unit: int) -> str:
        """The symbol w_ij of the weight from `source` into a unit of `layer`; with no source, of its bias θ_j."""
        j = self.unit(layer, unit)
        letter = "c" if layer <= self.centre_layers else "w"
        comma = "," if len(j) > 1 else ""
        return f"θ_{{{j}}}" if source is None else f"{letter}_{{{self.unit(layer - 1, source)}{comma}{j}}}"

    def total(self, layer: int, source: int | None, unit: int) -> str:
        """The symbol of a batch's sum for one parameter. The book has none, so it is S."""
        return "S" + self.parameter(layer, source, unit)[1:]

    def gradient(self, parameter: str, _of_one_row: bool) -> str:
        """The symbol for what the learning rate multiplies, given the parameter's symbol."""
        return "D" + parameter[1:]


class Ng(HanKamber):
    """The notation of Ng's course. Layers count from 1, and so do the units within each. Unit 0 is the bias unit."""

    error_sign, first_layer = -1.0, 1
    general: ClassVar = {"O": "a_{j}", "Err": "δ_{j}", "w": "Θ_{ji}", "bias": "Θ_{j0}", "W": "Θ", "T": "y", "l": "α"}
    general |= {"I": "z_{j}", "E": "E", "M": "Θ"}

    def unit(self, _layer: int, unit: int) -> str:
        """The number written on a unit."""
        return str(unit + 1)

    def title(self, layer: int, unit: int) -> Message:
        """A unit's name in a sentence."""
        return Message("layer.unit_of", number=unit + 1, layer=layer + 1)

    def net_input(self, layer: int, unit: int) -> str:
        """The symbol of a unit's net input, z."""
        return f"z^{{({layer + 1})}}_{{{unit + 1}}}"

    def output(self, layer: int, unit: int) -> str:
        """The symbol of a unit's output, a."""
        return f"a^{{({layer + 1})}}_{{{unit + 1}}}"

    def target(self, unit: int) -> str:
        """The symbol of an output unit's target, y."""
        return f"y_{{{unit + 1}}}"

    def error(self, layer: int, unit: int) -> str:
        """The symbol of a unit's error, δ."""
        return f"δ^{{({layer + 1})}}_{{{unit + 1}}}"

    def parameter(self, layer: int, source: int | None, unit: int) -> str:
        """An entry of Θ: its row is the unit, and its column the source, with the bias in column 0."""
        letter = "c" if layer <= self.centre_layers else "Θ"
        return f"{letter}^{{({layer})}}_{{{unit + 1},{0 if source is None else source + 1}}}"

    def total(self, layer: int, source: int | None, unit: int) -> str:
        """An entry of the accumulator Δ."""
        return "Δ" + self.parameter(layer, source, unit)[1:]


class Modern(HanKamber):
    """The z = Wx + b notation. The input is x, and layer 1 is the first with weights. L is a row's loss, J the cost."""

    error_sign, first_layer = -1.0, 0
    general: ClassVar = {"O": "a_{j}", "Err": "∂L/∂z_{j}", "w": "W_{ji}", "bias": "b_{j}", "W": "W", "T": "y", "l": "η"}
    general |= {"I": "z_{j}", "E": "L", "M": "[b W]"}

    def unit(self, _layer: int, unit: int) -> str:
        """The number written on a unit."""
        return str(unit + 1)

    def title(self, layer: int, unit: int) -> Message:
        """A unit's name in a sentence."""
        return Message("layer.unit_of", number=unit + 1, layer=layer)

    def net_input(self, layer: int, unit: int) -> str:
        """The symbol of a unit's net input, z."""
        return f"z^{{({layer})}}_{{{unit + 1}}}"

    def output(self, layer: int, unit: int) -> str:
        """The symbol of a unit's output, a; or x for an input."""
        return f"a^{{({layer})}}_{{{unit + 1}}}" if layer else f"x_{{{unit + 1}}}"

    def target(self, unit: int) -> str:
        """The symbol of an output unit's target, y."""
        return f"y_{{{unit + 1}}}"

    def error(self, layer: int, unit: int) -> str:
        """The symbol of a unit's error, ∂L/∂z."""
        return f"∂L/∂{self.net_input(layer, unit)}"

    def parameter(self, layer: int, source: int | None, unit: int) -> str:
        """An entry of b, or of W, whose row is the unit and whose column is the source."""
        if source is None:
            return f"b^{{({layer})}}_{{{unit + 1}}}"
        return f"{'c' if layer <= self.centre_layers else 'W'}^{{({layer})}}_{{{unit + 1},{source + 1}}}"

    def gradient(self, parameter: str, of_one_row: bool) -> str:
        """∂L/∂W, or ∂J/∂W where a batch or a penalty makes a difference."""
        return f"∂{'L' if of_one_row else 'J'}/∂{parameter}"


Notation = HanKamber
NOTATIONS: dict[str, type[Notation]] = {"han-kamber": HanKamber, "ng": Ng, "modern": Modern}

_SCRIPTS = {"_": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"), "^": str.maketrans("0123456789()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾")}


def in_unicode(symbol: str) -> str:
    """A symbol with Unicode subscripts and superscripts, so that a screen reader can read it."""
    return re.sub(r"([_^])\{(.*?)\}", lambda script: script[2].translate(_SCRIPTS[script[1]]), symbol)
