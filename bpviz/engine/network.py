"""A network: its weights, its biases and the kind of its units, and the forward pass through them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from bpviz.engine.activations import HIDDEN_UNITS, OUTPUT_UNITS
from bpviz.engine.arrays import Array, allow_overflow
from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import check_layers, finite_array, one_of


class Signals(NamedTuple):
    """What a forward pass computed. Each array has the shape (rows, units)."""

    net_inputs: list[Array]  # I of every layer but the input
    outputs: list[Array]  # O of every layer; outputs[0] is the input


class Network:
    """`weights[l][i][j]` runs from unit i of layer l to unit j of the next, whose bias is `biases[l][j]`.

    `biases=None` is a network without biases. Nothing changes a network: training makes new ones.
    """

    __slots__ = ("_activate", "activation", "biases", "output", "weights")
    fixed_layers = 0  # how many first layers of weights never learn

    def __init__(
        self,
        weights: Sequence[ArrayLike],
        biases: Sequence[ArrayLike] | None = None,
        activation: str = "sigmoid",
        output: str = "sigmoid",
    ) -> None:
        self.activation = one_of("activation", activation, HIDDEN_UNITS)
        self.output = one_of("output", output, OUTPUT_UNITS)
        self.weights: Sequence[Array] = _layers_of("weights", weights, 2)
        self.biases: Sequence[Array] | None = None if biases is None else _layers_of("biases", biases, 1)
        self._check_shapes()
        self._activate = [HIDDEN_UNITS[activation].activate] * (len(self.weights) - 1) + [OUTPUT_UNITS[output]]

    def forward(self, x: Array) -> Signals:
        """Send a batch through the layers, and keep every value on the way."""
        net_inputs, outputs = [], [x]
        for layer, weights in enumerate(self.weights):
            net_input = outputs[layer].dot(weights)  # eq: net-input
            if self.biases is not None:
                net_input += self.biases[layer]  # eq: net-input-bias
            net_inputs.append(net_input)
            outputs.append(self._activate[layer](net_input))
        return Signals(net_inputs, outputs)

    @allow_overflow()
    def predict(self, x: ArrayLike) -> Array:
        """The output units' values for each row of `x`. Shape: (rows, outputs)."""
        rows = finite_array(Message("name.x"), x, 2)
        if rows.shape[1] != self.layers[0]:
            raise InputError("input_width", network=self.layers[0], data=rows.shape[1])
        return self.forward(rows).outputs[-1]

    def evidence(self, signals: Signals) -> Array:
        """What decides the class: the outputs, but for several step units, which often tie, their net inputs."""
        return signals.net_inputs[-1] if self.output == "step" and self.layers[-1] > 1 else signals.outputs[-1]

    @property
    def has_steps(self) -> bool:
        """Whether any unit is a step, which leaves the cost without a gradient."""
        return self.output == "step" or (self.activation == "step" and len(self.weights) > 1)

    @property
    def layers(self) -> tuple[int, ...]:
        """The number of units in each layer, the input's first."""
        return (len(self.weights[0]), *(weights.shape[1] for weights in self.weights))

    def with_parameters(self, weights: Sequence[Array], biases: Sequence[Array] | None) -> Self:
        """The same units with other numbers of the same shapes. It checks nothing, since it runs at every update."""
        net = object.__new__(type(self))
        net.weights, net.biases = weights, biases
        net.activation, net.output, net._activate = self.activation, self.output, self._activate
        return net

    def unroll(self) -> Array:
        """Every parameter in one vector, in Octave's order: each Θ column by column, so its biases come first."""
        if self.biases is None:
            return np.concatenate(self.weights, axis=None)
        return np.concatenate([part for layer in zip(self.biases, self.weights, strict=True) for part in layer], None)

    def roll(self, vector: Array) -> "Network":
        """The inverse of `unroll`: a network of this shape with a read-only copy of the vector's numbers."""
        rest = np.array(vector, dtype=np.float64)
        rest.flags.writeable = False
        weights, biases = [], []
        for inputs, units in pairwise(self.layers):
            if self.biases is not None:
                biases.append(rest[:units])
                rest = rest[units:]
            weights.append(rest[: inputs * units].reshape(inputs, units))
            rest = rest[inputs * units :]
        return self.with_parameters(tuple(weights), tuple(biases) or None)

    def __repr__(self) -> str:
        return f"Network({'-'.join(map(str, self.layers))}, activation={self.activation!r}, output={self.output!r})"

    def _check_shapes(self) -> None:
        if not self.weights or not all(weights.size for weights in self.weights):
            raise InputError("no_weights")
        for layer, (before, after) in enumerate(pairwise(self.weights), 1):
            if before.shape[1] != len(after):
                raise InputError("weights_chain", layer=layer, rows=len(after), units=before.shape[1])
        if self.biases is not None and (found := tuple(map(len, self.biases))) != self.layers[1:]:
            raise InputError("bias_shapes", found=list(found), wanted=list(self.layers[1:]))
        check_layers(self.layers, self.biases is not None)


def _layers_of(name: str, layers: Sequence[ArrayLike], dimensions: int) -> tuple[Array, ...]:
    if not np.iterable(layers):
        raise InputError("not_layers", name=name)
    return tuple(
        finite_array(Message("name.layer_of", name=name, layer=layer), values, dimensions)
        for layer, values in enumerate(layers)
    )
