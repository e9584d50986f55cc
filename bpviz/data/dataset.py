"""The rows as the network sees them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bpviz.caching import cached_property
from bpviz.data.encoding import DERIVED, Column, with_derived
from bpviz.data.images import MAX_ROWS, MIN_SIDE, ImageLayout, image_layout
from bpviz.engine.arrays import Array, Indices
from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import Range, finite_array, one_of, quote

T = TypeVar("T")


class Scaling(NamedTuple):
    """For each column, the network sees (value - offset) / spread."""

    offset: Array
    spread: Array

    @classmethod
    def none(cls, columns: int) -> "Scaling":
        """Leave the values as they are."""
        return cls(np.zeros(columns), np.ones(columns))

    def apply(self, values: Array) -> Array:
        """From the data's own units to the network's."""
        return (values - self.offset) / self.spread

    def undo(self, values: Array) -> Array:
        """From the network's units to the data's own."""
        return values * self.spread + self.offset


class Dataset:
    """Training rows `x`, (m, n), with their targets `y`, (m, K) or (m,). They are used as given, without scaling.

    Targets that are all 0 or 1 are classes: one column for two classes, or one column for each class. `labels` names
    the classes, `feature_names` the inputs and `target_name` the target. `held_out` is a pair (x, y) of rows that are
    scored but not trained on. With an `image_side`, each row is a square image, column by column.

    `load_dataset` and `read_table` fill in the rest. `x_scaling` and `y_scaling` lead back to the data's own units, and
    a `y_scaling` marks the targets as quantities, whatever their values. `columns` and `derived` say where the inputs
    came from, and `notes` what was done to a table. Points that were placed by hand lie within ±`plane`.

    Raises `InputError` if the arrays are empty, hold anything but finite numbers, or do not match in shape.
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        labels: Sequence[str] | None = None,
        feature_names: Sequence[str] | None = None,
        held_out: tuple[ArrayLike, ArrayLike] | None = None,
        x_scaling: Scaling | None = None,
        y_scaling: Scaling | None = None,
        image_side: int = 0,
        columns: Sequence[Column] | None = None,
        derived: Sequence[str] = (),
        target_name: str = "y",
        notes: Sequence[str] = (),
        plane: float = 0.0,
    ) -> None:
        self.plane, self.target_name = Range("plane", 0, 1e6).check(plane), str(target_name)
        self.derived = tuple(one_of("derived", name, DERIVED) for name in _list_of("derived", derived, str))
        self.notes = _list_of("notes", notes, str)
        self.x, self.y = _rows(x, y)
        if not self.x.size or not self.y.size:
            raise InputError("empty_data")
        inputs, outputs = self.x.shape[1], self.y.shape[1]
        self.image_side = int(Range("image_side", 0, inputs**0.5, whole=True).check(image_side))
        self.held_x, self.held_y = (self.x[:0], self.y[:0]) if held_out is None else _held_rows(held_out, x)
        if (self.held_x.shape[1], self.held_y.shape[1]) != (inputs, outputs):
            raise InputError("held_width")
        self.labels = None if labels is None else _names("labels", labels, max(outputs, 2))
        usual = _column_names(x) or [f"x{column + 1}" for column in range(inputs)]
        self.feature_names = _names("feature_names", usual if feature_names is None else feature_names, inputs)
        self.x_scaling = _scaling("x_scaling", x_scaling, inputs)
        self.y_scaling = _scaling("y_scaling", y_scaling, outputs)
        self.given_inputs = inputs - len(self.derived)
        means = self.x_scaling.undo(self.x.mean(axis=0))
        plain = (Column(self.feature_names[n], float(means[n])) for n in range(self.given_inputs))
        self.columns = tuple(plain) if columns is None else _list_of("columns", columns, Column)
        binary = y_scaling is None and bool(np.isin(self.y, (0.0, 1.0)).all())
        self.has_classes = binary and (outputs == 1 or bool((self.y.sum(axis=1) == 1).all()))

    @property
    def nbytes(self) -> int:
        """The memory that its rows take."""
        return self.x.nbytes + self.y.nbytes + self.held_x.nbytes + self.held_y.nbytes

    @cached_property
    def images(self) -> ImageLayout | None:
        """How the rows are drawn if they are images of classes, whether declared by `image_side` or recognised."""
        if not self.has_classes or not (self.image_side or 2 * self.x.shape[1] >= MIN_SIDE**2):
            return None
        sample = self.x_scaling.undo(self.x[:: -(-len(self.x) // MAX_ROWS)])
        return image_layout(sample, self.feature_names, self.image_side)

    def inputs_for(self, given: Array) -> Array:
        """New rows as the network sees them, from numbers in the data's own units, with categories one-hot."""
        return self.x_scaling.apply(with_derived(given, self.derived))

    def training_ranges(self) -> list[tuple[float, float]]:
        """Return the least and greatest training value of each of `columns`, where it holds numbers, in its unit."""
        ends = self.x_scaling.undo(np.array([self.x.min(axis=0), self.x.max(axis=0)]))
        ends[np.abs(ends) < 1e-12 * np.abs(ends).max(axis=0)] = 0  # what scaling there and back leaves of a 0
        starts = np.cumsum([0, *(len(column.categories) or 1 for column in self.columns)])
        return [(float(low), float(high)) for low, high in ends.T[starts[:-1]]]

    def row(self, index: int) -> tuple[Array, Array]:
        """One row as a batch of one. The held-out rows are counted after the training rows."""
        index = int(Range("row", 0, len(self.x) + len(self.held_x) - 1, whole=True).check(index))
        if index < len(self.x):
            return self.x[index : index + 1], self.y[index : index + 1]
        index -= len(self.x)
        return self.held_x[index : index + 1], self.held_y[index : index + 1]

    def rows(self, indices: Indices) -> tuple[Array, Array]:
        """The inputs and targets of some rows, which are counted as in `row` and given in ascending order."""
        trained, held = indices[indices < len(self.x)], indices[indices >= len(self.x)] - len(self.x)
        return np.vstack([self.x[trained], self.held_x[held]]), np.vstack([self.y[trained], self.held_y[held]])

    def __repr__(self) -> str:
        return f"Dataset(x={self.x.shape}, y={self.y.shape}, held out={len(self.held_x)})"


def classes_of(values: Array) -> Indices | NDArray[np.bool_]:
    """The class that each row of outputs or targets stands for. A single output means class 1 from 0.5 up."""
    return values[:, 0] >= 0.5 if values.shape[1] == 1 else values.argmax(axis=1)


def _rows(x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    inputs, targets = finite_array(Message("name.x"), x, 2), finite_array(Message("name.y"), y, 2, or_column=True)
    if len(inputs) != len(targets):
        raise InputError("row_counts", x=len(inputs), y=len(targets))
    return inputs, targets


def _column_names(x: object) -> list[str]:
    """A DataFrame's column names, unless it only numbers its columns."""
    names = list(getattr(x, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else []


def _held_rows(pair: tuple[ArrayLike, ArrayLike], x: ArrayLike) -> tuple[Array, Array]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError("held_pair", value=quote(pair))
    if (names := _column_names(x)) and (held_names := _column_names(pair[0])) and names != held_names:
        raise InputError("held_names", found=quote(held_names), wanted=quote(names))
    return _rows(*pair)


def _scaling(name: str, scaling: Scaling | None, columns: int) -> Scaling:
    if scaling is not None and not (isinstance(scaling, Scaling) and np.shape(scaling) == (2, columns)):
        raise InputError("scaling", name=name, columns=columns)
    return scaling or Scaling.none(columns)


def _list_of(name: str, items: Sequence[T], kind: type[T]) -> tuple[T, ...]:
    if not isinstance(items, tuple | list) or not all(isinstance(item, kind) for item in items):
        raise InputError("type", name=name, wanted=f"list[{kind.__name__}]", value=quote(items))
    return tuple(items)


def _names(what: str, names: Sequence[str], count: int) -> tuple[str, ...]:
    if not isinstance(names, Collection) or not np.iterable(names):
        raise InputError("name_list", name=what, value=quote(names))
    if len(names) != count:
        raise InputError("name_count", name=what, found=len(names), wanted=count)
    return tuple(map(str, names))
