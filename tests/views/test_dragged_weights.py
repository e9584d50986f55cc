"""Weights that are moved by hand, and the runs that go on from them."""

import io
import math

import numpy as np
import pytest

import bpviz
from bpviz.engine.one_weight import moved
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.forks import Fork
from bpviz.experiments.uploaded_run import UploadedRun
from bpviz.runs import storage
from bpviz.service.service import Service
from bpviz.views import train
from bpviz.views.common.request import Request
from bpviz.views.common.state import ExperimentState
from tests.packets import unpack

QUERY = {"lang": "en", "notation": "han-kamber", "view": "train", "epoch": "3", "row": "1"}
SMALL = {"samples": "40", "epochs": "6"}
LINKS = [
    {"momentum": "0.5", "l2": "0.3", "dropout": "0.2"},
    {"method": "adam", "dataset": "iris", "output": "softmax", "loss": "cross_entropy"},
    {"method": "lbfgs", "dataset": "sine", "biases": "absent"},
    {"method": "annealing", "moves": "3"},
    {"method": "rbf", "centers": "3"},
    {"method": "perceptron", "dataset": "xor"},
]


def opened(link):
    state = ExperimentState(Service())
    state.open(SMALL | link)
    return state


def ask(state, question, seconds=math.inf, **query):
    query = QUERY | {name: str(value) for name, value in query.items()}
    return unpack(state.service.respond(state.service.open(state.experiment), 6, question, query, seconds))


@pytest.mark.parametrize("link", LINKS, ids=lambda link: link.get("method", "descent"))
def test_a_moved_frame_is_the_start_of_the_run_that_goes_on_from_it(link):
    state = opened(link)
    run = state.reach(6)
    before = run.scores.copy(), run.network_at(3).unroll()
    scene, arrays = unpack(train.scene(Request(run, QUERY)).to_bytes())
    drawn = {"e": arrays["weights"][1], "u": arrays["biases"][1]}
    assert all(drawn[part[0]][int(part[1:])] == before[1][place] for part, place in scene["places"].items())
    place = max(scene["places"].values())

    _, frame = ask(state, "moved", moved=f"{place},2.5", place=place)
    _, curve = ask(state, "curve", place=place, reach=5, done=0)
    assert np.interp(2.5, curve["values"], curve["costs"]) == pytest.approx(frame["scores"][0, 0])
    below, above = (run.objective.cost(moved(run.network_at(3), (place, 2.5 + step))) for step in (-1e-5, 1e-5))
    slope = math.nan if run.start.has_steps else (above - below) / 2e-5
    assert frame["derivative"][0] == pytest.approx(slope, rel=1e-5, nan_ok=True)

    state.change({"moved": f"3,{place},2.5"})
    new = state.reach(6)
    _, start = ask(state, "frame", epoch=0)
    for name in ("weights", "biases", "outputs", "errors", "meanErrors"):
        np.testing.assert_array_equal(start[name], frame[name])
    np.testing.assert_array_equal(start["scores"][0, :4], frame["scores"][0, :4])
    np.testing.assert_equal((run.scores, run.network_at(3).parameters), before)

    state.change({"moved": f"3,{place},2.5;2,{place},-1"})
    assert state.reach(6).start.parameters.tolist() == [*new.network_at(2).parameters[:-1], -1]
    np.testing.assert_array_equal(opened(state.link()).reach(6).scores, state.reach(6).scores)


@pytest.mark.parametrize("link", LINKS[:2], ids=["momentum", "adam"])
def test_a_weight_that_is_left_where_it_was_goes_on_as_the_run_did(link):
    state = opened(link)
    run = state.reach(6)
    first, second = (f"2,0,{run.network_at(epoch).parameters[0]}" for epoch in (2, 4))
    state.change({"moved": f"{first};{second}"})
    np.testing.assert_array_equal(state.reach(2).cost, run.cost[4:])


def test_a_curve_comes_in_pieces_when_time_is_short():
    state = opened({})
    state.reach(6)
    whole = ask(state, "curve", place=2, reach=5, done=0)[1]["costs"]
    assert ask(state, "curve", 0, place=2, reach=5, done=7)[1]["costs"].tolist() == [whole[7]]


def test_moves_last_as_long_as_their_run_does():
    state = opened({"moved": "3,0,2"})
    for changes in ({"epochs": "2"}, {"hidden": "4, 2"}, {"rate": "fast"}, {"rate": "1.20"}):
        state.change(changes)
        assert state.link()["moved"] == "3,0,2"
    state.change({"rate": "0.5"})
    assert "moved" not in state.link()


def test_compared_runs_start_from_the_moved_weights_unless_they_cannot():
    state = opened({"moved": "3,0,2"})
    run = state.reach(6)

    def forked(epoch, **changes):
        return state.service.train(state.service.open(Fork(state.experiment, epoch, changes)), 6 - epoch, math.inf)

    for epoch in (0, 2):
        np.testing.assert_array_equal(forked(epoch).cost, run.cost[epoch:])
    np.testing.assert_array_equal(forked(0, rate="0.1").start.parameters, run.start.parameters)
    np.testing.assert_array_equal(forked(0, hidden="3").cost, opened({"hidden": "3"}).reach(6).cost)


def test_a_moved_run_is_saved_and_can_be_moved_again():
    run = opened({"moved": "3,0,2", "momentum": "0.5"}).reach(6)
    storage.write(run, file := io.BytesIO())
    upload, service = UploadedRun(storage.read(file, "run")), Service()
    again = Experiment(upload.settings | {"upload_key": upload.key, "moved": f"4,0,{run.network_at(4).parameters[0]}"})
    np.testing.assert_array_equal(service.train(service.open(again), 2, math.inf).cost, run.cost[4:])


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ({"moved": "3,1"}, "an index and a value"),
        ({"moved": "3,-1,1"}, "whole numbers from 0"),
        ({"moved": "3,25,1"}, "from 0 to 24"),
        ({"moved": "3,4,1", "method": "rbf", "centers": "3"}, "from 9 to 12"),
        ({"moved": "5,0,1", "stop_error": "0.9"}, "no such epoch"),
        ({"moved": "1e12,0,1"}, "1,000,000"),
        ({"moved": ";".join(["1,0,1"] * 21)}, "20 times"),
    ],
)
def test_moves_that_do_not_fit_are_refused_with_the_cause(link, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        Service().open(Experiment(SMALL | link))
