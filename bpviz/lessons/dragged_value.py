"""The numbers of a tiny network while one weight, or the learning rate, is dragged."""

from collections.abc import Sequence

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.methods.descent import Descent
from bpviz.engine.network import Network
from bpviz.engine.one_weight import OneWeight
from bpviz.errors import InputError
from bpviz.runs.recording import Recording
from bpviz.validation import quote

STEPS, MAX_UNITS = 4, 9


class Dragging:
    """Computes the numbers, named by Han & Kamber's symbols in plain letters, such as w12, θ3, I3, O3 or Err3.

    `drag` is a weight's name, or "rate" for gradient descent on the first weight alone.
    """

    def __init__(self, recording: Recording, drag: str) -> None:
        net, self.objective, self.drags_rate = recording.start, recording.objective, drag == "rate"
        method = recording.config.method
        if (
            len(recording.data.x) > 1
            or net.layers[-1] > 1
            or sum(net.layers) > MAX_UNITS
            or type(method) is not Descent
        ):
            raise InputError("lesson_tiny", line_with="weight\n", limit=MAX_UNITS)
        self.rate, places = method.rate, _weights(net.roll(np.arange(len(net.parameters))))
        self.name = next(iter(places)) if drag in ("", "rate") else drag
        if self.name not in places:
            raise InputError("lesson_drag", line_with="drag", value=quote(drag), choices=", ".join(places))
        self.edge, self.end = list(places).index(self.name), int(self.name[-1]) - 1
        self.weight = OneWeight(self.objective, net, int(places[self.name]))

    def network(self, value: float) -> Network:
        """The network while the dragged value is `value`."""
        return self.weight.net if self.drags_rate else self.weight.at(value)

    def steps(self, value: float) -> Array:
        """The weight's values under descent."""
        moved = OneWeight(self.objective, self.network(value), self.weight.index)
        return moved.descend(value if self.drags_rate else self.rate, STEPS)

    @allow_overflow()
    def numbers(self, value: float) -> dict[str, float]:
        """The numbers that a lesson file can refer to, by their documented names.

        `effect` is the output's derivative with respect to the weight, and `rise` is that of the unit that the weight
        leads to. `next` is the weight after one step.
        """
        net, target = self.network(value), self.objective.y
        signals, first, weight = self.objective.forward(net), net.layers[0] + 1, net.parameters[self.weight.index]
        errors = backprop.backward(net, signals, target, self.objective.loss)
        epsilon = 1e-6 * max(1, abs(weight))
        rises = (self.outputs(weight + epsilon) - self.outputs(weight - epsilon)) / (2 * epsilon)
        numbers = {
            **_weights(net),
            **_units("θ", first, net.biases or []),
            **_units("I", first, signals.net_inputs),
            **_units("O", 1, signals.outputs),
            **_units("Err", first, errors),
            f"T{sum(net.layers)}": target[0, 0],
            "miss": target[0, 0] - signals.outputs[-1][0, 0],
            "cost": self.objective.cost(net),
            "slope": self.weight.derivative(weight),
            "effect": rises[-1],
            "rise": rises[self.end],
            "rate": value if self.drags_rate else self.rate,
            "next": self.steps(value)[1],
        }
        return {name: float(number) for name, number in numbers.items()}

    @allow_overflow()
    def outputs(self, weight: float) -> Array:
        """Every unit's output, with the weight at this value."""
        return np.concatenate(self.weight.at(weight).forward(self.objective.x).outputs, axis=None)


def _units(letter: str, first: int, layers: Sequence[Array]) -> dict[str, float]:
    return {f"{letter}{n}": value for n, value in enumerate((v for layer in layers for v in layer.flat), first)}


def _weights(net: Network) -> dict[str, float]:
    starts = np.cumsum([1, *net.layers])
    return {
        f"w{starts[layer] + i}{starts[layer + 1] + j}": value
        for layer, matrix in enumerate(net.weights)
        for (i, j), value in np.ndenumerate(matrix)
    }
