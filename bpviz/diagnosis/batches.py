"""A loop's batches, and which rows of its data they are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpviz.data.dataset import Dataset
from bpviz.diagnosis.layouts import Layout
from bpviz.diagnosis.loop import MAX_JUDGED
from bpviz.engine.arrays import Array, Indices
from bpviz.errors import InputError


class Batches:
    """`classes` are the labels that the outputs stand for, if the targets are labels."""

    def __init__(self, layout: Layout, classes: NDArray[Any] | None) -> None:
        self.layout, self.classes = layout, classes
        self.first: list[tuple[Array, Array]] = []  # those that are judged, as the loop gave them
        self.rows: list[Indices] = []  # of each batch, up to the first that has inputs from elsewhere
        self.mismatched = False  # whether inputs came with targets that are not theirs

    def read(self, x: NDArray[Any], y: NDArray[Any]) -> tuple[Array, Array]:
        """With a row for each example."""
        inputs = self.layout.sizes[0]
        targets = None if x.size % inputs else self.layout.targets(y, x.size // inputs, self.classes)
        if targets is None or not x.size:
            raise InputError("no_layers", shapes=self.layout.sizes, x=x.shape, y=y.shape)
        return self.layout.rows(x), targets

    def dataset(self, x: NDArray[Any], y: NDArray[Any]) -> Dataset:
        """All the loop's rows."""
        labels = [] if self.classes is None else list(map(str, self.classes))
        return Dataset(*self.read(x, y), labels=labels if len(labels) == max(2, self.layout.sizes[-1]) else None)

    def locate(self, data: Dataset, batches: Sequence[tuple[NDArray[Any], NDArray[Any]]]) -> None:
        """Rows are compared in float32, since a loop may convert each batch."""
        pairs = {key: row for row, key in enumerate(_keys(np.hstack([data.x, data.y])))}
        inputs = {key: row for row, key in enumerate(_keys(data.x))}
        targets, whole = set(_keys(data.y)), True
        for x, y in (self.read(*batch) for batch in batches):
            self.first += [(x, y)] * (len(self.first) < MAX_JUDGED)
            matched, found = (
                [pairs.get(key, -1) for key in _keys(np.hstack([x, y]))],
                [inputs.get(key, -1) for key in _keys(x)],
            )
            others = zip(matched, found, _keys(y), strict=True)
            self.mismatched |= any(pair < 0 <= row and target in targets for pair, row, target in others)
            whole = whole and min(found) >= 0
            self.rows += [np.where(np.array(matched) < 0, found, matched)] * whole


def _keys(rows: Array) -> list[bytes]:
    return [row.tobytes() for row in rows.astype(np.float32) + np.float32(0)]
