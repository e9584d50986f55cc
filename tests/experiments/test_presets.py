"""Every data set's starting settings make a run that is good to watch, whatever the seed."""

import numpy as np
import pytest

import bpviz
from bpviz.data.builtin import DATASETS
from bpviz.experiments.experiment import Experiment
from bpviz.health.findings import findings

pytestmark = pytest.mark.slow

MIN_HELD_ACCURACY = {"iris": 26 / 30}  # see the remark on its preset


@pytest.fixture(scope="module", params=DATASETS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def runs(name):
    experiments = [Experiment({"dataset": name, "seed": str(seed)}) for seed in range(10)]
    return [bpviz.train(experiment.data(), experiment.config) for experiment in experiments]


def test_every_seed_learns(name, runs):
    for run in runs:
        assert run.stop_reason == "max_epochs"
        assert run.cost[-1] < 0.15 * run.cost[0]
        if run.accuracy is None:
            assert 2 * run.held_cost[-1] < 0.02 * run.data.held_y.var()  # it explains 98% of the variance
        else:
            assert run.accuracy[-1] >= 0.97
        if run.held_accuracy is not None:
            assert run.held_accuracy[-1] >= MIN_HELD_ACCURACY.get(name, 0.9)


def test_no_seed_raises_a_finding(runs):
    assert [findings(run) for run in runs] == [[]] * len(runs)


def test_no_epoch_makes_the_cost_jump(runs):
    assert max(np.diff(run.cost).max() / run.cost[0] for run in runs) < 0.03


def test_the_last_cost_is_near_the_lowest_on_held_out_rows_too(runs):
    for run in runs:
        for cost in (run.cost, run.held_cost):
            assert cost is None or cost[-1] < 1.35 * cost.min()


def test_learning_starts_early_and_is_not_over_at_once(runs):
    for run in runs:
        assert run.cost[60] < 0.95 * run.cost[3]  # the first epochs only bring the outputs to the targets' mean
        assert run.cost[-1] < 0.7 * run.cost[run.epochs // 4]
