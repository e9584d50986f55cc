"""The objective that every training method minimises: the cost J of a network on the training rows."""

from typing import NamedTuple

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import Array, Mask
from bpviz.engine.backprop import Signals
from bpviz.engine.losses import Loss
from bpviz.engine.network import Network
from bpviz.engine.penalty import Penalty


class _Evaluation(NamedTuple):
    net: Network
    signals: Signals
    cost: float


class Objective:
    """The cost, with its penalty, of networks shaped like `start`, and which of their parameters may change.

    It caches its last forward pass, because scoring one epoch and starting the next both need the same one.
    """

    def __init__(
        self, start: Network, x: Array, y: Array, loss: Loss, penalty: Penalty, trainable: Mask, dropout: float
    ) -> None:
        self.start, self.x, self.y, self.loss, self.penalty = start, x, y, loss, penalty
        self.trainable = trainable  # True for each parameter that training may change
        self.dropout = dropout  # it applies to updates only; J is always that of the whole network
        self._has_frozen = not trainable.all()
        self._last: _Evaluation | None = None

    def forward(self, net: Network) -> Signals:
        """The forward pass over all training rows."""
        return self._evaluate(net).signals

    def cached_forward(self, net: Network) -> Signals | None:
        """The last forward pass if its network had the same parameters as `net`, and otherwise None."""
        last = self._last
        return last.signals if last and np.array_equal(last.net.parameters, net.parameters) else None

    def cost(self, net: Network) -> float:
        """J: the mean loss of the training rows, plus the penalty."""
        return self._evaluate(net).cost

    def gradient(self, net: Network) -> Array:
        """The derivative of J with respect to every parameter, frozen ones included."""
        signals = self.forward(net)
        return self.batch_gradient(net, signals.outputs, backprop.backward(net, signals, self.y, self.loss))

    def batch_gradient(self, net: Network, outputs: list[Array], errors: list[Array]) -> Array:
        """The gradient that follows from a batch's outputs and errors, with the penalty's added."""
        gradient = backprop.gradient(net, outputs, errors)
        return gradient + self.penalty.gradient(net.parameters) if self.penalty else gradient

    def zero_frozen(self, gradient: Array) -> Array:
        """The gradient with 0 for each parameter that is not trainable."""
        return np.where(self.trainable, gradient, 0.0) if self._has_frozen else gradient

    def _evaluate(self, net: Network) -> _Evaluation:
        last = self._last  # read once, since another thread may replace it
        if last is None or last.net is not net:
            signals = net.forward(self.x)
            cost = backprop.cost(signals, self.y, self.loss) + self.penalty.cost(net.parameters)
            self._last = last = _Evaluation(net, signals, cost)
        return last
