"""A change, and the change back."""

import itertools

import pytest

from bpviz.experiments.presets import METHOD_PRESETS
from bpviz.hosts.streamlit.kept_state import KeptState

HOMEWORK = {"dataset": "typed", "x": "1,0", "y": "1", "init": "typed", "w": "0.1,0.2;0.3,0.4|0.5;0.6"}


def opened(link):
    state = KeptState()
    state.open(link)
    return state


@pytest.mark.parametrize("methods", list(itertools.permutations(list(METHOD_PRESETS)[1:], 2)), ids="-".join)
def test_a_tour_of_other_methods_leaves_the_settings_as_they_were(methods):
    state = opened({"dataset": "xor", "hidden": "5,3", "rate": "0.33", "epochs": "77", "loss": "cross_entropy"})
    before = state.experiment.texts
    for method in (*methods, "descent"):
        state.change({"method": method})
        assert (state.experiment.texts["method"], state.problems) == (method, [])
    assert state.experiment.texts == before


def test_a_method_keeps_what_was_set_for_it():
    state = opened({"dataset": "and"})
    for changes in ({"method": "perceptron"}, {"rate": "0.7"}, {"method": "descent"}, {"method": "perceptron"}):
        state.change(changes)
    assert state.experiment.texts["rate"] == "0.7"


@pytest.mark.parametrize(
    "tour",
    [
        [{"hidden": "3"}, {"hidden": "x"}, {"hidden": " 2 "}],
        [{"dataset": "iris"}, {"rate": "5"}, {"dataset": "typed"}],
        [{"init": "zeros"}, {"init": "typed"}],
        [{"method": "rbf"}, {"method": "descent"}],
        [{"method": "perceptron"}, {"method": "descent"}],
    ],
)
def test_typed_numbers_come_back(tour):
    state = opened(HOMEWORK | {"rate": "0.25"})
    before = state.experiment.texts
    for changes in tour:
        state.change(changes)
    assert state.experiment.texts == before


def test_refused_points_block_no_other_change():
    state = opened({"dataset": "points"})
    state.change({"points": ";".join(["0,0,1"] * 201)})
    assert state.problems
    state.change({"rate": "0.5"})
    assert (state.experiment.texts["rate"], state.problems) == ("0.5", [])


def test_a_comparison_outlasts_a_look_at_other_data():
    state = opened(HOMEWORK | {"vs": "same|rate:3"})
    for dataset in ("xor", "typed"):
        state.change({"dataset": dataset})
    assert state.link()["vs"] == "same|rate:3"
