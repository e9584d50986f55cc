"""The cost as a function of one weight, with all the others held constant."""

from collections.abc import Sequence

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective
from bpviz.errors import InputError


def moved(net: Network, pairs: Sequence[float]) -> Network:
    """A copy of a network with some parameters set by hand. `pairs` is index, value, index, value and so on."""
    parameters = net.unroll()
    parameters[np.array(pairs[::2], np.intp)] = pairs[1::2]
    return net.roll(parameters)


def check_movable(net: Network, pairs: Sequence[float]) -> None:
    """Raise an `InputError` unless each index in `pairs` is that of a trainable parameter."""
    trainable = np.flatnonzero(net.trainable())
    if not np.isin(pairs[::2], trainable).all():
        raise InputError("moved_place", first=int(trainable[0]), last=int(trainable[-1]))


class OneWeight:
    """The cost J as a function of the parameter at an index of `net.parameters`. `net` itself never changes."""

    def __init__(self, objective: Objective, net: Network, index: int) -> None:
        self.objective, self.net, self.index = objective, net, index
        self.value = float(net.parameters[index])

    def at(self, value: float) -> Network:
        """A copy of the network, with the weight at this value."""
        return moved(self.net, (self.index, value))

    @allow_overflow()
    def costs(self, values: Array) -> Array:
        """J with the weight at each of these values."""
        return np.array([self.objective.cost(self.at(value)) for value in values])

    @allow_overflow()
    def derivative(self, value: float) -> float:
        """The derivative of J with respect to the weight at this value, by backpropagation."""
        return float(self.objective.gradient(self.at(value))[self.index])

    def descend(self, rate: float, steps: int) -> Array:
        """The weight's present value, and its value after each step of gradient descent on it alone."""
        values = [self.value]
        for _ in range(steps):
            values.append(values[-1] + backprop.descent(np.array([self.derivative(values[-1])]), rate)[0])
        return np.array(values)
