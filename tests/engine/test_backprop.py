"""The gradient and the updates, against the oracles, for every kind of network."""

from functools import partial
from itertools import product
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neural_network import MLPClassifier, MLPRegressor

import bpviz
from bpviz.engine import backprop
from bpviz.engine.activations import HIDDEN_UNITS
from bpviz.engine.losses import loss_for
from bpviz.engine.penalty import Penalty
from tests.oracles import ACTIVATIONS, OUTPUTS_AND_LOSSES, NaiveNetwork, finite_differences, generated

every_activation = pytest.mark.parametrize("activation", ACTIVATIONS)
every_loss = pytest.mark.parametrize(("output", "loss"), OUTPUTS_AND_LOSSES)
CLOSE = {"rtol": 1e-9, "atol": 1e-12}


@every_activation
@every_loss
@pytest.mark.parametrize("l2", [0, 0.7])
@pytest.mark.parametrize("biases", [True, False])
def test_the_gradient_is_the_derivative_of_the_naive_cost(activation, output, loss, l2, biases):
    for seed in range(4):
        net, data = generated(seed, activation, output, biases)

        def naive_cost(parameters, net=net, data=data):
            return NaiveNetwork(net.roll(parameters), loss).cost(data.x.tolist(), data.y.tolist(), l2)

        cost, gradient = bpviz.cost_and_gradient(net, data, loss, l2)
        assert cost == pytest.approx(naive_cost(net.unroll()), rel=1e-12)
        assert_allclose(gradient, finite_differences(naive_cost, net.unroll()), rtol=1e-6, atol=1e-8)


def assert_follows_naive_loop(net, data, config):
    run, naive = bpviz.train(data, config, net), NaiveNetwork(net, config.loss)
    assert run.epochs == config.epochs
    for epoch in range(1, run.epochs + 1):
        for update in range(run.updates_per_epoch):
            step = run.step_at(epoch, update)
            net_inputs, outputs = naive.forward(data.x[step.rows[-1]])
            errors = naive.errors(data.x[step.rows[-1]], data.y[step.rows[-1]])
            found = [layer[-1] for layer in step.net_inputs + step.outputs + step.errors]
            assert_allclose(np.hstack(found), np.hstack(net_inputs + outputs[1:] + errors), **CLOSE)
            naive.update(data, step.rows, config)
            assert_allclose(step.after.unroll(), naive.unroll(), **CLOSE)
        assert run.cost[epoch] == pytest.approx(naive.cost(data.x, data.y, config.l2), rel=1e-9)


