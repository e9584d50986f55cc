"""Momentum and Adam: their numbers, and their state through replay, files and forks."""

import json

import numpy as np
import pytest

import bpviz
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.forks import Fork
from bpviz.experiments.uploaded_run import UploadedRun
from bpviz.runs.trainer import Trainer
from tests.harness import ROOT
from tests.training import begin

PYTORCH = json.loads((ROOT / "tests/pytorch/trained.json").read_text())["cases"]
LINKS = [
    {"momentum": "0.9", "rate": "0.1"},
    {"method": "adam"},
    {"method": "adam", "update": "epoch", "dropout": "0.3", "activation": "leaky_relu,tanh", "init": "he"},
    {"dropout": "0.5", "l1": "0.1", "init": "xavier", "biases": "frozen"},
    {"method": "rbf", "centers": "12,6", "momentum": "0.5"},
    {"mistake": "derivative_missing", "momentum": "0.5", "dropout": "0.2", "rate": "0.01"},
]


@pytest.mark.parametrize("case", PYTORCH, ids=range(len(PYTORCH)))
def test_twenty_epochs_equal_pytorchs(case):
    method = (bpviz.Descent if "momentum" in case["method"] else bpviz.Adam)(**case["method"])
    config = bpviz.Config(loss=case["loss"], l2=case["l2"], l1=case["l1"], epochs=20, shuffle=False, method=method)
    start = bpviz.Network(**case["before"], activation=case["activation"], output=case["output"])
    ours = bpviz.train(bpviz.Dataset(case["x"], case["y"]), config, start).network_at(20).unroll()
    assert np.abs(ours - bpviz.Network(**case["after"]).unroll()).max() < 1e-12
    assert np.abs(ours - start.unroll()).max() > 0.1


@pytest.mark.parametrize("link", LINKS, ids=range(len(LINKS)))
def test_a_run_that_is_replayed_saved_or_forked_equals_one_that_never_stopped(link, tmp_path):
    experiment = Experiment(link | {"samples": "40", "epochs": "40"})
    assert Experiment(experiment.link()).config == experiment.config
    data, config = experiment.data(), experiment.config
    whole, trainer = bpviz.train(data, config), begin(data, config, budget=12_000)
    trainer.advance(27)
    part = bpviz.Run(trainer.recording, 27)
    assert part.recording.history.stride > 1
    for epoch in (26, 3, 14):
        assert (part.network_at(epoch).unroll() == whole.network_at(epoch).unroll()).all()
        assert (
            part.step_at(epoch, part.updates_per_epoch - 1).after.unroll() == whole.network_at(epoch).unroll()
        ).all()
    bpviz.save(part, tmp_path / "run.npz")
    upload = UploadedRun(bpviz.load(tmp_path / "run.npz"))
    reopened = Experiment(upload.settings)
    assert (reopened.config.method, reopened.config.dropout) == (config.method, config.dropout)
    for recording, epochs in ((reopened.recording(), 40), (Fork(experiment, 25, {}).recording_from(part), 15)):
        Trainer(recording).advance(epochs)
        assert (recording.replay(epochs).after.unroll() == whole.network_at(40).unroll()).all()
    exec(bpviz.prediction_script(whole, 40), script := {"__name__": "script"})
    assert np.allclose(script["outputs"](data.x_scaling.undo(data.x)), whole.network_at(40).predict(data.x))


@pytest.mark.parametrize("method", [bpviz.Adam(), bpviz.Descent(momentum=0.9)], ids=["adam", "momentum"])
def test_the_history_of_a_large_network_has_room_for_the_state(method):
    config = bpviz.Config(hidden=(440, 440), epochs=0, method=method)
    history = bpviz.train(bpviz.load_dataset("xor"), config).recording.history
    assert history.bytes_for(1_000_000) <= 64e6
    assert history.capacity >= 2


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: bpviz.Descent(momentum=1), "momentum must be at least 0 and below 1"),
        (lambda: bpviz.Adam(rate=0), "learning rate"),
        (lambda: bpviz.Config(dropout=1), "dropout rate"),
        (lambda: bpviz.Config(l1=-1), "L1"),
        (lambda: bpviz.Config(init="lecun"), "he, xavier"),
        (lambda: bpviz.Config(init="he", epsilon=0.1), "epsilon"),
        (lambda: bpviz.Config(activation=("relu", "gelu")), "gelu"),
        (lambda: bpviz.Config(hidden=(3, 3, 3), activation=("relu", "tanh")), "2 hidden activations for 3"),
        (lambda: bpviz.Config(dropout=0.5, hidden=()), "has none"),
        (lambda: bpviz.Config(dropout=0.5, method=bpviz.LBFGS()), "Dropout works with"),
        (lambda: bpviz.Config(dropout=0.5, method=bpviz.RadialBasis(2)), "Dropout works with"),
        (lambda: bpviz.Config(l1=1, hidden=(), method=bpviz.PerceptronRule()), "l1"),
        (lambda: bpviz.RadialBasis((4, 0)), "number of centres"),
        (lambda: bpviz.RadialBasis((4, 2.5)), "number of centres"),
        (lambda: bpviz.RadialBasis((2,) * 11), "10"),
    ],
    ids=range(15),
)
def test_what_means_nothing_is_refused_by_name(make, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        bpviz.train(bpviz.load_dataset("xor"), make())
