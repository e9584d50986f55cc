"""A feedforward network: its weights, its biases and its activations."""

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
    """A feedforward network with given weights. It is read-only: training makes new ones.

    Args:
        weights: A matrix for each layer. `weights[l][i][j]` runs from unit i of layer l to unit j of the next.
        biases: A vector for each layer after the input, or None for a network without biases.
        activation: "sigmoid", "tanh", "relu", "leaky_relu" or "linear", for all hidden layers or one for each.
        output: The output units: "sigmoid", "tanh", "linear" or "softmax".

    Attributes:
        weights, biases: As given, in float64. Both are views of `parameters`, so an update is one addition.
        parameters: All weights and biases as one vector, in the order that `unroll` describes.
        layers: The number of units in each layer, starting with the input.

    Raises:
        InputError: If the shapes do not fit together, a number is not finite, a name is unknown, or the network is
            larger than the limits allow.
    """

    check_size = staticmethod(check_layers)

    def __init__(
        self,
        weights: Sequence[ArrayLike],
        biases: Sequence[ArrayLike] | None = None,
        activation: str | Sequence[str] = "sigmoid",
        output: str = "sigmoid",
    ) -> None:
        self.output = one_of("output", output, OUTPUT_UNITS)
        matrices = _checked_arrays("weights", weights, 2)
        vectors = None if biases is None else _checked_arrays("biases", biases, 1)
        self.layers = _layer_sizes(matrices, vectors)  # the number of units in each layer, the input's first
        self.check_size(self.layers, vectors is not None)
        hidden = hidden_kinds(activation, len(matrices) - 1)
        self.activation = activation if isinstance(activation, str) else hidden
        self.kinds = (*hidden, output)  # the name of the activation of each layer but the input
        self.activations = [*(HIDDEN_UNITS[name] for name in hidden), OUTPUT_UNITS[output]]
        self.trained_layers = range(len(matrices))  # the indices into `weights` of the layers that learn
        self._lay_out(matrices, vectors)

    def forward(self, x: Array) -> backprop.Signals:
        """The net inputs and outputs of every layer for the rows of `x`. Unlike `predict`, it checks nothing."""
        return backprop.forward(self, x)

    @allow_overflow()
    def predict(self, x: ArrayLike) -> Array:
        """Compute the network's outputs.

        Args:
            x: The inputs, shaped (rows, inputs), in the units that the network was trained on.

        Returns:
            The output units' values, shaped (rows, outputs).

        Raises:
            InputError: If `x` is not a matrix of finite numbers with a column for each input.
        """
        rows = finite_array(Message("name.x"), x, 2)
        if rows.shape[1] != self.layers[0]:
            raise InputError("input_width", network=self.layers[0], data=rows.shape[1])
        return self.forward(rows).outputs[-1]

    def class_scores(self, signals: backprop.Signals) -> Array:
        """The values that decide each row's class.

        These are the outputs, except that several step units often tie, and so their net inputs decide.
        """
        return signals.net_inputs[-1] if self.output == "step" and self.layers[-1] > 1 else signals.outputs[-1]

    @property
    def has_steps(self) -> bool:
        """Whether any layer has step units, which leave the cost without a gradient."""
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
        """Return a copy of all weights and biases as one vector.

        The order is Octave's, each Θ column by column: layer by layer, first the biases, then the weights out of each
        unit.
        """
        return self.parameters.copy()

    def roll(self, vector: ArrayLike, *, writable: bool = False) -> Self:
        """The inverse of `unroll`: a network like this one, with a copy of `vector` as its parameters.

        The vector is not checked. Only a `writable` network can be updated in place.
        """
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


def _layer_sizes(weights: Sequence[Array], biases: Sequence[Array] | None) -> tuple[int, ...]:
    """The number of units in each layer. Raises an `InputError` if the shapes do not fit together."""
    if not weights or not all(matrix.size for matrix in weights):
        raise InputError("no_weights")
    for layer, (before, after) in enumerate(pairwise(weights), 1):
        if before.shape[1] != len(after):
            raise InputError("weights_chain", layer=layer, rows=len(after), units=before.shape[1])
    layers = (len(weights[0]), *(matrix.shape[1] for matrix in weights))
    if biases is not None and (found := tuple(map(len, biases))) != layers[1:]:
        raise InputError("bias_shapes", found=list(found), wanted=list(layers[1:]))
    return layers


def _checked_arrays(name: str, layers: Sequence[ArrayLike], dimensions: int) -> tuple[Array, ...]:
    if not np.iterable(layers):
        raise InputError("not_layers", name=name)
    return tuple(
        finite_array(Message("name.layer_of", name=name, layer=layer), values, dimensions)
        for layer, values in enumerate(layers)
    )
