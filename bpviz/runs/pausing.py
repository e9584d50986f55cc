"""Places in long work at which a server can let other work go first. Without a server they do nothing."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Protocol


class Turn(Protocol):
    """The right to work on trainings, which one thread has at a time."""

    def pause(self) -> None:
        """See `pause` below."""

    def aside(self) -> AbstractContextManager[None]:
        """See `aside` below."""


TURN: ContextVar[Turn | None] = ContextVar("turn", default=None)


def pause() -> None:
    """Other work may run here, and may take any training further. Raises if nobody wants this work any more."""
    if turn := TURN.get():
        turn.pause()


@contextmanager
def aside() -> Iterator[None]:
    """Other work runs beside this block. It is for compression, which touches no training and frees the GIL."""
    with turn.aside() if (turn := TURN.get()) else nullcontext():
        yield
