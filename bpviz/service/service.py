"""The service opens experiments, and responds to requests about their runs. It starts no thread; a host may use many.

Nothing trains unless a request needs it, so a closed tab or a pressed Stop ends its own work.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from time import perf_counter

from numpy.typing import ArrayLike

from bpviz.engine.arrays import Array
from bpviz.errors import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.runs.recording import Recording
from bpviz.runs.run import Run
from bpviz.runs.size import epoch_seconds
from bpviz.service.advice import advise
from bpviz.service.cache import IDLE_SECONDS, Cache, Entry
from bpviz.service.measurements import MeasurementCache
from bpviz.views import lessons, pages
from bpviz.views.common.request import Request

REQUESTS = pages.REQUESTS | lessons.REQUESTS
SLICE = 0.03  # seconds of training or drawing for one response, unless the host gives another figure
SLOW_SECONDS = 0.1  # a run is slow if reaching one of its moments may take this long


class Service:
    """Runs are addressed by a token and an epoch limit. `downloads` are extra requests that respond with a file."""

    def __init__(self, downloads: Mapping[str, Callable[[Request], bytes]] | None = None) -> None:
        self.cache, self.downloads = Cache(), downloads or {}
        self._measurements = MeasurementCache()

    def open(self, experiment: Experiment) -> str:
        """Return the token of an experiment's recording, which equal experiments share.

        Raises `InputError` if the experiment cannot be run, or the cache has no room.
        """
        key, limit = experiment.key, experiment.config.epochs
        if experiment.upload:
            self.cache.add_upload(experiment.upload)
        entry = self.cache.entries.get(key)
        recording = entry.recording if entry else self._recording(experiment)
        Run(recording, limit)  # raises if there are more iterations than can be stored
        entry = entry or self.cache.add(key, recording, limit)
        entry.texts = {} if experiment.origin else experiment.texts
        entry.limit, entry.used = max(entry.limit, limit), max(entry.used, self.cache.clock())
        try:
            self._train(entry, limit, 0.0, 0)
        except InputError:
            self.cache.remove(key)
            raise
        return entry.token

    def holds(self, experiment: Experiment) -> bool:
        """Whether an experiment's recording is in the cache."""
        return experiment.key in self.cache.entries

    def leave(self, experiment: Experiment) -> None:
        """Mark an experiment as idle because its viewer has moved on, so that it can be evicted at once."""
        if entry := self.cache.entries.get(experiment.key):
            entry.used = min(entry.used, self.cache.clock() - IDLE_SECONDS)

    def respond(self, token: str, limit: int, name: str, query: Mapping[str, str], seconds: float = SLICE) -> bytes:
        """The response to one of `REQUESTS`, as a packet's bytes, or one of the downloads."""
        with self.request(token, limit, query, seconds) as request:
            download = self.downloads.get(name)
            return download(request) if download else REQUESTS[name](request).to_bytes()

    @contextmanager
    def request(self, token: str, limit: int, query: Mapping[str, str], seconds: float = SLICE) -> Iterator[Request]:
        """Yield a `Request` about a run, which is not evicted meanwhile. A large run takes one request at a time."""
        entry = self.cache.find(token)
        others = tuple(Run(self.cache.find(one).recording, limit) for one in query.get("runs", "").split(",") if one)
        with entry.lock if entry.large else nullcontext():
            entry.used, deadline = math.inf, perf_counter() + seconds
            trainer = partial(self._train, entry, limit, deadline)
            adviser = (
                partial(advise, self.cache, entry, limit, deadline) if entry.texts and not entry.recording.log else None
            )

            def measure(name: Hashable, items: Sequence[int], measurement: Callable[[int], ArrayLike]) -> Array:
                return self._measurements.measure((token, query.get("runs"), name), items, measurement, deadline)

            try:
                run = Run(entry.recording, limit)
                request = Request(run, query, deadline, trainer, others, adviser=adviser, measure=measure)
                yield request.until(query.get("until", ""))
            finally:
                entry.used = self.cache.clock()

    def run_of(self, experiment: Experiment) -> Run:
        """An experiment's run, as far as it is trained."""
        return Run(self.cache.find(self.open(experiment)).recording, experiment.config.epochs)

    def train(self, token: str, limit: int, seconds: float = SLICE) -> Run:
        """Train towards the limit for one time slice."""
        with self.request(token, limit, {}, seconds) as request:
            return request.train(limit)

    def is_slow(self, token: str) -> bool:
        """Whether a response about this run may take long, so that a host should not let it block other viewers."""
        entry = self.cache.find(token)
        return entry.large or epoch_seconds(entry.recording) * entry.recording.history.stride > SLOW_SECONDS

    def _train(self, entry: Entry, limit: int, deadline: float, epoch: int) -> Run:
        if entry.recording.history.last.epoch < min(epoch, limit):
            with entry.lock:
                entry.trainer.advance(min(epoch, limit), deadline)
        return Run(entry.recording, limit)

    def _recording(self, experiment: Experiment) -> Recording:
        if not (origin := experiment.origin):
            return experiment.recording()
        token = self.open(origin[0])
        while not (parent := self.train(token, origin[1])).stop_reason:
            pass  # the parent had been evicted, and is trained again
        return experiment.recording_from(parent)
