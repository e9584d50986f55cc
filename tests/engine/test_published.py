"""The numbers that the textbooks and tutorials print."""

import numpy as np
import pytest

import bpviz
from tests.examples import load_example, printed

TRASK = bpviz.Descent(rate=1, batch_size=None, reduce="sum")


def first_step(net, data, rate, **settings):
    return bpviz.train(data, bpviz.Config(epochs=1, method=bpviz.Descent(rate), **settings), net).step_at(1, 0)


def test_han_and_kambers_example_gives_every_number_of_their_tables():
    net, data, published = load_example("han_kamber_9_1")
    step = first_step(net, data, 0.9)
    found = {}
    for unit, (layer, j) in {4: (0, 0), 5: (0, 1), 6: (1, 0)}.items():
        found[f"I{unit}"] = step.net_inputs[layer][0, j]
        found[f"O{unit}"] = step.outputs[layer][0, j]
        found[f"Err{unit}"] = step.errors[layer][0, j]
        found[f"theta{unit}"] = step.after.biases[layer][j]
        for i, source in enumerate((4, 5) if layer else (1, 2, 3)):
            found[f"w{source}{unit}"] = step.after.weights[layer][i, j]
    exact = published | {"Err6": "0.131169"}  # the book rounds as it goes, and prints 0.1311
    assert found == {name: printed(text) for name, text in exact.items()}


def test_err_is_minus_ngs_delta_only_under_cross_entropy():
    net, data, _ = load_example("han_kamber_9_1")
    assert first_step(net, data, 0.9, loss="cross_entropy").errors[-1].item() == printed("0.5261")
    assert first_step(net, data, 0.9, loss="squared").errors[-1].item() == printed("0.1312")


def test_mazurs_first_step_matches_with_frozen_biases():
    net, data, published = load_example("mazur")
    step = first_step(net, data, 0.5, train_biases=False)
    cost, gradient = bpviz.cost_and_gradient(net, data)
    gradients = net.roll(gradient).weights
    found = {"net_h1": step.net_inputs[0][0, 0], "net_o1": step.net_inputs[1][0, 0], "E_total": cost}
    found |= {"dE_dw1": gradients[0][0, 0], "dE_dw5": gradients[1][0, 0]}
    for j in (0, 1):
        found[f"out_h{j + 1}"], found[f"out_o{j + 1}"] = step.outputs[0][0, j], step.outputs[1][0, j]
        found[f"E_o{j + 1}"] = (data.y[0, j] - step.outputs[1][0, j]) ** 2 / 2
    weights = np.concatenate([layer.T for layer in step.after.weights], axis=None)
    found |= {f"w{number}": weight for number, weight in enumerate(weights, 1)}
    assert found == {name: printed(text, units=1) for name, text in published.items() if "after" not in name}
    np.testing.assert_array_equal(step.after.biases, net.biases)


def test_mazurs_network_ends_where_his_does():
    net, data, published = load_example("mazur")
    run = bpviz.train(data, bpviz.Config(epochs=10_000, train_biases=False, method=bpviz.Descent(0.5)), net)
    outputs = [float(published[f"out_o{unit}_after_10000"]) for unit in (1, 2)]
    assert run.cost[1] == pytest.approx(float(published["E_after_1"]), abs=2e-7)
    assert run.cost[9999] == printed(published["E_after_10000"])  # he prints the cost before the last update
    assert run.network_at(10_000).predict(data.x)[0] == pytest.approx(outputs, abs=2e-6)


def test_trasks_two_layer_network_prints_his_outputs():
    net, data, published = load_example("trask_2layer")
    last = bpviz.train(data, bpviz.Config(epochs=10_000, method=TRASK), net).step_at(10_000)
    assert last.outputs[-1].ravel().tolist() == [printed(text) for text in published["output"]]
    assert last.after.biases is None


@pytest.mark.slow
def test_trasks_three_layer_network_prints_his_mean_absolute_errors():
    net, data, published = load_example("trask_3layer")
    run = bpviz.train(data, bpviz.Config(epochs=50_000, method=TRASK), net)
    residuals = {epoch: data.y - run.network_at(epoch).predict(data.x) for epoch in range(0, 50_001, 10_000)}
    found = {f"error_{epoch}": np.abs(residual).mean() for epoch, residual in residuals.items()}
    assert found == {name: printed(text, units=1) for name, text in published.items()}


@pytest.mark.parametrize("l2", [1, 3])
def test_ngs_gradient_comes_in_octaves_order(l2):
    net, data, published = load_example("ng_check_gradients")
    _, gradient = bpviz.cost_and_gradient(net, data, loss="cross_entropy", l2=l2)
    assert gradient.tolist() == [printed(text) for text in published[f"grad_lambda{l2}"]]
