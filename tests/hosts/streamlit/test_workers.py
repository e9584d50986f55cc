"""Which work can hold up which. The work that is in the way waits for an event, so nothing here is timed."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from bpviz.experiments.experiment import Experiment
from bpviz.hosts.streamlit.server import deadline_pool, workers
from bpviz.service import cache
from bpviz.service.service import REQUESTS
from tests.apps import errors, open_app, scene

QUERY = {"lang": "en", "notation": "ng", "row": "0", "after": "0"}
LARGE = {"samples": "2000", "hidden": "300"}


@pytest.fixture
def blocker(monkeypatch):
    """Makes a question wait until the test ends."""
    release = threading.Event()
    monkeypatch.setitem(REQUESTS, "wait", lambda request: release.wait() and REQUESTS["findings"](request))
    monkeypatch.setitem(workers.DOWNLOADS, "file", lambda _: release.wait())
    yield
    release.set()


@pytest.mark.usefixtures("blocker")
@pytest.mark.parametrize(
    ("link", "question", "query"), [(LARGE, "wait", {}), ({}, "file", {}), ({}, "wait", {"done": "1"})]
)
def test_a_large_run_a_download_or_further_work_holds_up_nobodys_first_frames(link, question, query):
    other, mine = (workers.SERVICE.open(Experiment(one)) for one in (link, {"dataset": "xor"}))
    held = workers.respond(other, 1, question, QUERY | query)
    assert workers.respond(mine, 1, "more", QUERY).result(timeout=60)
    assert not held.done()


def test_further_frames_go_first_to_whoever_will_run_out_first_unless_their_run_has_had_much_time(monkeypatch):
    begun, release, served = threading.Event(), threading.Event(), []

    def note(request):
        begun.set()
        release.wait()
        served.append(request.query["name"])
        return REQUESTS["findings"](request)

    def ask(name, seed, **query):
        token = workers.SERVICE.open(Experiment({"dataset": "xor", "seed": seed}))
        workers.SERVICE.cache.find(token).recording.seconds = 1e6 * (name == "hog")
        return workers.respond(token, 1, "note", QUERY | {"after": "1", "name": name} | query)

    monkeypatch.setitem(REQUESTS, "note", note)
    monkeypatch.setattr(deadline_pool, "monotonic", lambda: 0.0)
    ask("under way", "81")
    begun.wait()
    jobs = [ask("hog", "82", ahead="0"), ask("at ease", "81", ahead="60"), ask("silent", "81")]
    jobs += [ask("soon", "81", ahead="1"), ask("stalled", "81", ahead="0")]
    ask("left", "81", ahead="0").cancel()
    release.set()
    assert all(job.result(timeout=60) for job in jobs)
    assert served == ["under way", "stalled", "soon", "hog", "at ease", "silent"]


def test_a_slow_first_pass_holds_up_nobody_who_opens_another_run(monkeypatch):
    begun, release, trainer = threading.Event(), threading.Event(), cache.Trainer

    def slow_for_one(recording):
        if recording.config.seed == 71:
            begun.set()
            release.wait()
        return trainer(recording)

    monkeypatch.setattr(cache, "Trainer", slow_for_one)
    with ThreadPoolExecutor(2) as threads:
        try:
            held = threads.submit(workers.SERVICE.open, Experiment({"seed": "71"}))
            begun.wait()
            assert threads.submit(workers.SERVICE.open, Experiment({"seed": "72"})).result(timeout=60)
            assert not held.done()
        finally:
            release.set()


def test_a_comparison_that_is_too_large_names_the_limit_and_shows_the_runs_that_fit(monkeypatch):
    monkeypatch.setattr(workers.SERVICE, "cache", cache.Cache())  # earlier tests' runs may still count as in use
    app = open_app("compare", dataset="digits", hidden="1,512,1", epochs="1", vs="same|l2:0|l2:3|l2:10")
    assert "limit here is 6,000,000" in errors(app)
    assert len(scene(app)[0]["runs"]) == 2


def test_tables_too_large_to_download_are_refused_on_the_page_and_at_their_address():
    header, _ = scene(open_app("step", hidden="440,440", epochs="1"))
    assert "50,000 parameters" in header["noDownload"]
    assert "50,000 parameters" in str(workers.respond(header["source"].split("/")[-3], 1, "tables", {}).exception())
