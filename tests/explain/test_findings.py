import pytest

import bpviz
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.presets import PRESETS
from bpviz.explain.health.findings import findings
from bpviz.explain.health.measurements import Measurements
from bpviz.service.display import Display
from bpviz.service.findings import findings_packet

NOISY = "dataset=moons samples=200 noise=0.2 test_share=0.6 hidden=10 method=lbfgs"

# Each finding, each change that it can offer, and a run that raises it.
CASES = [
    ("diverged", "rate", "dataset=sine rate=2"),
    ("diverged", "rate", "dataset=sine rate=50"),
    ("diverged", "l2", "l2=1000 epochs=60"),
    ("diverged", "scale", "dataset=iris scale=off activation=linear output=linear rate=0.1"),
    ("oscillating", "rate", "dataset=spiral rate=2"),
    ("saturated", "init", "dataset=blobs init=epsilon epsilon=60"),
    ("saturated", "rate", "rate=300"),
    ("vanishing", "activation", "hidden=6,6,6,6,6 rate=0.2 epochs=100"),
    ("dead", "rate", "activation=relu hidden=6 loss=cross_entropy rate=10 epochs=100"),
    ("dead", "activation", "dataset=xor activation=relu hidden=2 init=scaled seed=3"),
    ("identical", "init", "init=zeros hidden=4"),
    ("plateau", "rate", "dataset=xor init=scaled rate=0.2 epochs=400"),
    ("plateau", "hidden", "dataset=xor hidden=0"),
    ("plateau", "hidden", "hidden=1"),
    ("plateau", "activation", "activation=linear rate=0.2"),
    ("plateau", "l2", "l2=1"),
    ("plateau", "seed", "dataset=xor hidden=2 update=epoch rate=5 seed=3 epochs=3000"),
    ("plateau", "centers", "dataset=spiral method=rbf centers=6 epochs=400"),
    ("rising", "mistake", "dataset=xor mistake=sign_flipped rate=0.009"),
    ("saturated", "mistake", "dataset=xor mistake=sign_flipped"),
    ("unfinished", "epochs", "dataset=xor epochs=100"),
    ("overfitting", "l2", f"{NOISY} loss=cross_entropy"),
    ("overfitting", "l2", "dataset=moons samples=200 noise=0.25 test_share=0.7 hidden=20 method=lbfgs epochs=300"),
    ("unscaled", "scale", "dataset=iris scale=off"),
    ("stopped_early", "stop_change", "dataset=xor init=scaled update=epoch stop_change=0.001 epochs=3000"),
]


def run_of(values):
    experiment = Experiment(values)
    return bpviz.train(experiment.data(), experiment.config)


@pytest.mark.parametrize(("name", "setting", "link"), CASES)
def test_a_finding_is_raised_and_its_change_helps(name, setting, link):
    values = dict(pair.split("=") for pair in link.split())
    run = run_of(values)
    (finding,) = [finding for finding in findings(run) if finding.name == name]
    assert finding.change[0] == setting
    assert 0 <= finding.epoch <= run.epochs
    assert all(one["evidence"] and one["offer"] for one in findings_packet(run, Display()).header["findings"])
    mended = run_of(values | dict([finding.change]))
    before, after = (one.held_cost if name == "overfitting" else one.cost for one in (run, mended))
    late = slice(len(before) // 2 if name == "oscillating" else -1, None)  # an oscillating cost ends by chance
    assert after[late].mean() < 0.8 * before[late].mean() or (name == "diverged" and mended.stop_reason != "diverged")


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
    mended = bpviz.train(data, bpviz.Config(output=finding.change[1], epochs=300, method=bpviz.Descent(0.1)))
    assert mended.cost[-1] < run.cost[-1] / 2
