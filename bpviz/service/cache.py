"""The cache of recordings, with a memory budget. A recording's size is estimated from its shapes, before training."""

import gc
import secrets
from collections.abc import Callable, Hashable, Iterable
from threading import Lock, RLock
from time import monotonic
from weakref import WeakSet

from bpviz.caching import cached_property
from bpviz.errors import InputError
from bpviz.experiments.settings import Texts
from bpviz.experiments.uploads import Upload
from bpviz.health.advice import Search
from bpviz.runs.recording import Recording
from bpviz.runs.size import check_signals, memory_bytes, signal_count
from bpviz.runs.trainer import Trainer
from bpviz.views.common.results import GRID, Surface, result_kind

BUDGET = 560_000_000  # bytes
LARGE_SHARE = 0.9  # large runs may fill this much of it, so that there is always room for small ones
UPLOAD_SHARE = 0.54  # uploads cannot be evicted, and must leave room for training
MAX_RECORDINGS = 200
LARGE_SIGNALS = 500_000
IDLE_SECONDS = 3  # a recording with a more recent request is in use, and is not evicted
_WORKING_BYTES = 40  # for each signal of a pass under way: its net input, output and error, and NumPy's temporaries


class GoneError(LookupError):
    """The recording was evicted from the cache. The viewer's page can train it again."""


class Entry:
    """A cached recording. A browser needs only the token to read it, so the token is random."""

    def __init__(self, recording: Recording, limit: int, used: float) -> None:
        self.recording, self.limit, self.used = recording, limit, used
        self.texts: Texts = {}  # of its experiment, if that can be tried with other settings
        self.searches: dict[Hashable, Search] = {}
        self.token, self.lock = secrets.token_urlsafe(16), RLock()
        surface = GRID**2 * sum(recording.start.layers[1:]) if result_kind(recording.data) is Surface else 0
        self._signals = signal_count(recording) + surface
        self.large = self._signals > LARGE_SIGNALS

    @cached_property
    def trainer(self) -> Trainer:
        """The recording's trainer. Hold `lock` while using it."""
        return Trainer(self.recording)

    @property
    def nbytes(self) -> int:
        """The memory that the entry will soon need. For a large run, that includes one request's working memory."""
        epochs = min(self.limit, max(1000, self.recording.history.last.epoch))
        return memory_bytes(self.recording, epochs) + (_WORKING_BYTES * self._signals if self.large else 0)


class Cache:
    """Evicts the largest and longest idle recordings first. If that frees too little, the new one is refused."""

    def __init__(self, budget: int = BUDGET, clock: Callable[[], float] = monotonic) -> None:
        self.budget, self.clock, self._lock = budget, clock, Lock()
        self.entries: dict[Hashable, Entry] = {}  # replaced whole, so it can be read without the lock
        self._uploads: WeakSet[Upload] = WeakSet()

    def find(self, token: str) -> Entry:
        """The entry with this token. Raises `GoneError` if there is none."""
        for entry in self.entries.values():
            if entry.token == token:
                return entry
        raise GoneError

    def add(self, key: Hashable, recording: Recording, limit: int) -> Entry:
        """Add a recording and return its entry, or the existing one if another viewer has added this key first."""
        check_signals(signal_count(recording))
        with self._lock:
            entry = self.entries.get(key) or Entry(recording, limit, self.clock())
            self._make_room(self.entries | {key: entry}, self.budget * (LARGE_SHARE if entry.large else 1))
            return entry

    def remove(self, key: Hashable) -> None:
        """Remove the entry with this key, if there is one."""
        with self._lock:
            self.entries = {other: entry for other, entry in self.entries.items() if other != key}

    def add_upload(self, upload: Upload) -> None:
        """Count an upload against the budget for as long as any session refers to it."""
        limit = int(UPLOAD_SHARE * self.budget)
        with self._lock:
            if upload in self._uploads:
                return
            if sum(one.nbytes for one in (upload, *self._uploads)) > limit:
                gc.collect()  # sessions that have ended may still hold theirs
            if sum(one.nbytes for one in (upload, *self._uploads)) > limit:
                raise InputError("server_full", limit=limit // 10**6)
            self._uploads.add(upload)

    def nbytes(self, entries: Iterable[Entry]) -> int:
        """The memory of these entries and all uploads. A data set that several runs share is counted once."""
        entries, uploads = list(entries), list(self._uploads)
        data = {entry.recording.data for entry in entries} - {one.recording.data for one in uploads if one.recording}
        return sum(one.nbytes for one in entries) + sum(one.nbytes for one in data) + sum(one.nbytes for one in uploads)

    def _make_room(self, entries: dict[Hashable, Entry], room: float) -> None:
        now = self.clock()
        if len(entries) > MAX_RECORDINGS:
            del entries[min(entries, key=lambda key: entries[key].used)]
        while self.nbytes(entries.values()) > room:
            idle = [key for key, entry in entries.items() if now - entry.used >= IDLE_SECONDS]
            if not idle:
                raise InputError("server_busy", limit=self.budget // 10**6)
            del entries[max(idle, key=lambda key: entries[key].nbytes * (now - entries[key].used))]
        self.entries = entries
