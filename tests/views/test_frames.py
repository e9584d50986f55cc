from time import perf_counter

import numpy as np
import pytest

import bpviz
from bpviz.equations.display import Display
from bpviz.experiments.experiment import Experiment
from bpviz.runs.run import Run
from bpviz.runs.trainer import Trainer
from bpviz.service.service import Service
from bpviz.views.common.frames import FRAME_BYTES, MAX_FRAMES, Animation
from bpviz.views.common.results import GRID
from bpviz.views.train import train_scene
from tests.packets import unpack


def untrained(**settings):
    experiment = Experiment(settings)
    return Animation(Service().run_of(experiment), Display())


def trained(**settings):
    experiment = Experiment(settings)
    return Animation(bpviz.train(experiment.data(), experiment.config), Display())


def stream(animation, seconds=0.01):
    """Every packet that a player would fetch."""
    packets, after, trainer = [], 0, Trainer(animation.run.recording)

    def train(epoch):
        trainer.advance(epoch, deadline)
        return Run(trainer.recording, animation.run.config.epochs)

    while not (packets and packets[-1][0]["stopReason"] and after == packets[-1][0]["trained"]):
        deadline = perf_counter() + seconds
        data = animation.following(after, 0, deadline, train).to_bytes()
        packets.append((*unpack(data), len(data)))
        after = max([after, *packets[-1][0]["epochs"]])
    return packets


def test_a_frame_holds_the_numbers_of_the_update_that_follows_it():
    animation = trained(dataset="iris", hidden="3", update="epoch", epochs="9")
    _, frame = unpack(animation.frames([7], 11).to_bytes())
    step = animation.run.step_at(8, 0)
    np.testing.assert_array_equal(frame["weights"][0], np.concatenate(step.before.weights, axis=None))
    np.testing.assert_allclose(frame["outputs"][0, 4:], np.hstack(step.outputs)[11], rtol=1e-12)
    np.testing.assert_allclose(frame["errors"][0, 4:], np.hstack(step.errors)[11], rtol=1e-10)
    np.testing.assert_allclose(frame["meanErrors"][0, 4:], np.abs(np.hstack(step.errors)).mean(axis=0))
    change = np.concatenate(animation.run.network_at(6).weights, axis=None)
    np.testing.assert_array_equal(frame["weightChanges"][0], frame["weights"][0] - change)


def test_the_confusion_matrix_agrees_with_the_accuracy():
    animation = trained(dataset="iris", epochs="5")
    counts = unpack(animation.frames([5], 0).to_bytes())[1]["counts"].reshape(2, 3, 3)
    assert counts.sum(axis=2).tolist() == [[40] * 3, [10] * 3]
    assert [np.trace(counts[0]) / 120, np.trace(counts[1]) / 30] == [
        animation.run.accuracy[5],
        animation.run.held_accuracy[5],
    ]


def test_the_surface_has_large_x2_at_the_top_and_large_x1_on_the_right():
    only_top_left = bpviz.Network([[[-9], [9]]], [[-5]])
    run = bpviz.train(bpviz.load_dataset("xor"), bpviz.Config(epochs=0), start=only_top_left)
    winner = unpack(Animation(run, Display()).frames([0], 0).to_bytes())[1]["winner"].reshape(GRID, GRID)
    assert [winner[0, 0], winner[0, -1], winner[-1, 0], winner[-1, -1]] == [1, 0, 0, 0]


def test_a_fitted_curve_is_in_the_targets_own_units():
    animation = trained(dataset="sine", noise="0")
    _, arrays = unpack(train_scene(animation.run, {"epoch": "300", "row": "0"}, Display()).to_bytes())
    x = np.linspace(*arrays["bounds"], arrays["predicted"].shape[1])
    assert np.abs(arrays["predicted"][1] - np.sin(np.pi * x))[np.abs(x) < 0.8].max() < 0.2


def test_many_inputs_and_a_quantity_give_predicted_against_actual():
    x = np.random.RandomState(0).normal(size=(20, 3))
    run = bpviz.train(bpviz.Dataset(x, x[:, :1] * 5), bpviz.Config(output="linear", epochs=0))
    header, arrays = unpack(train_scene(run, {"epoch": "0", "row": "0"}, Display()).to_bytes())
    assert header["result"]["kind"] == "scatter"
    np.testing.assert_allclose(arrays["predicted"][0], run.network_at(0).predict(x)[:, 0])


@pytest.mark.parametrize("seconds", [1e-4, 0.02])
def test_streamed_frames_have_no_gaps_and_end_on_the_last_epoch(seconds):
    animation = untrained(dataset="xor", epochs="1501")
    epochs = [epoch for header, _, _ in stream(animation, seconds) for epoch in header["epochs"]]
    assert epochs == [*range(animation.stride, 1501, animation.stride), 1501]
    assert len(epochs) <= MAX_FRAMES


def test_a_wide_deep_network_is_folded_and_stays_within_the_frame_budget():
    animation = untrained(dataset="xor", hidden=",".join(["12"] * 10), update="epoch", epochs="255")
    assert animation.drawing.shown == [2, *[10] * 10, 1]
    assert sum(size for _, _, size in stream(animation, 1)) < FRAME_BYTES


def test_a_diverged_run_streams_to_its_last_finite_epoch():
    animation = untrained(dataset="sine", activation="linear", rate="3", update="epoch", epochs="100000")
    header, arrays, _ = stream(animation)[-1]
    assert header["stopReason"] == "diverged"
    assert header["epochs"][-1] == animation.run.epochs
    assert np.isfinite(arrays["weights"]).all()


def test_the_digits_frames_stay_under_ten_megabytes_however_long_the_run():
    animation = untrained(dataset="digits", epochs="700")
    size = len(animation.frames([0], 0).to_bytes())
    assert size * (700 // animation.stride + 2) < 10_000_000


def test_the_parts_add_up_to_the_fitted_curve():
    _, frame = unpack(trained(dataset="sine", epochs="40").frames([40], 0).to_bytes())
    total = frame["partBase"][0] + frame["partScale"][0] * frame["parts"][0].reshape(6, -1).sum(axis=0)
    assert total == pytest.approx(frame["predicted"][0][::2], abs=3 * frame["partScale"][0, 0])


def test_a_wide_layer_s_frame_has_every_unit_and_the_largest_weight_of_each_block():
    animation = trained(dataset="xor", hidden="128,3", update="epoch", epochs="2")
    _, frame = unpack(animation.frames([1], 2).to_bytes())
    step = animation.run.step_at(2)
    row = list(step.rows).index(2)
    assert frame["stripOutputs"][0] == pytest.approx(step.outputs[0][row])
    assert frame["stripErrors"][0] == pytest.approx(step.errors[0][row])
    pairs = step.before.weights[1].reshape(64, 2, 3)
    expected = np.take_along_axis(pairs, np.abs(pairs).argmax(axis=1, keepdims=True), 1).ravel()
    levels = frame["weightMaps"][0][2 * 64 :].astype(float)
    sizes = frame["weightMapScales"][0, 1] * 10 ** (4 * (np.abs(levels) / 127 - 1))
    assert np.sign(levels) * sizes == pytest.approx(expected, rel=0.04)
