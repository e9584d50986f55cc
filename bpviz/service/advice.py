"""Runs the trials behind a run's advice, one time slice for each request. A trial is cached like any other run."""

from time import perf_counter

from bpviz.errors import InputError
from bpviz.health.advice import Search
from bpviz.runs.run import Run
from bpviz.service.cache import Cache, Entry

MAX_SEARCHES = 16  # for one recording, whose viewers may have different epoch limits or may have stopped it


def advise(cache: Cache, entry: Entry, limit: int, deadline: float, epoch: int) -> Search:
    """Continue the search for advice on a run as it was at `epoch`. Viewers of the same run share one search."""
    run = Run(entry.recording, limit, epoch)
    with entry.lock:
        moment = (limit, run.epochs, run.stop_reason)
        if not (search := entry.searches.get(moment)):
            search = Search({**entry.texts, "epochs": str(limit)}, run)
            entry.searches = dict([*entry.searches.items(), (moment, search)][-MAX_SEARCHES:])
        while not search.finished:
            _advance(search, cache, deadline)
            if perf_counter() > deadline:
                break
    return search


def _advance(search: Search, cache: Cache, deadline: float) -> None:
    """Take one step: start a trial, train it or score it. A trial that was evicted from the cache starts again."""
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
