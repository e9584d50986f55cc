"""What a run keeps: four scores for every epoch, and checkpoints within a byte budget."""

from collections.abc import Sequence

import numpy as np

from bpviz.engine.arrays import Array
from bpviz.validation import MAX_EPOCHS

HISTORY_BYTES = 64_000_000
SCORES = ("cost", "accuracy", "held_cost", "held_accuracy")
_GROWTH = 10  # the table of scores grows by this factor, and needs the old table beside the new one while it does
CHECKPOINT_BYTES = HISTORY_BYTES - 8 * len(SCORES) * (MAX_EPOCHS + MAX_EPOCHS // _GROWTH + 2)
_ARRAY_OVERHEAD = 200  # what Python and NumPy spend on one array in a list, rounded up


class History:
    """A checkpoint holds the unrolled parameters before and after its epoch, so the epoch's Δw needs no replay.

    A history that never thins is for a method that cannot be replayed. It keeps every epoch, and so holds fewer.
    """

    def __init__(self, parameters: int, checkpoint_bytes: int = CHECKPOINT_BYTES, thins: bool = True) -> None:
        self.epochs = -1
        self.stride = 1  # checkpoint k is of epoch k * stride
        self._scores = np.empty((1001, len(SCORES)))
        self._checkpoints: list[Array | tuple[Array, Array]] = []
        self._thins = thins
        self._last = (np.empty(0), np.empty(0))
        self._bytes_each = 16 * parameters + _ARRAY_OVERHEAD
        self.capacity = max(1, checkpoint_bytes // self._bytes_each - 1)  # one more is spent on the last epoch
        if not thins:  # neighbours share their vectors, and the table of scores stays short
            self._bytes_each = 8 * parameters + _ARRAY_OVERHEAD
            self.capacity = HISTORY_BYTES // (self._bytes_each + 8 * len(SCORES) * (_GROWTH + 1)) - 2

    def append(self, scores: tuple[float, ...], parameters: Array) -> None:
        """Record the next epoch; the first is epoch 0. When the checkpoints are full, every second one goes."""
        epoch = self.epochs + 1
        if epoch == len(self._scores):
            grown = np.empty((min(_GROWTH * max(100, self.epochs), MAX_EPOCHS) + 1, len(SCORES)))
            grown[:epoch] = self._scores
            self._scores = grown
        self._scores[epoch] = scores
        self._last = (self._last[1] if epoch else parameters, parameters)
        if epoch == self.capacity * self.stride:
            self._checkpoints = self._checkpoints[::2]
            self.stride *= 2
        if epoch % self.stride == 0:
            self._checkpoints.append(np.array(self._last) if self._thins else self._last)
        self.epochs = epoch

    def restore(
        self, scores: Array, stride: int, checkpoints: Sequence[tuple[Array, Array]], last: tuple[Array, Array]
    ) -> None:
        """Take the contents of a saved history, thinned further if they exceed this one's budget."""
        self.epochs, self.stride, self._scores, self._last = len(scores) - 1, stride, np.array(scores), last
        self._checkpoints = list(checkpoints)
        while self._thins and len(self._checkpoints) > self.capacity:
            self._checkpoints, self.stride = self._checkpoints[::2], 2 * self.stride

    @property
    def scores(self) -> Array:
        """A read-only table with a row for each epoch and a column for each of `SCORES`; NaN where none applies."""
        table = self._scores[: self.epochs + 1]
        table.flags.writeable = False
        return table

    def checkpoint(self, epoch: int) -> tuple[int, Array, Array]:
        """The latest kept epoch that is not after this one, with its parameters before and after."""
        if epoch == self.epochs:
            return epoch, *self._last
        before, after = self._checkpoints[epoch // self.stride]
        return epoch - epoch % self.stride, before, after

    @property
    def nbytes(self) -> int:
        """The memory that this history takes."""
        return self._scores.nbytes + (len(self._checkpoints) + 1) * self._bytes_each
