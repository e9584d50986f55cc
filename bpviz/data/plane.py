"""Two-dimensional data: points placed by hand, and further inputs derived from the two."""

from collections.abc import Sequence

import numpy as np

from bpviz.data.dataset import Dataset, Scaling
from bpviz.data.encoding import DERIVED, with_derived
from bpviz.data.prepare import standard_scaling
from bpviz.engine.arrays import Array
from bpviz.errors import InputError

REACH = 2.0  # points are placed within ±REACH, where inputs need no scaling
CLASSES = "ABC"


def placed(points: Array, unit_per_class: bool) -> Dataset:
    """A data set of points that were placed by hand. Each row of `points` is x1, x2 and the class, from 0."""
    if (
        points.shape[1] != 3
        or not np.isin(points[:, 2], range(len(CLASSES))).all()
        or np.abs(points[:, :2]).max() > REACH
    ):
        raise InputError("points", reach=REACH)
    classes = points[:, 2].astype(np.intp)
    count = max(2, classes.max() + 1)
    y = np.eye(count)[classes] if unit_per_class or count > 2 else points[:, 2:]
    return Dataset(points[:, :2], y, labels=CLASSES[:count], plane=REACH)


def extended(data: Dataset, derived: Sequence[str]) -> Dataset:
    """The same rows with derived inputs. They are scaled if the two given ones are, by the training rows."""
    if data.x.shape[1] != 2:
        raise InputError("derived_needs_two", count=data.x.shape[1])
    x, held = (with_derived(data.x_scaling.undo(rows), derived) for rows in (data.x, data.held_x))
    scaling = standard_scaling(x) if (data.x_scaling.spread != 1).any() else Scaling.none(x.shape[1])
    return Dataset(
        scaling.apply(x),
        data.y,
        held_out=(scaling.apply(held), data.held_y),
        x_scaling=scaling,
        y_scaling=None if data.has_classes else data.y_scaling,
        feature_names=[*data.feature_names, *(DERIVED[name][0].format(*data.feature_names) for name in derived)],
        derived=derived,
        **{name: getattr(data, name) for name in ("labels", "columns", "target_name", "notes", "plane")},
    )
