"""The slope of the cost without backpropagation: nudge one parameter both ways, and see how the cost changes."""

from typing import NamedTuple

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import Array
from bpviz.engine.backprop import Signals
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective

EPSILON = 1e-4
ROUNDING = 8 * float(np.finfo(np.float64).eps)  # a few roundings of one number, as a share of it
GENTLE = 0.01  # a sigmoid, tanh or softmax is all but straight over this much net input


class Secant(NamedTuple):
    """The line through the cost at θ - ε and at θ + ε."""

    below: float
    above: float
    slope: float
    rounding: float  # how far rounding may have moved the slope
    kink: bool  # between the two ends a ReLU switches on or off, or a weight under L1 changes its sign
    gentle: bool  # no curved unit is pushed far between them


class Differences:
    """The cost J around an objective's start. A `place` is an index into its parameters."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.net, self.x = objective, objective.start, objective.x
        net = self.net
        self.cost, self._signals = self._cost_of(net)
        # A net input is rounded in proportion to the sizes of its terms, and Err_j passes that on to the cost.
        errors = backprop.backward(net, self._signals, objective.y, objective.loss)
        sizes = [self._term_sizes(layer) for layer in net.trained_layers]
        passed_on = sum(np.vdot(abs(error), size) for error, size in zip(errors[-len(sizes) :], sizes, strict=True))
        self._output_sizes = sizes[-1]
        self._blur = 1.0 + abs(self.cost) + float(passed_on) / len(self.x)

    def secant(self, place: int, epsilon: float = EPSILON) -> Secant:
        """The central difference for one parameter, and how far it can be trusted."""
        below, low = self._nudged(place, -epsilon)
        above, high = self._nudged(place, epsilon)
        slope = (above - below) / (2 * epsilon)
        moved = float(np.vdot(abs(high.outputs[-1] - low.outputs[-1]), self._output_sizes)) / len(self.x)
        rounding = ROUNDING * (self._blur + abs(above) + abs(below) + moved) / epsilon
        kink, gentle = self.objective.penalty.has_kink(self.net.parameters, place, epsilon), True
        for layer in self.net.trained_layers:
            here, ends = self._signals.net_inputs[layer], (low.net_inputs[layer], high.net_inputs[layer])
            if self.net.activations[layer].shape == "kinked":
                kink = kink or any(((end > 0) != (here > 0)).any() for end in ends)
            elif self.net.activations[layer].shape != "straight":
                gentle = gentle and bool((abs(ends[1] - ends[0]) <= GENTLE + 1e-6 * abs(here)).all())
        return Secant(below, above, slope, rounding, kink, gentle)

    def _nudged(self, place: int, by: float) -> tuple[float, Signals]:
        parameters = self.net.unroll()
        parameters[place] += by
        return self._cost_of(self.net.roll(parameters))

    def _cost_of(self, net: Network) -> tuple[float, Signals]:
        return self.objective.cost(net), self.objective.forward(net)

    def _term_sizes(self, layer: int) -> Array:
        sizes: Array = abs(self._signals.outputs[layer]) @ abs(self.net.weights[layer])
        return sizes if self.net.biases is None else sizes + abs(self.net.biases[layer])
