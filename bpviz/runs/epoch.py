"""One epoch of each method. Training and replay both go through here, so they cannot disagree."""

from collections.abc import Callable, Generator, Iterator
from itertools import islice

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.engine.arrays import Array, Indices
from bpviz.engine.backprop import backward, cost_and_gradient, total_cost
from bpviz.engine.losses import Loss
from bpviz.engine.methods.annealing import Annealing
from bpviz.engine.methods.descent import Descent
from bpviz.engine.methods.optimisers import Optimiser
from bpviz.engine.methods.planted import MISTAKES, Planted
from bpviz.engine.network import Network, Signals
from bpviz.engine.randomness import Purpose, shuffled_rows, stream
from bpviz.errors import InputError
from bpviz.runs.config import Config
from bpviz.text import Message

Update = tuple[Signals, list[Array], Network]  # the forward pass, the errors, and the network afterwards


class Epochs:
    """What every method has. Unless it says otherwise, an epoch is one batch of all rows."""

    replayable = True

    def __init__(self, data: Dataset, config: Config, loss: Loss, start: Network) -> None:
        self.data, self.config, self.loss, self.start = data, config, loss, start
        self.batch_size = len(data.x)
        self.decay = config.l2 / len(data.x)
        self.backward: Callable[[Network, list[Array], Array, Loss], list[Array]] = backward
        self.offset = 0  # a fork draws its random numbers as the run that it came from would have

    @property
    def starts(self) -> range:
        """Where in the epoch's order each batch begins."""
        return range(0, len(self.data.x), self.batch_size)

    def order(self, _epoch: int) -> Indices:
        """The rows in the order in which this epoch takes them."""
        return np.arange(len(self.data.x))

    def networks(self, net: Network, epoch: int, all_rows: Signals | None = None) -> Iterator[Network]:
        """The network after each change of an epoch that starts from `net`; nothing if the method has ended.

        `all_rows` is that network's forward pass over all rows, if it is at hand.
        """
        raise NotImplementedError

    def forward(self, net: Network) -> Signals:
        """The forward pass over all rows."""
        return net.forward(self.data.x)

    def cost(self, net: Network, all_rows: Signals) -> float:
        """J, from that pass."""
        return total_cost(net, all_rows, self.data.y, self.loss, self.decay)

    def release(self) -> None:
        """Let go of whatever is kept between epochs."""

    def _free(self) -> Array:
        """1 for each parameter that may change, and 0 for a frozen bias."""
        start, biases = self.start, float(self.config.train_biases)
        weights = [np.ones_like(layer) for layer in start.weights]
        return start.with_parameters(weights, start.biases and [np.full_like(b, biases) for b in start.biases]).unroll()


class DescentEpochs(Epochs):
    """Cuts each epoch into batches, and learns from them in turn."""

    def __init__(self, data: Dataset, config: Config, loss: Loss, start: Network, method: Descent) -> None:
        super().__init__(data, config, loss, start)
        self.method = method
        self.batch_size = min(method.batch_size or len(data.x), len(data.x))
        self._shuffled = config.shuffle and self.batch_size < len(data.x)

    def order(self, epoch: int) -> Indices:
        return (
            shuffled_rows(self.config.seed, self.offset + epoch, len(self.data.x))
            if self._shuffled
            else super().order(epoch)
        )

    def networks(self, net: Network, epoch: int, all_rows: Signals | None = None) -> Iterator[Network]:
        return (update[2] for update in self.updates(net, epoch, all_rows))

    def updates(self, net: Network, epoch: int, all_rows: Signals | None = None) -> Iterator[Update]:
        """Every update, with what led to it. Epoch update need not repeat a forward pass that is at hand."""
        x, y, size = self.data.x, self.data.y, self.batch_size
        if self._shuffled:
            order = self.order(epoch)
            x, y = x.take(order, axis=0), y.take(order, axis=0)
        for start in range(0, len(x), size):
            signals = all_rows if all_rows and size == len(x) else net.forward(x[start : start + size])
            errors = self.backward(net, signals.outputs, y[start : start + size], self.loss)
            net = self._update(net, signals.outputs, errors)
            yield signals, errors, net

    def _update(self, net: Network, outputs: list[Array], errors: list[Array]) -> Network:
        return self.method.update(net, outputs, errors, self.decay, self.config.train_biases)


