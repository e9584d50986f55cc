import gc
import math
import subprocess
import sys
import threading
import tracemalloc
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

import bpviz
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.forks import Fork
from bpviz.experiments.uploaded_run import UploadedRun
from bpviz.runs.trainer import Trainer
from bpviz.service.cache import IDLE_SECONDS, Cache, GoneError
from bpviz.service.service import REQUESTS, Service
from bpviz.views import train
from tests.harness import ROOT
from tests.packets import unpack
from tests.waiting import until

QUERY = {"lang": "en", "notation": "ng", "epoch": "2", "epochs": "0,1", "row": "0", "after": "0"}
QUERY |= {"update": "0", "member": "0", "at": "0.0.0", "digits": "4", "results": "filled", "edge": "1", "edges": ""}
QUERY |= {"done": "0", "chart": "landscape", "names": "1", "surface": "off", "place": "20", "reach": "5"}
ALONE = f"""
import sys, threading
class OnlyNumpy:
    def find_spec(self, name, *_):
        if name.partition(".")[0] not in {{"numpy", "bpviz", *sys.stdlib_module_names}}:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, OnlyNumpy())
threading.Thread.start = None
from bpviz.experiments.experiment import Experiment
from bpviz.service.service import REQUESTS
from bpviz.service.service import Service
from bpviz.service.session import Session
from bpviz.views.common.state import ExperimentState
from bpviz.views.pages import PAGES
service = Service()
for method in ("descent", "annealing", "rbf"):
    token = service.open(Experiment({{"method": method, "centers": "3"}}))
    service.train(token, 3, 60)
    session = Session(lambda: ExperimentState(service), None, "en")
    for page in PAGES:
        session.open(page, {{"method": method, "centers": "3", "epochs": "3"}})
        with service.request(token, 3, session.scene_query()) as request:
            session.prepare()(request)
    for question in REQUESTS:
        query = {QUERY} | {{"runs": token, "place": "10", "view": "space", "layer": "1"}}
        if question not in ("dragged", "marking", "hint"):
            print(question, type(service.respond(token, 3, question, query)).__name__)
token = service.open(Experiment({{"dataset": "typed", "x": "1", "y": "1", "hidden": ""}}))
service.train(token, 3, 60)
for question in ("dragged", "marking", "hint"):
    query = {QUERY} | {{"drag": "w12", "value": "1", "values": "1" + 4 * chr(10), "tell": "0", "box": "0"}}
    print(question, type(service.respond(token, 3, question, query)).__name__)
"""


def xor(seed=0, **more):
    return Experiment({"dataset": "xor", "seed": str(seed), **more})


@pytest.mark.parametrize("trained", [0, 21, 2000])
def test_a_stopped_run_is_the_same_however_far_its_recording_is(trained):
    service = Service()
    token = service.open(xor(epochs="2000"))
    service.train(token, trained, math.inf)
    for handler, name in ((train.scene, "stop"), (REQUESTS["more"], "until")):
        with service.request(token, 2000, QUERY | {name: "21", "epoch": "99"}, math.inf) as request:
            header, arrays = unpack(handler(request).to_bytes())
        assert (header["trained"], header["stopReason"]) == (21, None)
        assert arrays["lastScores"][0] == service.run_of(xor(epochs="2000")).cost[21]
    assert header["epochs"] == [4, 8, 12, 16, 20]
    assert service.run_of(xor(epochs="2000")).epochs == max(21, trained)


@pytest.fixture
def time():
    return SimpleNamespace(now=100.0)


def service_with(budget, time):
    service = Service()
    service.cache = Cache(budget, lambda: time.now)
    return service


def size_of(experiment):
    service = Service()
    service.open(experiment)
    return service.cache.nbytes(service.cache.entries.values())


