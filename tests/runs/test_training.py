"""Batches, scores, stop rules and divergence."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import bpviz
from bpviz import Config, Descent
from tests.driving import run_of
from tests.harness import ROOT
from tests.oracles import NaiveNetwork, generated
from tests.training import begin

AND, XOR = bpviz.load_dataset("and"), bpviz.load_dataset("xor")


def batches(run, epoch):
    return [run.step_at(epoch, update).rows.tolist() for update in range(run.updates_per_epoch)]


def largest_change(run, epoch):
    steps = [run.step_at(epoch, update) for update in range(run.updates_per_epoch)]
    return max(np.abs(step.after.unroll() - step.before.unroll()).max() for step in steps)


def test_without_shuffling_rows_come_in_order_with_a_short_last_batch():
    run = bpviz.train(generated(0)[1], Config(epochs=1, shuffle=False, method=Descent(batch_size=3)))
    assert batches(run, 1) == [[0, 1, 2], [3, 4, 5], [6]]


def test_shuffling_visits_every_row_once_in_a_new_order_each_epoch():
    run = bpviz.train(generated(0)[1], Config(epochs=2, method=Descent(batch_size=3)))
    first, second = (np.hstack(batches(run, epoch)).tolist() for epoch in (1, 2))
    assert sorted(first) == sorted(second) == list(range(7))
    assert first != second


def test_a_batch_larger_than_the_data_is_the_whole_set():
    large, whole = (bpviz.train(XOR, Config(epochs=5, method=Descent(batch_size=size))) for size in (1000, None))
    assert_array_equal(large.cost, whole.cost)


def test_the_seed_decides_the_run():
    first, again, other = (bpviz.train(XOR, Config(epochs=5, seed=seed)).cost.tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_a_start_overrides_the_shape_and_the_units():
    net, data = generated(2, "tanh", "linear", biases=False)
    config = bpviz.train(data, Config(hidden=(9,), epochs=1), net).config
    assert (config.hidden, config.activation, config.output, config.biases) == (
        net.layers[1:-1],
        "tanh",
        "linear",
        False,
    )


def test_scores_are_those_of_the_epochs_network_and_held_out_cost_has_no_penalty():
    data = bpviz.load_dataset("iris")
    run = bpviz.train(data, Config(epochs=2, l2=1))
    for epoch in range(3):
        net = run.network_at(epoch)
        naive = NaiveNetwork(net, "squared")
        assert run.cost[epoch] == pytest.approx(naive.cost(data.x, data.y, l2=1))
        assert run.held_cost[epoch] == pytest.approx(naive.cost(data.held_x, data.held_y))
        assert run.accuracy[epoch] == np.mean(net.predict(data.x).argmax(1) == data.y.argmax(1))
        assert run.held_accuracy[epoch] == np.mean(net.predict(data.held_x).argmax(1) == data.held_y.argmax(1))


def test_scores_that_do_not_apply_are_none():
    sine = bpviz.train(bpviz.load_dataset("sine"), Config(epochs=0))
    xor = bpviz.train(XOR, Config(epochs=0))
    assert [sine.accuracy, sine.held_accuracy, xor.held_cost, xor.held_accuracy] == [None] * 4


def test_only_a_linear_output_predicts_beyond_0_and_1():
    data = bpviz.Dataset([[0], [1], [2]], [[-3], [2], [7]])
    config = Config(hidden=(), epochs=300, method=Descent(0.1))
    line, squashed = (bpviz.train(data, replace(config, output=output)) for output in ("linear", "sigmoid"))
    assert line.network_at(300).predict([[3]]).item() == pytest.approx(12)
    assert squashed.cost[-1] > 1


def test_zero_weights_keep_hidden_units_alike_on_and():
    first = bpviz.train(AND, Config(epsilon=0, epochs=50)).network_at(50).weights[0]
    assert first.all()
    assert np.ptp(first, axis=1) == pytest.approx(0)


def test_zero_weights_never_move_on_xor_under_epoch_update():
    assert not bpviz.train(XOR, Config(epsilon=0, epochs=5, method=Descent(0.9, None))).network_at(5).unroll().any()


@pytest.mark.parametrize("epochs", [0, 300])
def test_only_the_epoch_limit_stops_a_run_by_default(epochs):
    run = bpviz.train(AND, Config(epochs=epochs))
    assert (run.stop_reason, run.epochs, len(run.cost)) == ("max_epochs", epochs, epochs + 1)


@pytest.mark.parametrize("share", [0, 0.1])
def test_a_run_stops_at_the_first_epoch_at_or_below_the_misclassified_share(share):
    data = bpviz.load_dataset("blobs", samples=30, test_share=0)
    run = bpviz.train(data, Config(stop_error=share, method=Descent(0.5, None)))
    wrong = np.round(30 * (1 - run.accuracy))
    assert run.stop_reason == "error_rate"
    assert wrong[-1] == 30 * share < wrong[:-1].min()


def test_weights_settle_when_the_largest_single_change_of_an_epoch_is_small():
    run = bpviz.train(AND, Config(hidden=(), stop_change=0.03))
    assert run.stop_reason == "weights_settled"
    assert largest_change(run, run.epochs) < 0.03 <= min(largest_change(run, epoch) for epoch in range(1, run.epochs))


def test_changes_that_cancel_within_an_epoch_have_not_settled():
    data = bpviz.Dataset([[1], [1]], [[0], [1]])
    run = bpviz.train(data, Config(hidden=(), epochs=100, shuffle=False, stop_change=0.01))
    assert np.abs(run.network_at(100).unroll() - run.network_at(99).unroll()).max() < 1e-6
    assert run.stop_reason == "max_epochs"


def test_a_moving_bias_has_not_settled():
    run = bpviz.train(bpviz.Dataset([[0]], [[1]]), Config(hidden=(), epochs=5, stop_change=1e-6))
    assert run.stop_reason == "max_epochs"


def test_weights_also_settle_on_a_plateau():
    run = bpviz.train(XOR, Config(stop_change=1e-3, epsilon=0.1, method=Descent(0.9, None)))
    assert run.stop_reason == "weights_settled"
    assert run.cost[-1] == pytest.approx(0.125, abs=1e-3)  # the cost of always answering 0.5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("activation", ["linear", "tanh"])
@pytest.mark.parametrize("method", [Descent(5, 10), Descent(5, None), Descent(1e12, 1)])
def test_divergence_keeps_every_finite_epoch_and_raises_no_warning(activation, method):
    data = bpviz.load_dataset("sine", samples=20)
    config = Config(activation=activation, output="linear", l2=0.1, stop_change=1e-9, epochs=2000, method=method)
    run = bpviz.train(data, config)
    assert run.stop_reason == "diverged"
    assert np.isfinite(run.cost).all()
    assert all(np.isfinite(run.network_at(epoch).unroll()).all() for epoch in range(run.epochs + 1))
    assert all(np.isfinite(run.step_at(epoch).after.unroll()).all() for epoch in range(1, run.epochs + 1))


def test_a_diverging_run_ends_at_its_very_last_finite_epoch():
    """Each epoch multiplies the weight by -10, and its square overflows past 1e154."""
    data, start = bpviz.Dataset([[1]], [[0]]), bpviz.Network([[[1]]], output="linear")
    runs = [bpviz.train(data, Config(epochs=epochs, method=Descent(11)), start) for epochs in (154, 155)]
    assert [(run.epochs, run.stop_reason) for run in runs] == [(154, "diverged"), (154, "diverged")]
    assert [run.recording.ended for run in runs] == [None, "diverged"]  # the first has exploded but not overflowed


def test_runs_that_share_a_training_each_end_at_their_own_limit():
    training = begin(AND, Config(stop_error=0))
    assert bpviz.Run(training.recording, 2).stop_reason is None
    training.advance(500)
    short, long = (bpviz.Run(training.recording, limit) for limit in (2, 500))
    assert (short.epochs, len(short.cost), short.stop_reason, long.stop_reason) == (2, 3, "max_epochs", "error_rate")


@pytest.mark.parametrize(("link", "cost", "last"), json.loads((ROOT / "tests/saved/seeded.json").read_text()), ids=str)
def test_a_seed_gives_the_run_that_it_gave_in_the_first_release(link, cost, last):
    run = run_of(**link, epochs=4)
    assert (run.cost[4], run.network_at(4).parameters[-1]) == pytest.approx((cost, last), rel=1e-10)
