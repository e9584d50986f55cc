"""What a recording keeps: four scores for every epoch, and checkpoints within a byte budget."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bpviz.engine.arrays import Array
from bpviz.validation import MAX_EPOCHS

HISTORY_BYTES = 64_000_000
SCORES = ("cost", "accuracy", "held_cost", "held_accuracy")
_GROWTH = 10  # the table of scores grows by this factor, and needs the old table beside the new one while it does
CHECKPOINT_BYTES = HISTORY_BYTES - 8 * len(SCORES) * (MAX_EPOCHS + MAX_EPOCHS // _GROWTH + 2)
_OVERHEAD = 200  # what Python and NumPy spend on one array in a list, rounded up


class Checkpoint(NamedTuple):
    """The parameters before and after an epoch, so that its Δw needs no replay, and the method's state after it."""

    epoch: int
    before: Array
    after: Array
    state: Array


class History:
    """The scores of every epoch, and checkpoints that are thinned out to stay within a budget of bytes.

    One thread may append while others read, since each change is one assignment.

    `thins=False` is for a method that cannot be replayed. Such a history keeps every epoch, and so has room for fewer.
    """

    def __init__(self, parameters: int, states: int = 0, thins: bool = True, budget: int = CHECKPOINT_BYTES) -> None:
        self._scores = np.empty((1001, len(SCORES)))
        self._checkpoints: tuple[int, list[Any]] = (1, [])  # the stride; checkpoint k is of epoch k * stride
        self._thins = thins
        self.last = Checkpoint(-1, np.empty(0), np.empty(0), np.empty(0))
        vectors = 2 if thins else 1  # without thinning, one epoch's `after` is the next one's `before`
        self._bytes_each = 8 * parameters * (vectors + states) + _OVERHEAD
        self.limit(budget)
        if not thins:  # few epochs fit, so the table of scores stays short and leaves more room
            self.capacity = HISTORY_BYTES // (self._bytes_each + 8 * len(SCORES) * (_GROWTH + 1)) - 2

    def limit(self, budget: int) -> None:
        """Set the checkpoints' budget in bytes, and thin them out if they exceed it."""
        self.capacity = max(1, budget // self._bytes_each - 1)  # one more is spent on the last epoch
        self._thin()

    @property
    def stride(self) -> int:
        """The number of epochs from one checkpoint to the next."""
        return self._checkpoints[0]

    def append(self, scores: tuple[float, ...], parameters: Array, state: Array) -> None:
        """Record the next epoch, from epoch 0 on. When the checkpoints are full, every second one is dropped."""
        epoch = self.last.epoch + 1
        if epoch == len(self._scores):
            grown = np.empty((min(_GROWTH * max(100, epoch - 1), MAX_EPOCHS) + 1, len(SCORES)))
            grown[:epoch] = self._scores
            self._scores = grown
        self._scores[epoch] = scores
        last = Checkpoint(epoch, self.last.after if epoch else parameters, parameters, state)
        if epoch % self.stride == 0:
            self._checkpoints[1].append(self._packed(last))
            self._thin()
        self.last = last

    def restore(self, scores: Array, stride: int, checkpoints: Sequence[Checkpoint], last: Checkpoint) -> None:
        """Take the contents of a saved history, thinned further if they exceed this one's budget."""
        self._scores = np.array(scores)
        self._checkpoints = (stride, list(map(self._packed, checkpoints)))
        self.last = last
        self._thin()

    def scores(self, epochs: int) -> Array:
        """A read-only table with a row for each epoch up to this one, and a column for each of `SCORES`."""
        table = self._scores[: epochs + 1]
        table.flags.writeable = False
        return table

    def checkpoint(self, epoch: int) -> Checkpoint:
        """The latest checkpoint at or before this epoch."""
        last, (stride, checkpoints) = self.last, self._checkpoints
        if epoch == last.epoch:
            return last
        kept = checkpoints[epoch // stride]
        return Checkpoint(epoch - epoch % stride, kept[0], kept[1], np.asarray(kept[2:]))

    def bytes_for(self, epochs: int) -> int:
        """The memory that this history needs for that many epochs."""
        rows: int = next(10**power for power in range(3, 8) if 10**power >= epochs)
        return 8 * len(SCORES) * (rows + 1) + (min(epochs + 1, self.capacity) + 1) * self._bytes_each

    def _packed(self, checkpoint: Checkpoint) -> Any:
        """A checkpoint as it is stored: one array, which has less overhead, unless its vectors are shared."""
        _, before, after, state = checkpoint
        vectors = (before, after, *state) if len(state) else (before, after)
        return np.array(vectors) if self._thins else vectors

    def _thin(self) -> None:
        while self._thins and len(self._checkpoints[1]) > self.capacity:
            self._checkpoints = (2 * self.stride, self._checkpoints[1][::2])
