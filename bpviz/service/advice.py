"""Trains the trials of a run's advice, a time slice at a time, in the cache like any run."""

from time import perf_counter

from bpviz.errors import InputError
from bpviz.health.advice import Search
from bpviz.runs.run import Run
from bpviz.service.cache import Cache, Entry

MAX_SEARCHES = 16  # kept for one recording: its viewers may have different limits, or have stopped it


def advise(cache: Cache, entry: Entry, limit: int, deadline: float, epoch: int) -> Search:
    """Go on with the search for a run as it stood at an epoch. Viewers of the same run share it."""
    run = Run(entry.recording, limit, epoch)
    with entry.lock:
        moment = (limit, run.epochs, run.stop_reason)
        if not (search := entry.searches.get(moment)):
            search = Search({**entry.texts, "epochs": str(limit)}, run)
            entry.searches = dict([*entry.searches.items(), (moment, search)][-MAX_SEARCHES:])
        while not search.finished:
            _go_on(search, cache, deadline)
            if perf_counter() > deadline:
                break
    return search


def _go_on(search: Search, cache: Cache, deadline: float) -> None:
    """Begin a trial, train it or judge it. One that was dropped to make room begins again."""
    if not (trial := cache.entries.get(search.key)):
        if recording := search.begin():
            cache.add(search.key, recording, search.limit)
        return
    trial.used = cache.clock()
    try:
        trainer = trial.trainer
    except InputError:  # its first cost overflows
        search.skip()
    else:
        if not (run := Run(trial.recording, trial.limit)).stop_reason:
            trainer.advance(trial.limit, deadline)
            return
        search.judge(run)
    cache.remove(search.key)
