"""The training loop, with its stop rules. It can pause after any update, and go on later."""

import math
from collections.abc import Iterator
from time import perf_counter

import numpy as np

from bpviz.data.dataset import Dataset, classes_of
from bpviz.engine.arrays import allow_overflow
from bpviz.engine.backprop import mean_cost
from bpviz.engine.network import Network, Signals
from bpviz.errors import InputError
from bpviz.runs.config import Config, fitting_loss
from bpviz.runs.epoch import epochs_for
from bpviz.runs.history import CHECKPOINT_BYTES, History
from bpviz.runs.pausing import pause
from bpviz.validation import MAX_EPOCHS

_OPTIMISER_VECTORS = 40  # about what SciPy's L-BFGS keeps, each as long as the parameters


class Training:
    """One line of training from one start. It has no epoch limit: runs that differ only in that can share it."""

    @allow_overflow()
    def __init__(self, data: Dataset, config: Config, start: Network, checkpoint_bytes: int = CHECKPOINT_BYTES) -> None:
        self.data, self.config, self.start = data, config, start
        self.loss = fitting_loss(start, data, config.loss)
        if config.stop_error is not None and not data.has_classes:
            raise InputError("stop_error_numeric")
        self.epochs = epochs_for(data, config, self.loss, start)
        self.history = History(start.unroll().size, checkpoint_bytes, thins=self.epochs.replayable)
        self.seconds = 0.0  # spent on training so far
        self.ended: str | None = None  # "weights_settled", "error_rate" or "diverged"
        self._classes, self._held_classes = classes_of(data.y), classes_of(data.held_y)
        self._replayed = (0, start, start)
        self._net, self._all_rows = start, start.forward(data.x)
        self._under_way: Iterator[None] | None = None
        if not self._record(start, self._all_rows):
            raise InputError("start_overflows")

    @allow_overflow()
    def advance(self, epoch: int, deadline: float = math.inf) -> None:
        """Train up to an epoch, unless the training ends or `perf_counter` passes the deadline first."""
        began = perf_counter()
        self._advance(epoch, deadline)
        self.seconds += perf_counter() - began

    @allow_overflow()
    def resume(self, ended: str | None) -> None:
        """Stand at the end of a history that has been restored."""
        self._net = self.start.roll(self.history.checkpoint(self.history.epochs)[2])
        self._all_rows, self.ended = self._net.forward(self.data.x), ended

    def release(self) -> None:
        """Give up an epoch that is under way, which refers back to this object, and end an optimiser's thread."""
        self._under_way = None
        self.epochs.release()

    def _advance(self, epoch: int, deadline: float) -> None:
        while self.history.epochs < epoch and not self.ended:
            self._under_way = self._under_way or self._next_epoch()
            for _ in self._under_way:
                if perf_counter() > deadline:
                    return
            self._under_way = None

    def _next_epoch(self) -> Iterator[None]:
        net, threshold = self._net, self.config.stop_change
        settled = threshold is not None
        for after in self.epochs.networks(net, self.history.epochs + 1, self._all_rows):
            settled = settled and np.abs(after.unroll() - net.unroll()).max() < threshold
            net = after
            yield
        if net is self._net:  # the optimiser finds no way further down
            self.ended = "weights_settled"
            return
        self._net, self._all_rows = net, self.epochs.forward(net)
        if not self._record(net, self._all_rows):
            self.ended = "diverged"
        elif self._few_enough_errors():
            self.ended = "error_rate"
        elif settled:
            self.ended = "weights_settled"

    def _few_enough_errors(self) -> bool:
        if self.config.stop_error is None:
            return False
        wrong = np.count_nonzero(classes_of(self._net.evidence(self._all_rows)) != self._classes)
        return bool(wrong / len(self._classes) <= self.config.stop_error)

    def _record(self, net: Network, all_rows: Signals) -> bool:
        """Keep an epoch if it is finite, and say whether it was."""
        data, parameters = self.data, net.unroll()
        cost = self.epochs.cost(net, all_rows)
        if not math.isfinite(cost) or np.count_nonzero(np.isfinite(parameters)) < len(parameters):
            return False
        accuracy = held_cost = held_accuracy = math.nan
        if data.has_classes:
            accuracy = np.count_nonzero(classes_of(net.evidence(all_rows)) == self._classes) / len(data.y)
        if len(data.held_x):
            held = net.forward(data.held_x)
            held_cost = mean_cost(held, data.held_y, self.loss)
            if data.has_classes:
                held_accuracy = np.count_nonzero(classes_of(net.evidence(held)) == self._held_classes) / len(
                    data.held_y
                )
        self.history.append((cost, accuracy, held_cost, held_accuracy), parameters)
        return True

    @allow_overflow()
    def replay(self, epoch: int) -> tuple[Network, Network]:
        """The network before and after a recorded epoch, from a checkpoint or, if nearer, the last replay."""
        pause()
        kept, *vectors = self.history.checkpoint(epoch)
        at, before, after = self._replayed
        if not kept <= at <= epoch:
            at, (before, after) = kept, map(self.start.roll, np.array(vectors))
        for following in range(at + 1, epoch + 1):
            for net in self.epochs.networks(after, following):  # noqa: B007 (the last one is wanted)
                pause()
            before, after = after, self.start.roll(net.unroll())
        self._replayed = (epoch, before, after)
        return before, after

    @property
    def most_epochs(self) -> int:
        """How far it can go: an optimiser must keep every iterate."""
        return MAX_EPOCHS if self.epochs.replayable else self.history.capacity - 1

    @property
    def nbytes(self) -> int:
        """The memory that this training holds on to, apart from its data, which others may share."""
        signals = sum(array.nbytes for array in (*self._all_rows.net_inputs, *self._all_rows.outputs[1:]))
        shuffled = self.data.x.nbytes if self._under_way and self.epochs.batch_size < len(self.data.x) else 0
        search = 0 if self.epochs.replayable else _OPTIMISER_VECTORS * self.history.checkpoint(0)[2].nbytes
        return self.history.nbytes + signals + shuffled + search
