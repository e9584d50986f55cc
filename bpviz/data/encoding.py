"""How a user's columns became the network's inputs, so that a new row can be encoded in the same way."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import Array

# Cells that mean "nothing" in any column.
_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")
MISSING = ("", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", *_ERRORS)
# These may be real categories, and so mean "nothing" only among numbers, in any letter case.
MISSING_NUMBER = ("na", "n/a", "n.a.", "nan", "null", "none", "missing", "-", "--", "–", "—", ".", "\\n")


class Column(NamedTuple):
    """A number is one input. A category is one input for each of its values, which is 1 for that value."""

    name: str
    fill: float | str  # what stands in for a missing cell
    categories: tuple[str, ...] = ()
    unit: str = ""  # what its numbers were written with, such as kg


# Further inputs that can be derived from two, before scaling, with the pattern of each one's name.
DERIVED: dict[str, tuple[str, Callable[[Array, Array], Array]]] = {
    "square1": ("{0}²", lambda x1, _: x1 * x1),
    "square2": ("{1}²", lambda _, x2: x2 * x2),
    "product": ("{0}·{1}", lambda x1, x2: x1 * x2),
    "sine1": ("sin π{0}", lambda x1, _: np.sin(np.pi * x1)),
    "sine2": ("sin π{1}", lambda _, x2: np.sin(np.pi * x2)),
}


def with_derived(x: Array, derived: Sequence[str]) -> Array:
    """The rows, followed by their derived inputs."""
    return np.column_stack([x, *(DERIVED[name][1](x[:, 0], x[:, 1]) for name in derived)]) if derived else x