@every_activation
@every_loss
@pytest.mark.parametrize("biases", ["trained", "frozen", "absent"])
def test_every_update_equals_the_naive_loops(activation, output, loss, biases):
    """Seven rows, so batches of three leave a short one."""
    for index, (l2, batch_size, reduce) in enumerate(product([0, 0.7], [1, 3, None], ["mean", "sum"])):
        net, data = generated(index + index // 4, activation, output, biases != "absent")
        method = bpviz.Descent(0.03, batch_size, reduce)
        config = bpviz.Config(loss=loss, l2=l2, epochs=2, train_biases=biases == "trained", method=method)
        assert_follows_naive_loop(net, data, config)


@every_activation
@pytest.mark.parametrize("output", ["sigmoid", "softmax", "linear"])
def test_epoch_update_equals_scikit_learns(activation, output):
    """Only on full batches: scikit-learn divides the penalty by the batch's size."""
    net, data = generated(6, activation, output, rows=12)
    classes = np.arange(12) % 3
    hidden = net.layers[1:-1]
    settings = {"solver": "sgd", "alpha": 0.7, "batch_size": 12, "learning_rate_init": 0.2, "momentum": 0}
    settings["hidden_layer_sizes"] = hidden
    kind = {"sigmoid": "logistic", "linear": "identity"}.get(activation, activation)
    if output == "linear":
        model, y, loss = MLPRegressor(activation=kind, **settings), data.y[:, 0], "squared"
        data = bpviz.Dataset(data.x, y[:, None])
        model.partial_fit(data.x, y)
    else:
        model, loss = MLPClassifier(activation=kind, **settings), "cross_entropy"
        y = classes if output == "softmax" else classes % 2
        data = bpviz.Dataset(data.x, np.eye(3)[y] if output == "softmax" else y[:, None])
        model.partial_fit(data.x, y, classes=np.unique(y))
    config = bpviz.Config(hidden, activation, output, loss, l2=0.7, epochs=10, method=bpviz.Descent(0.2, None))
    run = bpviz.train(data, config)
    start, end = run.network_at(0), run.network_at(10)
    for theirs, ours in zip(model.coefs_ + model.intercepts_, [*start.weights, *start.biases], strict=True):
        theirs[...] = ours
    for _ in range(10):
        model.partial_fit(data.x, y)
    assert_allclose(model.loss_curve_[1:], run.cost[:-1], **CLOSE)
    for theirs, ours in zip(model.coefs_ + model.intercepts_, [*end.weights, *end.biases], strict=True):
        assert_allclose(ours, theirs, **CLOSE)


def test_the_penalty_spares_the_biases():
    net, data = generated(2)
    extra = net.roll(bpviz.cost_and_gradient(net, data, l2=3)[1] - bpviz.cost_and_gradient(net, data)[1])
    assert not np.hstack(extra.biases).any()
    assert_allclose(extra.weights[1], 3 / len(data.x) * net.weights[1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [37.0, 1000.0])
@pytest.mark.parametrize("output", ["sigmoid", "softmax"])
def test_cross_entropy_stays_exact_where_outputs_round_to_0_and_1(size, output):
    net = bpviz.Network([[[size, -size]]], output=output)
    cost, gradient = bpviz.cost_and_gradient(net, bpviz.Dataset([[1]], [[0, 1]]), "cross_entropy")
    assert cost == pytest.approx(2 * size)
    assert gradient == pytest.approx([1, -1])


def test_cross_entropy_does_not_turn_sigmoid_outputs_into_a_softmax():
    net = bpviz.Network([np.zeros((1, 3))])
    cost, _ = bpviz.cost_and_gradient(net, bpviz.Dataset([[1]], [[0, 1, 0]]), "cross_entropy")
    assert cost == pytest.approx(3 * np.log(2))


@pytest.mark.parametrize(
    "method", [bpviz.Descent(0.1, 3), bpviz.Descent(0.1, None), bpviz.Adam(), bpviz.RadialBasis(3)]
)
def test_every_update_of_training_is_a_call_of_train_on_batch(method, monkeypatch):
    spy = Mock(wraps=backprop.train_on_batch)
    monkeypatch.setattr(backprop, "train_on_batch", spy)
    run = bpviz.train(generated(1)[1], bpviz.Config(epochs=2, method=method))
    assert spy.call_count == 2 * run.updates_per_epoch


def test_backprop_py_alone_makes_the_textbooks_update():
    """Example 9.1 of Han, Kamber and Pei, on a network that is no more than the arrays that the file asks for."""
    vector = np.array([-0.4, 0.2, 0.2, -0.3, 0.4, 0.1, -0.5, 0.2, 0.1, -0.3, -0.2])
    net = SimpleNamespace(
        parameters=vector,
        weights=[vector[2:8].reshape(3, 2), vector[9:].reshape(2, 1)],
        biases=[vector[:2], vector[8:9]],
        activations=[HIDDEN_UNITS["sigmoid"]] * 2,
    )
    x, target, no_penalty = np.array([[1.0, 0, 1]]), np.ones((1, 1)), Penalty(0, 0, 1, np.zeros(11, bool))
    backprop.train_on_batch(
        net, x, target, loss_for("sigmoid", "squared"), no_penalty, partial(backprop.descent, rate=0.9)
    )
    printed = [-0.408, 0.194, 0.192, -0.306, 0.4, 0.1, -0.508, 0.194, 0.218, -0.261, -0.138]
    assert vector.round(3).tolist() == printed


@pytest.mark.parametrize(
    "method", [bpviz.Descent(momentum=0.5), bpviz.Adam(), bpviz.LBFGS(), bpviz.Annealing(moves=200)]
)
def test_training_changes_exactly_the_parameters_of_the_trainable_mask(method):
    run = bpviz.train(generated(1)[1], bpviz.Config((2,), l2=0.1, train_biases=False, epochs=3, method=method))
    changed = run.network_at(run.epochs).parameters != run.start.parameters
    assert changed.tolist() == run.objective.trainable.tolist() == (~run.start.is_bias).tolist()


def test_an_rbf_networks_centres_are_neither_trained_nor_penalised():
    run = bpviz.train(generated(1)[1], bpviz.Config(l2=1, l1=1, epochs=2, method=bpviz.RadialBasis(3)))
    net = run.network_at(2)
    assert (net.parameters != run.start.parameters).tolist() == net.trainable().tolist()
    assert net.parameters[run.objective.penalty.penalised].tolist() == net.weights[-1].ravel().tolist()
