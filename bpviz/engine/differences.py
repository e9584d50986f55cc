"""The slope of the cost without backpropagation: nudge one parameter both ways, and see how the cost changes."""

from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import Array
from bpviz.engine.backprop import backward, total_cost
from bpviz.engine.losses import Loss
from bpviz.engine.network import Network, Signals

EPSILON = 1e-4
ROUNDING = 8 * float(np.finfo(np.float64).eps)  # a few roundings of one number, as a share of it
GENTLE = 0.01  # a sigmoid, tanh or softmax is all but straight over this much net input


class Secant(NamedTuple):
    """The line through the cost at θ - ε and at θ + ε."""

    below: float
    above: float
    slope: float
    rounding: float  # how far rounding may have moved the slope
    kink: bool  # a ReLU switches on or off between the two ends
    gentle: bool  # no curved unit is pushed far between them


class Landscape:
    """The cost J around one network. A `place` is an index into `net.unroll()`."""

    def __init__(self, net: Network, x: Array, target: Array, loss: Loss, l2: float) -> None:
        self.net, self.x, self.target, self.loss, self.decay = net, x, target, loss, l2 / len(x)
        self.parameters = net.unroll()
        self.cost, self._signals = self._cost_of(net)
        self._kinds = [net.activation] * (len(net.weights) - 1) + [net.output]
        # A net input is rounded in proportion to the sizes of its terms, and Err_j passes that on to the cost.
        errors = backward(net, self._signals.outputs, target, loss)
        sizes = [self._term_sizes(layer) for layer in range(net.fixed_layers, len(net.weights))]
        passed_on = sum(np.vdot(abs(error), size) for error, size in zip(errors[-len(sizes) :], sizes, strict=True))
        self._output_sizes = sizes[-1]
        self._blur = 1.0 + abs(self.cost) + float(passed_on) / len(x)

    def secant(self, place: int, epsilon: float = EPSILON) -> Secant:
        """The central difference for one parameter, and how far it can be trusted."""
        below, low = self._nudged(place, -epsilon)
        above, high = self._nudged(place, epsilon)
        slope = (above - below) / (2 * epsilon)
        moved = float(np.vdot(abs(high.outputs[-1] - low.outputs[-1]), self._output_sizes)) / len(self.x)
        rounding = ROUNDING * (self._blur + abs(above) + abs(below) + moved) / epsilon
        kink, gentle = False, True
        for layer in range(self.net.fixed_layers, len(self._kinds)):
            here, ends = self._signals.net_inputs[layer], (low.net_inputs[layer], high.net_inputs[layer])
            if self._kinds[layer] == "relu":
                kink = kink or any(((end > 0) != (here > 0)).any() for end in ends)
            elif self._kinds[layer] != "linear":
                gentle = gentle and bool((abs(ends[1] - ends[0]) <= GENTLE + 1e-6 * abs(here)).all())
        return Secant(below, above, slope, rounding, kink, gentle)

    def _nudged(self, place: int, by: float) -> tuple[float, Signals]:
        parameters = self.parameters.copy()
        parameters[place] += by
        return self._cost_of(self.net.roll(parameters))

    def _cost_of(self, net: Network) -> tuple[float, Signals]:
        signals = net.forward(self.x)
        return total_cost(net, signals, self.target, self.loss, self.decay), signals

    def _term_sizes(self, layer: int) -> Array:
        sizes: Array = abs(self._signals.outputs[layer]).dot(abs(self.net.weights[layer]))
        return sizes if self.net.biases is None else sizes + abs(self.net.biases[layer])
