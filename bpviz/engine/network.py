"""A network: its weights, its biases and the kind of its units."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bpviz.engine import backprop
from bpviz.engine.activations import HIDDEN_UNITS, OUTPUT_UNITS, hidden_kinds
from bpviz.engine.arrays import Array, Mask, allow_overflow
from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import check_layers, finite_array, one_of


class Network:
    """`weights[l][i][j]` runs from unit i of layer l to unit j of the next, whose bias is `biases[l][j]`.

    Both are views of one vector, `parameters`, so an update is one addition. `biases=None` is a network without
    biases. A network is read-only, but for the copy that a method works on during one epoch.
    """

    def __init__(
        self,
        weights: Sequence[ArrayLike],
        biases: Sequence[ArrayLike] | None = None,
        activation: str | Sequence[str] = "sigmoid",
        output: str = "sigmoid",
    ) -> None:
        self.output = one_of("output", output, OUTPUT_UNITS)
        matrices = _layers_of("weights", weights, 2)
        vectors = None if biases is None else _layers_of("biases", biases, 1)
        self.layers = _sizes(matrices, vectors)  # the number of units in each layer, the input's first
        hidden = hidden_kinds(activation, len(matrices) - 1)
        self.activation = activation if isinstance(activation, str) else hidden
        self.kinds = (*hidden, output)  # of the units in each layer but the input
        self.activations = [*(HIDDEN_UNITS[name] for name in hidden), OUTPUT_UNITS[output]]
        self.trained_layers = range(len(matrices))  # the indices into `weights` of the layers that learn
        self._lay_out(matrices, vectors)

    def forward(self, x: Array) -> backprop.Signals:
        """Send a batch through the layers, and keep every value on the way."""
        return backprop.forward(self, x)

    @allow_overflow()
    def predict(self, x: ArrayLike) -> Array:
        """The output units' values for each row of `x`. Shape: (rows, outputs)."""
        rows = finite_array(Message("name.x"), x, 2)
        if rows.shape[1] != self.layers[0]:
            raise InputError("input_width", network=self.layers[0], data=rows.shape[1])
        return self.forward(rows).outputs[-1]

    def evidence(self, signals: backprop.Signals) -> Array:
        """What decides the class: the outputs, but for several step units, which often tie, their net inputs."""
        return signals.net_inputs[-1] if self.output == "step" and self.layers[-1] > 1 else signals.outputs[-1]

    @property
    def has_steps(self) -> bool:
        """Whether any unit is a step, which leaves the cost without a gradient."""
        return "step" in self.kinds

    @property
    def is_radial(self) -> bool:
        """Whether this is an RBF network, whose hidden units are Gaussians around fixed centres."""
        return "gaussian" in self.kinds

    def trainable(self, *, biases: bool = True) -> Mask:
        """A mask over `parameters` that is True for those that can learn. With `biases=False`, only for weights."""
        mask = np.zeros(len(self.parameters), bool)
        for layer in self.trained_layers:
            mask[self._weight_slices[layer]] = True
            if biases and self.biases:
                mask[self._bias_slices[layer]] = True
        return mask

    def unroll(self) -> Array:
        """A copy of `parameters`. Their order is Octave's: each Θ column by column, so its biases come first."""
        return self.parameters.copy()

    def roll(self, vector: ArrayLike, *, writable: bool = False) -> Self:
        """The inverse of `unroll`: a network of this shape with a copy of the vector's numbers. It checks nothing."""
        net = object.__new__(type(self))
        vars(net).update(vars(self))
        net._set_parameters(np.array(vector, dtype=np.float64), writable)
        return net

    def __repr__(self) -> str:
        return f"Network({'-'.join(map(str, self.layers))}, activation={self.activation!r}, output={self.output!r})"

    def _lay_out(self, weights: Sequence[Array], biases: Sequence[Array] | None) -> None:
        """Copy the layers into one vector, each layer's biases before its weights, and note where each part is."""
        self._weight_slices: list[slice] = []
        self._bias_slices: list[slice] = []
        parts, start = [], 0
        for layer, matrix in enumerate(weights):
            if biases:
                parts.append(biases[layer])
                self._bias_slices.append(slice(start, start + biases[layer].size))
                start += biases[layer].size
            parts.append(matrix.ravel())
            self._weight_slices.append(slice(start, start + matrix.size))
            start += matrix.size
        self.is_bias = np.zeros(start, bool)  # a mask over `parameters`
        for part in self._bias_slices:
            self.is_bias[part] = True
        self._set_parameters(np.concatenate(parts))

    def _set_parameters(self, parameters: Array, writable: bool = False) -> None:
        """Adopt a vector as `parameters`, and make `weights` and `biases` views of it."""
        parameters.setflags(write=writable)
        self.parameters = parameters
        layers = zip(self._weight_slices, self.layers, strict=False)
        self.weights: Sequence[Array] = [parameters[part].reshape(inputs, -1) for part, inputs in layers]
        self.biases: Sequence[Array] | None = [parameters[part] for part in self._bias_slices] or None


def _sizes(weights: Sequence[Array], biases: Sequence[Array] | None) -> tuple[int, ...]:
    if not weights or not all(matrix.size for matrix in weights):
        raise InputError("no_weights")
    for layer, (before, after) in enumerate(pairwise(weights), 1):
        if before.shape[1] != len(after):
            raise InputError("weights_chain", layer=layer, rows=len(after), units=before.shape[1])
    layers = (len(weights[0]), *(matrix.shape[1] for matrix in weights))
    if biases is not None and (found := tuple(map(len, biases))) != layers[1:]:
        raise InputError("bias_shapes", found=list(found), wanted=list(layers[1:]))
    check_layers(layers, biases is not None)
    return layers


def _layers_of(name: str, layers: Sequence[ArrayLike], dimensions: int) -> tuple[Array, ...]:
    if not np.iterable(layers):
        raise InputError("not_layers", name=name)
    return tuple(
        finite_array(Message("name.layer_of", name=name, layer=layer), values, dimensions)
        for layer, values in enumerate(layers)
    )
