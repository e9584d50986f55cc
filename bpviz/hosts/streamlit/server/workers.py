"""The server's one service, and the threads that work for it. What a job may cost decides where it queues.

Small NumPy calls in many threads only fight over the GIL, so ordinary runs share two threads: one for whatever a viewer
is waiting to see, and one for going on with it. A slow run or a download gets a thread apart, and holds up neither.
When many wait, small runs train in a second process, and two threads take turns to draw their frames.
Within a pool, the job that is due soonest goes first.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from threading import Lock
from typing import Any, TypeVar

import streamlit as st

from bpviz.experiments.experiment import Experiment
from bpviz.hosts.downloads import DOWNLOADS
from bpviz.hosts.streamlit.server.deadline_pool import DeadlinePool
from bpviz.hosts.streamlit.server.second_core import SecondCore
from bpviz.runs.run import Run
from bpviz.service.service import SLICE, Service
from bpviz.views.common.request import Request

T = TypeVar("T")

SERVICE = Service(DOWNLOADS)
SECOND_CORE = SecondCore()
BUSY = 5  # jobs that wait, from which on the second core is used; one viewer's comparison has four
SHORTEST, LONGEST, ROUND = 0.02, 0.08, 0.4  # seconds: a time slice, and what those of all who wait should add up to
PATIENCE = 3.0  # seconds; no job is due later than this
_THREADS = {"first": 1, "further": 1, "apart": 2, "slow": 16, "download": 2}
_POOLS = {name: DeadlinePool(count, f"bpviz-{name}") for name, count in _THREADS.items()}
_waiting: set[Future[Any]] = set()
_drawing = Lock()


def _submit(pool: str, job: Callable[[float], T], due_in: float = PATIENCE) -> Future[T]:
    """The job gets its time slice. Further work can wait for longer ones, which lose less time to requests."""
    shortest = SHORTEST * (2 if pool in ("further", "apart") else 1)
    future = _POOLS[pool].submit(lambda: job(max(shortest, min(LONGEST, ROUND / (len(_waiting) or 1)))), due_in)
    _waiting.add(future)
    future.add_done_callback(_waiting.discard)
    return future


def respond(token: str, limit: int, question: str, query: Mapping[str, str]) -> Future[bytes]:
    """Queue one of the player's questions. Further frames are due when its playback would run out of them.

    They are put off by the time that their run has had, or one that can never keep up would always go first.
    """
    recording = SERVICE.cache.find(token).recording
    wanted = min(limit, int(query.get("epoch", limit))) if question in ("more", "step", "check") else 0
    under_way = recording.seconds > 2 * LONGEST and recording.history.last.epoch < wanted
    further = under_way or any(query.get(name, "0") != "0" for name in ("after", "done"))
    pool = "download" if question in DOWNLOADS else _pool(token, further)
    ahead = max(0.0, float(query.get("ahead", PATIENCE))) if pool == "further" else PATIENCE
    due_in = min(PATIENCE, ahead + recording.seconds)
    if (pool, question) == ("further", "more") and len(_waiting) >= BUSY and SECOND_CORE.takes(recording):
        return _submit("apart", lambda seconds: _more_apart(token, limit, query, seconds), due_in)
    return _submit(pool, lambda seconds: SERVICE.respond(token, limit, question, query, seconds), due_in)


def _more_apart(token: str, limit: int, query: Mapping[str, str], seconds: float) -> bytes:
    entry, last = SERVICE.cache.find(token), min(limit, int(query.get("until") or limit))
    SECOND_CORE.train(entry, last, seconds)
    until = min(last, entry.recording.history.last.epoch)
    with _drawing:
        return SERVICE.respond(token, limit, "more", {**query, "until": str(until)}, LONGEST)


def run_job(experiment: Experiment, job: Callable[[Request], T], query: Mapping[str, str] | None = None) -> T:
    """Do a page's job on an experiment's run, and wait for the result."""
    token = SERVICE.open(experiment)

    def work(seconds: float) -> T:
        with SERVICE.request(token, experiment.config.epochs, query or {}, min(SLICE, seconds)) as request:
            return job(request)

    return _submit(_pool(token, further=False), work).result()


def reach(experiment: Experiment, epoch: int, progress: Callable[[Run], object] = lambda _: None) -> Run:
    """Train an experiment as far as an epoch, or to its end if that comes first, and wait for it."""
    limit, token = min(epoch, experiment.config.epochs), SERVICE.open(experiment)
    run = Run(SERVICE.cache.find(token).recording, limit)
    while not run.stop_reason:
        st.session_state.get("session")  # Streamlit ends a script whose viewer has left when it next turns to it
        run = _submit(_pool(token, bool(run.epochs)), lambda seconds: SERVICE.train(token, limit, seconds)).result()
        progress(run)
    return run


def _pool(token: str, further: bool) -> str:
    return "slow" if SERVICE.is_slow(token) else "further" if further else "first"
