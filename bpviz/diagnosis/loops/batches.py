"""A loop's batches, and which rows of its data they are."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpviz.caching import cached_property
from bpviz.data.dataset import Dataset
from bpviz.diagnosis.layouts import Layout
from bpviz.diagnosis.loops.updates import MAX_JUDGED, Batch, Loop
from bpviz.engine.arrays import Array, Indices
from bpviz.errors import InputError

MAX_SEARCHED_ROWS = 2000  # among which a batch that was not logged is looked for

Given = tuple[NDArray[Any], NDArray[Any]]  # inputs and targets, in the form that the loop has them


class Located(NamedTuple):
    """What is known of the logged batches."""

    first: list[Batch]  # those that are judged
    rows: list[Indices]  # of each batch, up to the first that has inputs from outside the training set
    mismatched: bool  # whether inputs came with the targets of other rows


class Data:
    """A loop's rows, read by one layout. `classes` are the labels of the outputs, if the targets are labels."""

    def __init__(self, layout: Layout, classes: NDArray[Any] | None, training: Given, held: Given | None) -> None:
        self._layout, self._classes = layout, classes
        labels = [] if classes is None else list(map(str, classes))
        self.dataset = Dataset(
            *self.read(*training),
            labels=labels if len(labels) == max(2, layout.sizes[-1]) else None,
            held_out=self.read(*held) if held else None,
        )

    def read(self, x: NDArray[Any], y: NDArray[Any]) -> Batch:
        """Inputs and targets with a row for each example. Raises `InputError` if they do not fit the network."""
        inputs = self._layout.sizes[0]
        targets = None if x.size % inputs else self._layout.targets(y, x.size // inputs, self._classes)
        if targets is None or not x.size:
            raise InputError("no_layers", shapes=self._layout.sizes, x=x.shape, y=y.shape)
        return self._layout.rows(x), targets

    def locate(self, batches: Sequence[Given | None]) -> Located:
        """Find each batch's rows in the training set. None stands for all rows."""
        first, rows, mismatched, all_found = list[Batch](), list[Indices](), False, True
        everything = np.arange(len(self.dataset.x))
        for given in batches:
            batch = self.read(*given) if given else (self.dataset.x, self.dataset.y)
            indices, wrong_targets = self._find(*batch) if given else (everything, False)
            mismatched, all_found = mismatched or wrong_targets, all_found and indices.min() >= 0
            if len(first) < MAX_JUDGED:
                first.append(batch)
            if all_found:
                rows.append(indices)
        return Located(first, rows, mismatched)

    def _find(self, x: Array, y: Array) -> tuple[Indices, bool]:
        """Each row's index or -1, and whether any input comes with a target that belongs to other rows only."""
        pairs, inputs, targets = self._index
        keys = list(zip(_keys(x), _keys(y), strict=True))
        mismatched = any(key not in pairs and key[0] in inputs and key[1] in targets for key in keys)
        return np.array([pairs.get(key, inputs.get(key[0], -1)) for key in keys]), mismatched

    @cached_property
    def _index(self) -> tuple[dict[tuple[int, int], int], dict[int, int], set[int]]:
        inputs, targets = _keys(self.dataset.x), _keys(self.dataset.y)
        pairs = {key: row for row, key in enumerate(zip(inputs, targets, strict=True))}
        return pairs, {key: row for row, key in enumerate(inputs)}, set(targets)


def _keys(rows: Array) -> list[int]:
    """A hash of each row. It is taken in float32, since a loop may convert each batch, and with −0 as 0."""
    return [hash((row.astype(np.float32) + np.float32(0)).tobytes()) for row in rows]


def unlogged_batches(loop: Loop) -> list[Batch] | None:
    """The batches of a loop that gave `log` none, if each update is plain descent on some of the rows.

    Such a change is a sum of the rows' own terms, with the same factor for those in the batch and 0 for the others.
    """
    from scipy.optimize import nnls  # noqa: PLC0415 (`import bpviz` needs NumPy alone)

    batches = []
    for n, (x, y) in enumerate(loop.batches):
        if len(x) > MAX_SEARCHED_ROWS:
            return None
        allowed = loop.updates.allowed[n]
        try:
            factors, residual = nnls((loop.row_terms(n) / allowed).T, loop.updates.changes[n] / allowed, maxiter=500)
        except (RuntimeError, ValueError):  # it did not converge, or a number is not finite
            return None
        if residual**2 > len(allowed) or not factors.any():
            return None
        rows = factors > 0.1 * factors.max()
        batches.append((x[rows], y[rows]))
    return batches
