import pytest

import bpviz
from benchmarks.advice import advice_for, plain_cost, settings_of
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.presets import PRESETS
from bpviz.explain.health import advice
from bpviz.explain.health.findings import findings
from bpviz.explain.health.measurements import Measurements
from bpviz.service.display import Display
from bpviz.service.findings import findings_packet

NOISY = "dataset=moons samples=200 noise=0.2 test_share=0.6 hidden=10 method=lbfgs"

# Each finding, and runs that raise it.
CASES = [
    ("diverged", "dataset=sine rate=2"),
    ("diverged", "dataset=sine rate=50"),
    ("diverged", "l2=1000 epochs=60"),
    ("overflowed", "dataset=iris scale=off activation=linear output=linear rate=0.1"),
    ("oscillating", "dataset=spiral rate=2"),
    ("saturated", "dataset=blobs init=epsilon epsilon=60"),
    ("saturated", "rate=300"),
    ("vanishing", "hidden=6,6,6,6,6 rate=0.2 epochs=100"),
    ("dead", "activation=relu hidden=6 loss=cross_entropy rate=10 epochs=100"),
    ("dead", "dataset=xor activation=relu hidden=2 init=scaled seed=3"),
    ("identical", "init=zeros hidden=4"),
    ("plateau", "dataset=xor init=scaled rate=0.2 epochs=400"),
    ("plateau", "dataset=xor hidden=0"),
    ("plateau", "hidden=1"),
    ("plateau", "activation=linear rate=0.2"),
    ("penalised", "l2=1"),
    ("penalised", "dataset=xor l2=0.01"),
    ("overflowed", "dataset=sine rate=1e9"),
    ("too_hot", "method=annealing temperature=1"),
    ("unsettled", "dataset=xor method=perceptron"),
    ("too_wide", "method=rbf width=10"),
    ("too_narrow", "method=rbf width=0.02"),
    ("stopped_at_share", "dataset=iris method=lbfgs stop_error=0.9"),
    ("plateau", "dataset=xor hidden=2 update=epoch rate=5 seed=3 epochs=3000"),
    ("plateau", "dataset=spiral method=rbf centers=6 epochs=400"),
    ("rising", "dataset=xor mistake=sign_flipped rate=0.009"),
    ("saturated", "dataset=xor mistake=sign_flipped"),
    ("unfinished", "dataset=xor epochs=100"),
    ("overfitting", f"{NOISY} loss=cross_entropy"),
    ("overfitting", "dataset=moons samples=200 noise=0.25 test_share=0.7 hidden=20 method=lbfgs epochs=300"),
    ("unscaled", "dataset=typed x=25,30000;47,82000;35,41000;52,110000 y=0;1;0;1"),
    ("stopped_early", "dataset=xor init=scaled update=epoch stop_change=0.001 epochs=3000"),
]


def run_of(values):
    experiment = Experiment(values)
    return bpviz.train(experiment.data(), experiment.config)


@pytest.mark.parametrize(("name", "link"), CASES)
def test_a_finding_is_raised_and_the_advice_helps(name, link):
    values = settings_of(link)
    run = run_of(values)
    (finding,) = [finding for finding in findings(run) if finding.name == name]
    assert 0 <= finding.epoch <= run.epochs
    assert all(one["evidence"] for one in findings_packet(run, Display("zh")).header["findings"])
    mended = run_of(values | advice_for(values)[0]["offer"]["settings"])
    if name == "overfitting":
        assert mended.held_cost[-1] < 0.8 * run.held_cost[-1]
    else:
        assert plain_cost(mended, run.config.loss) < 0.5 * plain_cost(run, run.config.loss)


@pytest.mark.parametrize("link", ["temperature=1", "temperature=100", "init=epsilon epsilon=60 epochs=20"])
def test_a_method_without_a_gradient_is_never_told_that_no_error_gets_through(link):
    names = {finding.name for finding in findings(run_of(settings_of(f"method=annealing {link}")))}
    assert names
    assert names <= {"too_hot", "plateau", "unfinished"}


def test_a_change_that_is_worse_on_the_held_out_rows_is_not_offered(monkeypatch):
    monkeypatch.setattr(advice, "MOST_TRIALS", 1)
    raw, scaled = run_of({"dataset": "iris", "scale": "off"}), run_of({"dataset": "iris"})
    assert scaled.cost[-1] < advice.HELPS * raw.cost[-1]
    assert scaled.held_cost[-1] > raw.held_cost[-1]
    assert advice_for({"dataset": "iris", "scale": "off"})[0]["offer"] is None


def test_a_run_that_was_stopped_is_judged_where_its_viewer_stopped_it():
    whole = run_of({})
    assert findings(whole) == []
    assert [(one.name, one.epoch) for one in findings(bpviz.Run(whole.recording, 300, 2))] == [("halted", 2)]


@pytest.mark.parametrize("dataset", PRESETS)
@pytest.mark.slow
def test_healthy_defaults_raise_nothing_from_ten_seeds(dataset):
    assert [findings(run_of({"dataset": dataset, "seed": str(seed)})) for seed in range(10)] == [[]] * 10


def test_a_plateau_that_is_only_noise_raises_nothing():
    run = run_of({"dataset": "circle", "noise": "0.35", "samples": "1000", "epochs": "100"})
    assert Measurements(run).left > 0.45
    assert findings(run) == []


@pytest.mark.parametrize("dataset", ["xor", "circle", "iris"])
@pytest.mark.parametrize("rate", ["0.00001", "0.0003", "0.003", "0.03"])
def test_a_steadily_rising_cost_is_never_a_plateau(dataset, rate):
    run = run_of({"dataset": dataset, "mistake": "sign_flipped", "update": "epoch", "rate": rate, "epochs": "100"})
    assert (run.cost[1:] > run.cost[:-1]).all()
    assert [finding.name for finding in findings(run)] == ["rising"]


@pytest.mark.parametrize(
    ("y", "output", "words"),
    [([0, 1, 2], "sigmoid", "from 0 to 2"), ([-1, 1, 1], "sigmoid", "from -1"), ([[1, 1]] * 3, "softmax", "up to 2")],
)
def test_targets_that_the_output_cannot_reach_are_a_finding(y, output, words):
    data = bpviz.Dataset([[0], [1], [2]], y)
    run = bpviz.train(data, bpviz.Config(output=output, epochs=300, method=bpviz.Descent(0.1)))
    (finding,) = bpviz.findings(run)
    assert "cannot reach the targets" in str(finding)
    assert words in str(finding)
    mended = bpviz.train(
        data, bpviz.Config(output="sigmoid" if output == "softmax" else "linear", epochs=300, method=bpviz.Descent(0.1))
    )
    assert mended.cost[-1] < run.cost[-1] / 2