def test_every_question_is_answered_with_numpy_alone_and_no_thread():
    done = subprocess.run([sys.executable, "-c", ALONE], cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.stderr == ""
    assert set(done.stdout.splitlines()) == {f"{question} bytes" for question in REQUESTS}


def test_a_longer_run_continues_the_shorter_one_and_leaves_it_as_it_was():
    service = Service()
    token = service.open(xor(epochs="10"))
    short = service.train(token, 10, math.inf)
    assert service.open(xor(epochs="30")) == token
    long = service.train(token, 30, math.inf)
    assert (short.epochs, short.stop_reason, long.epochs) == (10, "max_epochs", 30)
    assert list(long.cost[:11]) == list(short.cost)


def test_the_longest_idle_recording_makes_room_and_can_begin_again_under_its_fork(time):
    service = service_with(int(2.5 * size_of(xor())), time)
    first, second = service.open(xor(0)), service.open(xor(1))
    cost = service.train(second, 5, math.inf).cost[5]
    time.now += 10
    service.train(first, 1)
    time.now += 10
    service.open(xor(2))
    assert service.train(first, 1, math.inf).epochs == 1
    with pytest.raises(GoneError):
        service.train(second, 1)
    time.now += 10
    assert service.run_of(Fork(xor(1), 5, {})).cost[0] == cost


def test_a_run_in_use_is_never_dropped_and_the_newcomer_is_refused_until_its_viewer_leaves(time):
    service = service_with(int(1.5 * size_of(xor())), time)
    token = service.open(xor(0))
    with service.request(token, 1, {}):
        time.now += 10 * IDLE_SECONDS
        with pytest.raises(bpviz.InputError, match="does not fit"):
            service.open(xor(1))
    assert service.train(token, 1, math.inf).epochs == 1
    service.leave(xor(0))
    assert service.open(xor(1))


def test_a_large_idle_run_goes_before_small_ones_that_have_been_idle_longer(time):
    large = [Experiment({"hidden": "300,300", "seed": seed}) for seed in "01"]
    service = service_with(int(1.5 * size_of(large[0])), time)
    small = [service.open(xor(seed)) for seed in range(5)]
    for experiment in large:
        time.now += 10
        service.open(experiment)
    assert [service.train(token, 1, math.inf).epochs for token in small] == [1] * 5


def test_too_many_rows_times_units_are_refused_before_any_pass(monkeypatch):
    monkeypatch.setattr(bpviz.Network, "forward", None)
    with pytest.raises(bpviz.InputError, match=r"is 7,740,000, but the limit here is 6,000,000"):
        Service().open(Experiment({"dataset": "digits", "hidden": "1,512,1,512,1,511"}))


@pytest.mark.parametrize(
    "settings", [{}, {"method": "lbfgs", "activation": "relu"}, {"method": "rbf", "centers": "300"}]
)
def test_the_size_from_shapes_covers_the_memory_that_a_large_run_takes(settings):
    experiment = Experiment({"samples": "2000", "hidden": "300", "epochs": "3", "update": "epoch"} | settings)
    service = Service()
    service.train(service.open(xor(method="lbfgs")), 1)  # which imports SciPy
    tracemalloc.start()
    token = service.open(experiment)
    for question in ("more", "more", "frame", "step", "findings"):
        service.respond(token, 3, question, QUERY, math.inf)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert service.is_slow(token)
    assert 0.3 < peak / service.cache.find(token).nbytes <= 1


def test_shared_data_counts_once():
    service, sizes = Service(), []
    for seed in "01":
        service.open(Experiment({"dataset": "digits", "method": "descent", "epochs": "1", "seed": seed}))
        sizes.append(service.cache.nbytes(service.cache.entries.values()))
    assert sizes[0] > 16_000_000 > 4 * (sizes[1] - sizes[0]) > 0


def test_an_upload_is_refused_when_there_is_no_room_until_another_viewer_leaves(time):
    def uploaded():
        data = bpviz.Dataset(np.ones((2500, 50)), np.ones((2500, 1)))
        upload = UploadedRun(bpviz.train(data, bpviz.Config(hidden=(), epochs=1)))
        return Experiment(upload.settings)

    service, first, second = service_with(3_000_000, time), uploaded(), uploaded()
    service.open(first)
    with pytest.raises(bpviz.InputError, match="at most 1 MB"):
        service.open(second)
    del first
    assert service.run_of(second).epochs == 1


@pytest.mark.parametrize("method", ["descent", "lbfgs", "annealing"])
def test_a_recording_that_is_dropped_within_an_epoch_is_freed_without_a_collection(method):
    service, before, experiment = Service(), set(threading.enumerate()), Experiment({"method": method})
    gc.disable()
    try:
        recording = weakref.ref(service.train(service.open(experiment), 5, 0).recording)
        threads = set(threading.enumerate()) - before
        assert recording()
        assert len(threads) == (method == "lbfgs")
        service.cache.remove(experiment.key)
        assert recording() is None
        until(lambda: not any(thread.is_alive() for thread in threads))
    finally:
        gc.enable()


def test_a_recording_can_be_read_while_another_thread_trains_it():
    experiment = xor(epochs="300")
    whole, recording = bpviz.train(experiment.data(), experiment.config), experiment.recording()
    recording.history.capacity = 4
    training = threading.Thread(target=Trainer(recording).advance, args=(300,))
    training.start()
    while (run := bpviz.Run(recording, 300)).epochs < 300:
        for epoch in (run.epochs, run.epochs // 2):
            assert np.array_equal(run.network_at(epoch).parameters, whole.network_at(epoch).parameters)
    training.join()
    assert list(run.cost) == list(whole.cost)
