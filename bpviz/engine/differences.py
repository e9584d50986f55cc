"""Finite differences: the cost's derivative without backpropagation, from the cost on either side of a parameter."""

from typing import NamedTuple

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import Array
from bpviz.engine.backprop import Signals
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective

EPSILON = 1e-4
ROUNDING = 8 * float(np.finfo(np.float64).eps)  # the relative error of a few floating-point operations
NEARLY_LINEAR = 0.01  # over this much net input, a sigmoid, tanh or softmax is close to a straight line


class Secant(NamedTuple):
    """The line through the cost at θ - ε and at θ + ε. Its slope is the central difference."""

    below: float  # the cost at θ - ε
    above: float  # the cost at θ + ε
    slope: float
    rounding: float  # a bound on the slope's rounding error
    kink: bool  # between the two ends a ReLU switches on or off, or a weight under L1 changes its sign
    nearly_linear: bool  # every curved activation is nearly linear between the two ends


class Differences:
    """Central differences of an objective's cost at its `start` network."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.net, self.x = objective, objective.start, objective.x
        net = self.net
        self.cost, self._signals = self._cost_of(net)
        # A net input's rounding error grows with the sizes of its terms, and reaches the cost multiplied by Err_j.
        errors = backprop.backward(net, self._signals, objective.y, objective.loss)
        sizes = [self._term_sizes(layer) for layer in net.trained_layers]
        propagated = sum(np.vdot(abs(error), size) for error, size in zip(errors[-len(sizes) :], sizes, strict=True))
        self._output_sizes = sizes[-1]
        self._cost_magnitude = 1.0 + abs(self.cost) + float(propagated) / len(self.x)

    def secant(self, index: int, epsilon: float = EPSILON) -> Secant:
        """The secant for the parameter at an index of the unrolled vector, and how far it can be trusted."""
        below, low = self._perturbed(index, -epsilon)
        above, high = self._perturbed(index, epsilon)
        slope = (above - below) / (2 * epsilon)
        output_rounding = float(np.vdot(abs(high.outputs[-1] - low.outputs[-1]), self._output_sizes)) / len(self.x)
        rounding = ROUNDING * (self._cost_magnitude + abs(above) + abs(below) + output_rounding) / epsilon
        kink, nearly_linear = self.objective.penalty.has_kink(self.net.parameters, index, epsilon), True
        for layer in self.net.trained_layers:
            middle, ends = self._signals.net_inputs[layer], (low.net_inputs[layer], high.net_inputs[layer])
            if self.net.activations[layer].shape == "kinked":
                kink = kink or any(((end > 0) != (middle > 0)).any() for end in ends)
            elif self.net.activations[layer].shape != "straight":
                small_step = abs(ends[1] - ends[0]) <= NEARLY_LINEAR + 1e-6 * abs(middle)
                nearly_linear = nearly_linear and bool(small_step.all())
        return Secant(below, above, slope, rounding, kink, nearly_linear)

    def _perturbed(self, index: int, by: float) -> tuple[float, Signals]:
        parameters = self.net.unroll()
        parameters[index] += by
        return self._cost_of(self.net.roll(parameters))

    def _cost_of(self, net: Network) -> tuple[float, Signals]:
        return self.objective.cost(net), self.objective.forward(net)

    def _term_sizes(self, layer: int) -> Array:
        """Σ |w_ij O_i| + |θ_j| for each row and unit of a layer."""
        sizes: Array = abs(self._signals.outputs[layer]) @ abs(self.net.weights[layer])
        return sizes if self.net.biases is None else sizes + abs(self.net.biases[layer])
