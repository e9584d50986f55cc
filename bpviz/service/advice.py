"""A run's advice: its trials are trained a time slice at a time, in the cache like any run, and put into words."""

import math
from time import perf_counter

from bpviz.errors import InputError
from bpviz.experiments.settings import SETTINGS
from bpviz.explain.display import Display
from bpviz.explain.health.advice import Outcome, Search
from bpviz.explain.health.changes import changed, replaces_given
from bpviz.explain.health.findings import short_powers
from bpviz.runs.run import Run
from bpviz.service.cache import Cache, Entry
from bpviz.service.findings import setting_phrase
from bpviz.service.packet import Packet
from bpviz.text import t

MOST_SEARCHES = 16  # kept for one recording: its viewers may have different limits, or have stopped it


def advise(cache: Cache, entry: Entry, limit: int, deadline: float, epoch: int) -> Search:
    """Go on with the search for a run as it stood at an epoch. Viewers of the same run share it."""
    run = Run(entry.recording, limit, epoch)
    with entry.lock:
        moment = (limit, run.epochs, run.stop_reason)
        if not (search := entry.searches.get(moment)):
            search = Search({**entry.texts, "epochs": str(limit)}, run)
            entry.searches = dict([*entry.searches.items(), (moment, search)][-MOST_SEARCHES:])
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


def advice_packet(search: Search | None, display: Display) -> Packet:
    """The result, once there is one. Where nothing can be trained there is no search, and no advice."""
    if search and not search.finished:
        return Packet({"finished": False, "words": "", "offer": None}, {})
    words, offer, lang = "", None, display.lang
    if search and search.offer:
        words, offer = _effect(search, search.offer, lang), _offer(search, search.offer, display)
    elif search and search.before.found:
        key = "too_large" if not search.tried else "none_in_time" if search.too_large else "none"
        words = t(f"advice.{key}", lang, count=search.tried)
    return Packet({"finished": True, "words": words, "offer": offer}, {})


def _offer(search: Search, best: Outcome, display: Display) -> dict[str, object]:
    """It sets all that the trial depended on, whatever the controls hold. With no settings, training just goes on."""
    old, new, lang = search.before.texts, best.texts, display.lang
    names = [name for name, one in SETTINGS.items() if one.applies(new) and one.group != "typed" and name != "dataset"]
    if not (phrases := [setting_phrase(name, new[name], display) for name in changed(old, new)]):
        return {"label": t("advice.resume", lang), "settings": {}}
    if new["init"] in ("typed", "saved") and "hidden" in names:  # the weights say what the layers are
        names.remove("hidden")
    label = t("advice.try", lang, offer=t("advice.between", lang).join(phrases))
    return {"label": label, "settings": {name: new[name] for name in names}}


def _effect(search: Search, best: Outcome, lang: str) -> str:
    before, run = search.before, search.run
    rows = "held_" if search.by_held_out else ""
    score = t(f"advice.{rows}cost", lang)
    if run.stop_reason == "diverged":
        parts = [t("advice.converges", lang, after=best.shown_cost)]
    elif all(math.isclose(one.cost, one.shown_cost) for one in (before, best)):
        parts = [t("advice.lowers", lang, score=score, before=before.cost, after=best.cost)]
    else:
        figures = {"before": before.cost, "after": best.cost, "shown": best.shown_cost}
        parts = [t("advice.lowers_alike", lang, score=score, **figures)]
    if best.accuracy > before.accuracy:
        parts.append(t(f"advice.{rows}accuracy", lang, before=before.accuracy, after=best.accuracy))
    if replaces_given(before.texts, best.texts):
        parts.append(t("advice.replaces", lang))
    return short_powers(t("advice.space", lang).join(parts))
