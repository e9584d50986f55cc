import pytest

from bpviz.experiments.experiment import Experiment
from bpviz.hosts.streamlit.server import workers
from bpviz.hosts.streamlit.server.second_core import SecondCore
from bpviz.service.service import Service
from tests.driving import run_of
from tests.packets import unpack

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "link",
    [
        {"dataset": "iris", "method": "adam", "dropout": "0.2", "activation": "relu"},
        {"momentum": "0.5", "mistake": "sign_flipped"},
        {"method": "rbf"},
        {"method": "annealing"},
        {"dataset": "and", "method": "perceptron", "stop_error": "0"},
        {"dataset": "sine", "rate": "1000", "activation": "relu"},
    ],
    ids=str,
)
def test_a_run_is_the_same_to_the_bit_whichever_process_trains_each_part(link):
    service, expected = Service(), run_of(**link, epochs=30)
    token = service.open(experiment := Experiment(link | {"epochs": "30"}))
    entry = service.cache.find(token)
    assert workers.SECOND_CORE.takes(entry.recording)
    while not (run := service.run_of(experiment)).stop_reason:
        workers.SECOND_CORE.train(entry, 30, 0)
        assert entry.recording.ended or entry.recording.history.last.epoch == run.epochs + 1
        service.train(token, 30, 0)  # which stops within an epoch
    assert (run.stop_reason, run.scores.tobytes()) == (expected.stop_reason, expected.scores.tobytes())
    assert (run.network_at(run.epochs).parameters == expected.network_at(run.epochs).parameters).all()


@pytest.mark.parametrize("fails", [False, True])
def test_a_busy_server_gives_every_frame_up_to_a_viewers_stop_even_if_the_process_has_died(monkeypatch, fails):
    monkeypatch.setattr(workers, "BUSY", 0)
    monkeypatch.setattr(workers, "SECOND_CORE", core := SecondCore())
    if fails:
        core._process.kill()
    token, epochs = workers.SERVICE.open(Experiment({"dataset": "xor", "seed": str(90 + fails)})), [1]
    while epochs[-1] < 40:
        query = {"lang": "en", "notation": "ng", "row": "0", "after": str(epochs[-1]), "until": "40"}
        epochs += unpack(workers.respond(token, 600, "more", query).result(timeout=60))[0]["epochs"]
    recording = workers.SERVICE.cache.find(token).recording
    assert (epochs, recording.history.last.epoch) == (list(range(1, 41)), 40)
    assert "_process" in vars(core)
    assert core.takes(recording) != fails
