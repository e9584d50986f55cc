import numpy as np
import pytest

import bpviz
from benchmarks.advice import advice_for, plain_cost, settings_of, trained
from bpviz.equations.display import Display
from bpviz.experiments.experiment import Experiment
from bpviz.health import advice
from bpviz.health.findings import findings
from bpviz.health.measurements import Measurements
from bpviz.views.common.scene import scene_of
from bpviz.views.train.findings import findings_packet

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
    ("exploding", "dataset=sine hidden=8,8,8,8,8,8,8,8 activation=relu init=epsilon epsilon=3 rate=0.02 epochs=100"),
    ("dead", "dataset=xor activation=relu hidden=2 init=scaled seed=3"),
    ("identical", "init=zeros hidden=4"),
    ("plateau", "dataset=xor init=scaled rate=0.2 epochs=400"),
    ("straight", "dataset=xor hidden=0"),
    ("straight", "dataset=moons hidden=0"),
    ("straight", "dataset=sine activation=linear rate=0.1"),
    ("plateau", "dataset=moons hidden=0 rate=0.0001"),
    ("plateau", "dataset=moons hidden=1"),
    ("plateau", "hidden=1"),
    ("straight", "activation=linear rate=0.2"),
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
    ("swinging", "dataset=sine momentum=0.99 update=epoch"),
    ("saturated", "method=adam rate=10"),
    ("oscillating", "activation=leaky_relu hidden=6 loss=cross_entropy rate=10 epochs=100 dropout=0.1"),
    ("cut_off", "dropout=0.5"),
    ("penalised_l1", "l1=1"),
    ("penalised_l1", "l1=100 epochs=200"),
    ("penalised", "method=adam l2=1000"),
    ("dead", "dataset=xor hidden=4,2 activation=tanh,relu init=scaled rate=30"),
    ("vanishing", "hidden=6,6,6,6,6 activation=sigmoid,sigmoid,sigmoid,sigmoid,tanh rate=0.2 epochs=100"),
    ("fading", "hidden=6,6,6,6 activation=leaky_relu init=epsilon epsilon=0.1 rate=0.1 epochs=100"),
    ("too_narrow", "method=rbf centers=12,6 width=0.1"),
]


def run_of(values):
    experiment = Experiment(values)
    return bpviz.train(experiment.data(), experiment.config)


@pytest.mark.parametrize(("name", "link"), CASES)
@pytest.mark.slow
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
    monkeypatch.setattr(advice, "MAX_TRIALS", 1)
    raw, scaled = run_of({"dataset": "iris", "scale": "off"}), run_of({"dataset": "iris"})
    assert scaled.cost[-1] < advice.HELPS * raw.cost[-1]
    assert scaled.held_cost[-1] > raw.held_cost[-1]
    assert advice_for({"dataset": "iris", "scale": "off"})[0]["offer"] is None


def test_a_run_that_was_stopped_is_judged_where_its_viewer_stopped_it():
    whole = run_of({})
    assert findings(whole) == []
    assert [(one.name, one.epoch) for one in findings(bpviz.Run(whole.recording, 300, 2))] == [("halted", 2)]


@pytest.mark.parametrize("dataset", ["xor", "circle", "moons", "blobs", "sine"])
@pytest.mark.parametrize(
    "link",
    [
        "momentum=0.9",
        "method=adam",
        "l1=0.001",
        "hidden=16 activation=tanh dropout=0.5",
        "method=adam hidden=16,16 activation=relu init=he dropout=0.2 rate=0.01",
        "method=adam hidden=8,8 activation=leaky_relu,tanh init=xavier",
    ],
)
@pytest.mark.slow
def test_healthy_runs_with_momentum_adam_dropout_and_l1_raise_nothing(dataset, link):
    assert findings(run_of(settings_of(f"dataset={dataset} {link}"))) == []


@pytest.mark.parametrize(
    ("name", "raised", "spared"),
    [
        ("dead", "init=zeros activation=relu", "activation=leaky_relu"),
        ("vanishing", "hidden=6,6,6,6,6 rate=0.00001", "method=adam"),
    ],
)
def test_a_cause_is_not_named_where_it_cannot_act(name, raised, spared):
    runs = [run_of(settings_of(f"{link} epochs=5")) for link in (raised, f"{raised} {spared}")]
    assert [name in {finding.name for finding in findings(run)} for run in runs] == [True, False]


def test_dead_units_in_a_network_that_learned_are_no_finding():
    run = trained(settings_of("dataset=and activation=relu init=typed w=1,-1;1,-1|1;1 theta=0,-1|0"))
    assert run.layers_at(run.epochs)["dead_share"][1] == 0.5
    assert findings(run) == []


def test_the_width_of_a_later_rbf_layer_is_judged_too():
    (finding,) = findings(run_of(settings_of("method=rbf centers=2,4 width=1.2 epochs=5")))
    assert (finding.name, finding.units) == ("too_wide", [(2, unit) for unit in range(4)])


def test_the_share_of_rows_that_dropout_cuts_off_is_that_of_the_masks():
    run = run_of(settings_of("dropout=0.5 update=epoch samples=1000 epochs=1"))
    cut = np.any([~mask.any(axis=1) for mask in run.step_at(1).masks], axis=0)
    assert findings(run)[0].evidence["share"] == pytest.approx(cut.mean(), abs=0.04)


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("rate=1 l2=500", "The L2 penalty pushes the weights past zero"),
        ("rate=1 l2=500 momentum=0.5", "from 1. A momentum of 0.5 makes steps up to 2 times as large."),
        ("rate=1 l2=700 momentum=0.5", "The L2 penalty pushes the weights past zero"),
        ("rate=1 l2=500 method=adam", "diverged. Lower the learning rate from 1."),
        ("dropout=0.9", "remaining units by 10."),
        ("dataset=iris scale=off rate=1", "or scale the inputs"),
        ("dataset=iris scale=off rate=1 method=rbf", "diverged. Lower the learning rate from 1."),
    ],
)
def test_the_hint_after_divergence_fits_the_method(link, words):
    run = run_of(settings_of(f"{link} epochs=30"))
    assert words in scene_of("train", run, Display("en")).header["stops"]["diverged"]
    assert (run.stop_reason == "diverged") == ("penalty" in words)


def test_a_plateau_that_is_only_noise_raises_nothing():
    run = run_of({"dataset": "circle", "noise": "0.35", "samples": "1000", "epochs": "100"})
    assert Measurements(run).cost_share > 0.45
    assert findings(run) == []


@pytest.mark.parametrize("link", ["dataset=and", "dataset=blobs", "dataset=blobs noise=0.3", "dataset=iris"])
def test_a_network_with_no_hidden_layer_raises_nothing_where_straight_borders_do(link):
    assert findings(run_of(settings_of(f"{link} hidden=0"))) == []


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


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_wrong_loops_findings_are_listed_once_beside_its_report(lang):
    random = np.random.default_rng(0)
    x, y, weights = 300 * random.normal(size=(20, 2)), random.integers(2, size=(20, 1)), random.normal(size=(2, 1))
    recorder = bpviz.Recorder(x, y)
    for _ in range(20):
        recorder.log([weights / 300, np.zeros(1)])
        output = 1 / (1 + np.exp(-x @ weights / 300))
        weights = weights + 1e-3 * x.T @ ((output - y) * output * (1 - output))
    report, *others = findings_packet(recorder.run, Display(lang)).header["findings"]
    assert others
    assert not any(one["evidence"] in str(report["report"]) for one in others)
