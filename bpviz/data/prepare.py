"""From raw rows to a data set: hold some out, scale by the rest, and give classes their output units."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpviz.data.dataset import Dataset, Scaling
from bpviz.data.encoding import Column
from bpviz.engine.arrays import Array, Indices
from bpviz.engine.randomness import Purpose, stream
from bpviz.validation import Range, flag

TEST_SHARE = Range("test_share", 0, 0.9)


class Raw(NamedTuple):
    """Rows in their own units. With labels, a target is an index into them; without, it is a quantity."""

    x: Array
    target: Array
    labels: Sequence[str] | None = None
    feature_names: Sequence[str] | None = None
    image_side: int = 0
    columns: Sequence[Column] | None = None
    target_name: str = "y"
    notes: Sequence[str] = ()


def prepare(raw: Raw, test_share: float, seed: int, scale: bool, unit_per_class: bool = False) -> Dataset:
    """Split and scale raw rows. The scaling is measured on the training rows alone.

    Inputs get mean 0 and standard deviation 1, and a quantity runs from 0 to 1. Two classes share one output unit,
    unless `unit_per_class` asks for two, as a softmax needs.
    """
    scale, unit_per_class = flag("scale", scale), flag("unit_per_class", unit_per_class)
    held = held_rows(raw.target, bool(raw.labels), test_share, seed)
    x_scaling = standard_scaling(raw.x[~held]) if scale else Scaling.none(raw.x.shape[1])
    if raw.columns:  # a category's inputs stay 0 or 1, since scaling would make a rare one huge
        one_hot = np.flatnonzero([bool(one.categories) for one in raw.columns for _ in one.categories or [0]])
        x_scaling.offset[one_hot], x_scaling.spread[one_hot] = 0.0, 1.0
    x, y, y_scaling = x_scaling.apply(raw.x), raw.target[:, None], None
    if not raw.labels:
        y_scaling = _scaling(y[~held].min(axis=0), np.ptp(y[~held], axis=0))
        y = y_scaling.apply(y)
    elif unit_per_class or len(raw.labels) > 2:
        y = np.eye(len(raw.labels))[raw.target.astype(np.intp)]
    return Dataset(
        x[~held],
        y[~held],
        labels=raw.labels,
        feature_names=raw.feature_names,
        held_out=(x[held], y[held]),
        x_scaling=x_scaling,
        y_scaling=y_scaling,
        image_side=raw.image_side,
        columns=raw.columns,
        target_name=raw.target_name,
        notes=raw.notes,
    )


def held_rows(target: Array, classes: bool, test_share: float, seed: int) -> NDArray[np.bool_]:
    """The rows that `prepare` holds out."""
    groups = target.astype(np.intp) if classes else np.zeros(len(target), np.intp)
    return _held_out(groups, TEST_SHARE.check(test_share), seed)


def standard_scaling(x: Array) -> Scaling:
    """The scaling that gives each column mean 0 and deviation 1."""
    return _scaling(x.mean(axis=0), x.std(axis=0))


def _scaling(offset: Array, spread: Array) -> Scaling:
    constant = spread <= 1e-12 * np.abs(offset)  # rounding leaves a constant column a tiny deviation
    return Scaling(offset, np.where(constant, 1.0, spread))


def _held_out(groups: Indices, share: float, seed: int) -> NDArray[np.bool_]:
    """Choose the held-out rows: the same share of every class, but never a class's last row."""
    random = stream(seed, Purpose.SPLIT)
    held = np.zeros(len(groups), np.bool_)
    for group in np.unique(groups):
        rows = random.permutation(np.flatnonzero(groups == group))
        held[rows[: min(round(share * len(rows)), len(rows) - 1)]] = True
    return held
