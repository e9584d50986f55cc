"""What every method lowers: the cost J of one kind of network on the training rows."""

from functools import lru_cache

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import Array
from bpviz.engine.losses import Loss
from bpviz.engine.network import Network


class Objective:
    """`forward(net)` and `cost(net)` are over all rows. Each remembers its last answer, which is often asked twice."""

    def __init__(self, start: Network, x: Array, y: Array, loss: Loss, l2: float, train_biases: bool = True) -> None:
        self.start, self.x, self.y, self.loss, self.l2 = start, x, y, loss, l2
        self.decay = decay = l2 / len(x)
        self.forward = forward = lru_cache(maxsize=1)(lambda net: net.forward(x))
        self.cost = lru_cache(maxsize=1)(lambda net: backprop.cost(net, forward(net), y, loss, decay))
        self.train_biases = train_biases and start.biases is not None
        places = start.roll(np.arange(len(start.parameters)))
        frozen = [*places.weights[: start.fixed_layers], *(() if train_biases else places.biases or ())]
        self.frozen = np.concatenate([[], *frozen], axis=None).astype(np.intp)  # the places that never change

    def gradient(self, net: Network) -> Array:
        """∂J by each parameter, frozen or not."""
        signals = self.forward(net)
        return backprop.gradient(net, signals.outputs, backprop.backward(net, signals, self.y, self.loss), self.decay)
