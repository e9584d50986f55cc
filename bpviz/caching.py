"""A `cached_property` that takes no lock."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeVar

T = TypeVar("T")


class cached_property(functools.cached_property[T]):  # noqa: N801, TID251
    """Like `functools.cached_property`, without the lock.

    In Python 3.11 all instances of a class share that lock, so one viewer's slow computation would block the others.
    """

    def __init__(self, function: Callable[[Any], T]) -> None:
        super().__init__(function)
        self.lock = nullcontext()
