"""How a field of `Config` declares the values that it accepts. Its check and its control both follow from that."""

from collections.abc import Callable
from dataclasses import Field, field
from typing import Any, TypeVar

from bpviz.validation import Range, flag, one_of

T = TypeVar("T")
Accepted = Range | tuple[str, ...] | Callable[[Any], Any]  # numbers, choices, or a function that checks the value


def setting(default: T, accepts: Accepted) -> T:
    """A dataclass field with a default and the values that it accepts. A default of None also accepts None."""
    return field(default=default, metadata={"accepts": accepts})


def checked(declaration: Field[Any], value: object) -> object:
    """The value in its standard form, or an `InputError` if the field does not accept it.

    A field whose default is True or False accepts just those two, and needs no `setting`.
    """
    if isinstance(declaration.default, bool):
        return flag(declaration.name, value)
    if value is None and declaration.default is None:
        return None
    accepts: Accepted = declaration.metadata["accepts"]
    if isinstance(accepts, Range):
        return accepts.check(value)
    if isinstance(accepts, tuple):
        return one_of(declaration.name, value, accepts)
    return accepts(value)
