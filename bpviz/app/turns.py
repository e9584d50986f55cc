"""Who works next. Small NumPy calls in several threads only fight over the GIL, so one thread works at a time."""

import heapq
import math
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from itertools import count
from time import perf_counter

from bpviz.runs.pausing import TURN

LONGEST_TURN = 0.08  # seconds, as are the next four
SHORTEST_TURN = 0.02
ROUND = 0.4  # what one turn for everybody in the queue should add up to
PATIENCE = 0.1  # work that has taken this long gives way at its next pause
HANDICAP = 1.0  # long work lets pass whatever comes this much later, and no more, so it cannot starve
_MOST_DEBTORS = 1000


class Turns:
    """A queue in order of arrival, in which long work counts as having arrived later than it did."""

    def __init__(self, clock: Callable[[], float] = perf_counter) -> None:
        self.clock = clock
        self._lock = threading.Lock()
        self._queue: list[tuple[float, int, threading.Event]] = []
        self._tickets = count()
        self._taken = False
        self._deadline = math.inf  # of the turn that is being taken
        self._debts: dict[Hashable, tuple[bool, float]] = {}  # whether the last turn was used up, and its overrun

    @property
    def waiting(self) -> int:
        """How many threads wait for a turn."""
        return len(self._queue)

    def allot(self) -> float:
        """The seconds for the present turn. If it uses them all, its owner's next turn counts as long work."""
        seconds = max(SHORTEST_TURN, min(LONGEST_TURN, ROUND / (self.waiting + 1)))
        self._deadline = self.clock() + seconds
        return seconds

    @contextmanager
    def take(self, owner: Hashable, *, long: bool = False, check: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Wait for a turn. If the work drags on, `check` is called now and then, and may end it by raising."""
        turn = _Turn(self, owner, check)
        turn.begin(long=long)
        outer = TURN.set(turn)
        try:
            yield
        finally:
            TURN.reset(outer)
            turn.end()

    def acquire(self, owner: Hashable, *, long: bool) -> None:
        """One update of a huge network cannot be cut short, so its owner makes up for it by waiting longer."""
        with self._lock:
            used_up, overrun = self._debts.pop(owner, (False, 0.0))
            delay = HANDICAP * (long or used_up) + overrun * (self.waiting + 1)
            if not self._taken:
                self._taken = True
                return
            called = threading.Event()
            heapq.heappush(self._queue, (self.clock() + delay, next(self._tickets), called))
        called.wait()

    def release(self, owner: Hashable, seconds: float) -> None:
        """Hand over to the first in the queue, after a turn of this length."""
        with self._lock:
            used_up, self._deadline = self.clock() >= self._deadline, math.inf
            if used_up or seconds > PATIENCE:
                self._debts[owner] = (used_up, max(0.0, seconds - PATIENCE))
                if len(self._debts) > _MOST_DEBTORS:
                    del self._debts[next(iter(self._debts))]
            self._taken = bool(self._queue)
            if self._queue:
                heapq.heappop(self._queue)[2].set()


class _Turn:
    def __init__(self, turns: Turns, owner: Hashable, check: Callable[[], None]) -> None:
        self._turns, self._owner, self._check = turns, owner, check
        self._began = 0.0

    def begin(self, *, long: bool) -> None:
        self._turns.acquire(self._owner, long=long)
        self._began = self._turns.clock()

    def end(self) -> None:
        self._turns.release(self._owner, self._turns.clock() - self._began)

    def pause(self) -> None:
        if self._turns.clock() - self._began > PATIENCE:
            with self.aside():
                pass

    @contextmanager
    def aside(self) -> Iterator[None]:
        self.end()
        try:
            yield
        finally:
            self.begin(long=True)
        self._check()
