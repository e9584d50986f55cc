import numpy as np
import pytest

import bpviz
from bpviz.data.builtin import DATASETS
from bpviz.engine.mistakes import PLANTABLE
from bpviz.equations.calculations import calculations, describe
from bpviz.equations.working import Working
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.forks import Fork, read_changes, ready_comparisons, write_changes
from bpviz.experiments.uploaded_run import UploadedRun
from bpviz.runs.run import Run
from bpviz.runs.trainer import Trainer

PARENT = Experiment({"dataset": "iris", "epochs": "20", "loss": "cross_entropy", "l2": "0.1"})
RUN = bpviz.train(PARENT.data(), PARENT.config)


def forked(epoch, **changes):
    training = Trainer(Fork(PARENT, epoch, changes).recording_from(RUN))
    training.advance(10)
    return Run(training.recording, 10)


def test_an_unchanged_fork_goes_on_exactly_as_its_parent_did():
    assert list(forked(7).cost) == list(RUN.cost[7:18])


@pytest.mark.parametrize("changes", [{"rate": "1"}, {"method": "lbfgs"}, {"activation": "relu"}, {"loss": "squared"}])
def test_a_fork_starts_from_the_same_weights_and_then_differs(changes):
    run = forked(7, **changes)
    assert np.array_equal(run.network_at(0).unroll(), RUN.network_at(7).unroll())
    assert not np.allclose(run.network_at(10).unroll(), RUN.network_at(17).unroll())


@pytest.mark.parametrize("mistake", PLANTABLE)
def test_a_planted_mistake_changes_the_run_and_step_points_it_out(mistake):
    run = forked(0, mistake=mistake)
    assert not np.array_equal(run.network_at(1).unroll(), RUN.network_at(1).unroll())
    work = Working(run, run.step_at(1), 9)
    assert any(
        "mistaken" in one
        for calculation in calculations(work, list(map(range, work.layers)))
        for one in describe(work, calculation)["equations"]
    )


def test_a_mistake_that_would_change_nothing_is_refused():
    with pytest.raises(bpviz.InputError, match="needs an L2 penalty"):
        Experiment({"mistake": "regularization_missing"}).recording()


def test_changes_survive_a_link_and_bad_ones_are_named():
    runs = [{}, {"rate": "1e-05"}, {"method": "descent", "update": "case"}]
    runs += [{"hidden": "4,2", "activation": "relu,tanh", "seed": "1"}, {"hidden": "", "scale": "off"}]
    assert read_changes(write_changes(runs)) == runs
    for text, cause in [("noise:0", "“noise”"), ("rate:x", "learning rate"), ("same|" * 8 + "same", "At most 4")]:
        with pytest.raises(bpviz.InputError, match=cause):
            read_changes(text)


@pytest.mark.parametrize(("dataset", "updates"), [("xor", [4, 2, 1]), ("circle", [200, 20, 1])])
def test_the_ready_update_modes_all_differ(dataset, updates):
    parent = Experiment({"dataset": dataset, "epochs": "1"})
    forks = [Fork(parent, 0, changes) for changes in ready_comparisons(parent, len(parent.data().x))["updates"]]
    assert [bpviz.train(fork.data(), fork.config).updates_per_epoch for fork in forks] == updates


@pytest.mark.slow
@pytest.mark.parametrize("dataset", DATASETS)
def test_each_of_the_ready_optimisers_learns_from_the_same_start(dataset):
    parent = Experiment({"dataset": dataset} | ({"epochs": "5"} if dataset == "digits" else {}))
    forks = [Fork(parent, 0, changes) for changes in ready_comparisons(parent, 100)["optimisers"]]
    runs = [bpviz.train(fork.data(), fork.config) for fork in forks]
    assert [run.config.method.state_names for run in runs] == [(), ("v",), ("m", "v", "t")]
    for run in runs:
        assert run.cost[0] == runs[0].cost[0]
        assert run.cost[-1] < min(0.15 * run.cost[0], 1.2 * runs[0].cost[-1])


def test_a_saved_runs_weights_are_kept_by_another_optimiser_and_replaced_for_other_layers():
    upload = UploadedRun(RUN)
    parent = Experiment(upload.settings)
    adam, wider = (Fork(parent, 0, changes).recording() for changes in read_changes("method:adam|hidden:7"))
    assert (adam.method.rate, list(adam.start.parameters)) == (0.01, list(RUN.start.parameters))
    assert wider.start.layers == (4, 7, 3)
