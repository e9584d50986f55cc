"""A pool of threads that takes the job with the earliest deadline first."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from queue import PriorityQueue
from time import monotonic
from typing import Any, TypeVar

T = TypeVar("T")


class DeadlinePool:
    """A late job is still done. One whose future is cancelled while it waits is not."""

    def __init__(self, threads: int, name: str) -> None:
        self._threads, self._numbers = ThreadPoolExecutor(threads, name), count()
        self._jobs: PriorityQueue[tuple[float, int, Callable[[], Any], Future[Any]]] = PriorityQueue()

    def submit(self, job: Callable[[], T], due_in: float) -> Future[T]:
        """Queue a job that is due in so many seconds."""
        future: Future[T] = Future()
        self._jobs.put((monotonic() + due_in, next(self._numbers), job, future))
        self._threads.submit(self._do_next)
        return future

    def _do_next(self) -> None:
        *_, job, future = self._jobs.get()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except BaseException as error:  # noqa: BLE001 (whoever waits for the future gets it)
                future.set_exception(error)
