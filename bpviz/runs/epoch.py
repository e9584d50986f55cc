"""One epoch, update by update. Training and replay both go through here, so they cannot disagree."""

from collections.abc import Iterator

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.engine.arrays import Array, Indices
from bpviz.engine.backprop import backward
from bpviz.engine.chance import shuffled_rows
from bpviz.engine.losses import Loss
from bpviz.engine.network import Network, Signals
from bpviz.runs.config import Config

Update = tuple[Signals, list[Array], Network]  # the forward pass, the errors, and the network afterwards


class Epochs:
    """Cuts each epoch into batches, and learns from them in turn."""

    def __init__(self, data: Dataset, config: Config, loss: Loss) -> None:
        self.data, self.config, self.loss = data, config, loss
        rows = len(data.x)
        self.batch_size = min(config.method.batch_size or rows, rows)
        self.starts = range(0, rows, self.batch_size)
        self.decay = config.l2 / rows
        self._shuffled = config.shuffle and self.batch_size < rows

    def order(self, epoch: int) -> Indices:
        """The rows in the order in which this epoch takes them."""
        rows = len(self.data.x)
        return shuffled_rows(self.config.seed, epoch, rows) if self._shuffled else np.arange(rows)

    def updates(self, net: Network, epoch: int, all_rows: Signals | None = None) -> Iterator[Update]:
        """Every update of an epoch that starts from `net`.

        `all_rows` is that network's forward pass over all rows, if it is at hand: epoch update need not repeat it.
        """
        x, y, size = self.data.x, self.data.y, self.batch_size
        update, train_biases = self.config.method.update, self.config.train_biases
        if self._shuffled:
            order = self.order(epoch)
            x, y = x.take(order, axis=0), y.take(order, axis=0)
        for start in self.starts:
            signals = all_rows if all_rows and size == len(x) else net.forward(x[start : start + size])
            errors = backward(net, signals.outputs, y[start : start + size], self.loss)
            net = update(net, signals.outputs, errors, self.decay, train_biases)
            yield signals, errors, net
