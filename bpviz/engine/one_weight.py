"""The cost as a function of one weight, with all the others held still."""

from collections.abc import Sequence

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective
from bpviz.errors import InputError


def moved(net: Network, pairs: Sequence[float]) -> Network:
    """A copy of a network with some parameters set by hand. `pairs` has places and values by turns."""
    parameters = net.unroll()
    parameters[np.array(pairs[::2], np.intp)] = pairs[1::2]
    return net.roll(parameters)


def check_movable(net: Network, pairs: Sequence[float]) -> None:
    """Raise an `InputError` unless each place in `pairs` is that of a trained parameter."""
    trainable = np.flatnonzero(net.trainable())
    if not np.isin(pairs[::2], trainable).all():
        raise InputError("moved_place", first=int(trainable[0]), last=int(trainable[-1]))


class OneWeight:
    """`place` is the weight's index in `net.parameters`. The network itself never changes."""

    def __init__(self, objective: Objective, net: Network, place: int) -> None:
        self.objective, self.net, self.place = objective, net, place
        self.value = float(net.parameters[place])

    def at(self, value: float) -> Network:
        """A copy of the network, with the weight at this value."""
        return moved(self.net, (self.place, value))

    @allow_overflow()
    def costs(self, values: Array) -> Array:
        """J at each of these values."""
        return np.array([self.objective.cost(self.at(value)) for value in values])

    @allow_overflow()
    def slope(self, value: float) -> float:
        """∂J by the weight, as backpropagation finds it."""
        return float(self.objective.gradient(self.at(value))[self.place])

    def descend(self, rate: float, steps: int) -> Array:
        """The values that gradient descent on this weight alone passes through, the present one first."""
        values = [self.value]
        for _ in range(steps):
            values.append(values[-1] + backprop.descent(np.array([self.slope(values[-1])]), rate)[0])
        return np.array(values)