class PlantedEpochs(DescentEpochs):
    """The same, with a mistake. One that could make no difference is refused, since the run would mislead."""

    def __init__(self, data: Dataset, config: Config, loss: Loss, start: Network, method: Planted) -> None:
        super().__init__(data, config, loss, start, method)
        self.planted, self.backward = method, method.backward
        has = {
            "batch": self.batch_size > 1 and method.reduce == "mean",
            "penalty": config.l2 > 0,
            "biases": config.biases and config.train_biases,
            "hidden": bool(config.hidden),
            "bend": config.activation != "linear",
            "squash": config.activation in ("sigmoid", "tanh"),
            "entropy": (config.loss, config.output) == ("cross_entropy", "sigmoid"),
            "matrix": max(start.layers[1:]) > 1,
        }
        for need in MISTAKES[method.mistake]:
            if not has[need]:
                name = Message(f"setting.mistake.{method.mistake}")
                raise InputError("mistake_needs", name=name, need=Message(f"needs.{need}"))

    def _update(self, net: Network, outputs: list[Array], errors: list[Array]) -> Network:
        config = self.config
        return self.planted.mistaken_update(net, outputs, errors, config.l2, len(self.data.x), config.train_biases)


class AnnealingEpochs(Epochs):
    """An epoch is one round of random moves at one temperature."""

    def __init__(self, data: Dataset, config: Config, loss: Loss, start: Network, method: Annealing) -> None:
        super().__init__(data, config, loss, start)
        self._method, self._places = method, np.flatnonzero(self._free())

    def networks(self, net: Network, epoch: int, _all_rows: Signals | None = None) -> Iterator[Network]:
        def cost(vector: Array) -> float:
            trial = net.roll(vector)
            return self.cost(trial, self.forward(trial))

        random = stream(self.config.seed, Purpose.MOVES, self.offset + epoch)
        return map(net.roll, self._method.wander(cost, net.unroll(), self._places, epoch, random))


class OptimiserEpochs(Epochs):
    """An epoch is one iteration. The optimiser remembers earlier ones, so it cannot go on from the weights alone."""

    replayable = False

    def __init__(self, data: Dataset, config: Config, loss: Loss, start: Network, method: Optimiser) -> None:
        super().__init__(data, config, loss, start)
        self._method = method
        self._iterates: Generator[Array, None, None] | None = None
        self._tried: list[tuple[Array, Signals, float]] = []

    def networks(self, net: Network, epoch: int, _all_rows: Signals | None = None) -> Iterator[Network]:
        skip = 0
        if self._iterates is None:
            self._iterates, skip = self._search(), epoch - 1
        return map(net.roll, islice(self._iterates, skip, skip + 1))

    def forward(self, net: Network) -> Signals:
        """An iterate is nearly always the last point tried, whose forward pass is at hand."""
        if self._tried and np.array_equal(self._tried[0][0], net.unroll()):
            return self._tried[0][1]
        return super().forward(net)

    def cost(self, net: Network, all_rows: Signals) -> float:
        return self._tried[0][2] if self._tried and self._tried[0][1] is all_rows else super().cost(net, all_rows)

    def release(self) -> None:
        self._iterates = None

    def _search(self) -> Generator[Array, None, None]:
        # The optimiser's thread must not refer to this object, or dropping a run would never end the thread.
        start, data, loss, decay, tried, free = self.start, self.data, self.loss, self.decay, self._tried, self._free()

        def objective(vector: Array) -> tuple[float, Array]:
            net = start.roll(vector)
            signals = net.forward(data.x)
            cost, gradient = cost_and_gradient(net, signals, data.y, loss, decay)
            tried[:] = [(vector.copy(), signals, cost)]
            return cost, gradient * free

        return self._method.iterates(objective, start.unroll())


def epochs_for(data: Dataset, config: Config, loss: Loss, start: Network) -> Epochs:
    """The epochs of the configured method."""
    if isinstance(config.method, Planted):
        return PlantedEpochs(data, config, loss, start, config.method)
    if isinstance(config.method, Descent):
        return DescentEpochs(data, config, loss, start, config.method)
    if isinstance(config.method, Annealing):
        return AnnealingEpochs(data, config, loss, start, config.method)
    return OptimiserEpochs(data, config, loss, start, config.method)
