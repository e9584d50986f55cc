"""The size limits, and checks that turn a caller's values into plain, valid ones or raise an `InputError`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from bpviz.errors import InputError
from bpviz.text import Message, catalogue

MAX_HIDDEN_LAYERS = 10
MAX_UNITS = 512
MAX_PARAMETERS = 200_000
MAX_USERS_PARAMETERS = 1_000_000  # of a user's own network, which bpviz checks but does not train
MAX_EPOCHS = 1_000_000


def quote(value: object) -> str:
    """A value as text, cut to 40 characters for an error message."""
    text = str(value)
    return text if len(text) <= 40 else text[:39] + "…"


def _name_of(name: str) -> Message:
    """What an error calls a value. A setting without an entry under `[name]` goes by the label of its control."""
    return Message(f"name.{name}" if f"name.{name}" in catalogue() else f"setting.{name}.label")


@dataclass(frozen=True)
class Range:
    """The numbers that a named value may take: from `low` to `high`, both included unless a flag says otherwise."""

    name: str
    low: float
    high: float
    whole: bool = False  # only integers
    above_low: bool = False  # `low` itself is excluded
    below_high: bool = False  # `high` itself is excluded
    optional: bool = False  # a method's field with this range may also be None

    def check(self, value: object) -> float:
        """Return the value as a plain int or float. Raises an `InputError` if it is no number in this range."""
        if isinstance(value, Real) and not isinstance(value, bool):
            at_open_end = (self.above_low and value == self.low) or (self.below_high and value == self.high)
            inside = value <= self.high and not value < self.low and not at_open_end
            if inside and (not self.whole or value % 1 == 0):
                return int(float(value)) if self.whole else float(value)
        raise self.refusal(value)

    def refusal(self, value: object) -> InputError:
        """The `InputError` for a value outside this range. It names the value and states the range."""
        key = "whole_range" if self.whole else "above_range" if self.above_low else "range"
        key = "below_range" if self.below_high else key
        low, high = f"{self.low:,.10g}", f"{self.high:,.10g}"
        return InputError(key, name=_name_of(self.name), low=low, high=high, value=quote(value))


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """Return the value if it is one of the choices. Otherwise raise an `InputError` that lists them."""
    if isinstance(value, str) and value in choices:
        return value
    raise InputError("choice", name=_name_of(name), choices=", ".join(choices), value=quote(value))


def flag(name: str, value: object) -> bool:
    """Return the value if it is True or False, or else raise an `InputError`: Python would take "off" for true."""
    if not isinstance(value, bool | np.bool_):
        raise InputError("type", name=name, wanted="True / False", value=quote(value))
    return bool(value)


def require(name: str, value: object, kind: type) -> None:
    """Raise an `InputError` unless the value is an instance of `kind`, a class of bpviz."""
    if not isinstance(value, kind):
        raise InputError("type", name=name, wanted=f"bpviz.{kind.__name__}", value=quote(value))


def finite_array(name: Message, values: object, dimensions: int, *, or_column: bool = False) -> NDArray[np.float64]:
    """Return the values as a read-only, C-ordered float64 array. Replay is bit-exact only with this layout.

    With `or_column`, a flat list is taken as a matrix of one column. Raises an `InputError` unless the values are
    finite numbers with that many dimensions.
    """
    if isinstance(values, np.ndarray) and values.dtype.kind == "c":  # NumPy would drop the imaginary parts
        raise InputError("not_numbers", name=name)
    try:
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as cause:
        raise InputError("not_numbers", name=name) from cause
    if or_column and array.ndim == 1:
        array = array[:, None]
    if array.ndim != dimensions:
        raise InputError("dimensions", name=name, wanted=dimensions, shape=array.shape)
    if not np.isfinite(array).all():
        place = tuple(np.argwhere(~np.isfinite(array))[0])
        raise InputError("not_finite", name=name, value=array[place], place=[int(index) for index in place])
    array.flags.writeable = False
    return array


def hidden_sizes(hidden: object) -> tuple[int, ...]:
    """Return the hidden layers' sizes as a tuple. Raises an `InputError` if they are invalid or past a limit."""
    if isinstance(hidden, np.ndarray):
        hidden = hidden.tolist()
    if isinstance(hidden, str | bytes) or not isinstance(hidden, Sequence):
        raise InputError("hidden_type", value=quote(hidden))
    if len(hidden) > MAX_HIDDEN_LAYERS:
        raise InputError("too_many_layers", count=len(hidden), limit=MAX_HIDDEN_LAYERS)
    return tuple(int(Range("units", 1, MAX_UNITS, whole=True).check(size)) for size in hidden)


def check_layers(layers: Sequence[int], biases: bool) -> None:
    """Raise an `InputError` if a network is past a limit. `layers` has every layer's size, the input's first."""
    hidden_sizes(layers[1:-1])
    Range("units", 1, MAX_UNITS, whole=True).check(layers[-1])
    count = sum((inputs + biases) * units for inputs, units in pairwise(layers))
    if count > MAX_PARAMETERS:
        raise InputError("too_many_parameters", count=count, limit=MAX_PARAMETERS)
