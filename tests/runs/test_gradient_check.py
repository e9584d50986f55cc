from itertools import pairwise, product

import numpy as np
import pytest

import bpviz
from bpviz.engine.methods.base import Method
from bpviz.engine.unrolling import Unrolling
from tests.examples import load_example

ENDS = [*product(["sigmoid", "softmax"], ["squared", "cross_entropy"]), ("linear", "squared")]
KINDS = [(activation, *end) for activation in ("sigmoid", "tanh", "relu", "linear") for end in ENDS]


def problem(seed, activation="sigmoid", output="sigmoid", size=1.0, spread=1.0, layers=(2, 3, 3, 2), rows=6):
    stream = np.random.RandomState(seed)
    weights = [size * stream.uniform(-1, 1, shape) for shape in pairwise(layers)]
    biases = [size * stream.uniform(-1, 1, units) for units in layers[1:]] if seed % 3 else None
    targets = np.eye(layers[-1])[stream.randint(layers[-1], size=rows)]
    data = bpviz.Dataset(spread * stream.randn(rows, layers[0]), targets)
    return bpviz.Network(weights, biases, activation, output), data


@pytest.mark.parametrize(("activation", "output", "loss"), KINDS)
def test_correct_code_is_never_called_wrong_however_wild_the_network(activation, output, loss):
    cases = product([0, 1e-4, 1, 8, 100, 1e5, 1e14], [1, 1e3, 1e6], [0, 1e4])
    for seed, (size, spread, l2) in enumerate(cases):
        check = bpviz.check_gradient(*problem(seed, activation, output, size, spread), loss, l2)
        assert not check.wrong.any(), seed
        assert check.ok or (size, spread) != (1, 1), seed


@pytest.mark.parametrize(("activation", "output", "loss"), KINDS)
@pytest.mark.parametrize("rate", [0.3, 30])
def test_correct_code_passes_after_training(activation, output, loss, rate):
    net, data = problem(1, activation, output)
    run = bpviz.train(data, bpviz.Config(loss=loss, epochs=100, method=bpviz.Descent(rate=rate)), start=net)
    check = bpviz.check_gradient(run.network_at(run.epochs), data, loss)
    assert not check.wrong.any()
    assert check.ok or rate == 30


@pytest.mark.parametrize(("activation", "output", "loss"), KINDS)
def test_a_small_mistake_in_one_entry_is_caught_there(activation, output, loss, monkeypatch):
    net, data = problem(1, activation, output)
    _, gradient = bpviz.cost_and_gradient(net, data, loss, 1.0)
    for place in range(0, len(gradient), 4):
        mistaken = gradient + 1e-5 * (np.arange(len(gradient)) == place)
        monkeypatch.setattr(Method, "gradient", lambda *_, mistaken=mistaken: mistaken)
        check = bpviz.check_gradient(net, data, loss, 1.0)
        assert not check.ok
        assert check.checked[check.wrong].tolist() == [place]


def test_the_courses_network_meets_the_courses_figure():
    net, data, _ = load_example("ng_check_gradients")
    check = bpviz.check_gradient(net, data, "cross_entropy", 3.0)
    assert check.checked.tolist() == list(range(38))
    assert 0 < check.relative_difference < 1e-9


def test_an_entry_on_a_kink_is_flagged_and_not_judged():
    net = bpviz.Network([[[0.0]], [[1.0]]], [[0.0], [0.0]], "relu")
    check = bpviz.check_gradient(net, bpviz.Dataset([[1.0]], [[1.0]]))
    assert check.ok
    assert check.kinks.tolist() == check.undecided.tolist() == [True, True, False, False]


def test_a_large_network_checks_a_sample_of_every_layers_weights_and_biases():
    net, data = problem(1, size=0.12, layers=(400, 25, 10), rows=5000)
    check = bpviz.check_gradient(net, data, "cross_entropy", 1.0)
    assert check.ok
    assert len(check.checked) < check.total == 10285
    assert all(np.isin(group, check.checked).sum() >= 5 for group in Unrolling(net).groups())


def test_the_centres_of_an_rbf_network_are_left_out():
    run = bpviz.train(bpviz.load_dataset("circle"), bpviz.Config(epochs=3, method=bpviz.RadialBasis(4)))
    check = bpviz.check_gradient(run.network_at(3), run.data, l2=1.0)
    assert check.ok
    assert check.checked.tolist() == list(range(12, 17))


def test_an_overflowing_cost_is_refused():
    with pytest.raises(bpviz.InputError, match="overflows"):
        bpviz.check_gradient(*problem(1, "linear", "linear", size=1e100))


def test_a_saturated_network_gives_no_pass():
    net = bpviz.Network([[[40.0]], [[80.0]]], [[5.0], [9.0]])
    check = bpviz.check_gradient(net, bpviz.Dataset([[1.0], [2.0]], [0, 1]))
    assert (check.ok, check.wrong.any(), check.undecided.all()) == (False, False, True)


@pytest.mark.parametrize(("activation", "output", "loss"), KINDS)
def test_a_flipped_sign_agrees_at_no_entry_however_small_the_gradient(activation, output, loss, monkeypatch):
    for seed, size in enumerate([1e-6, 1e-3, 1, 5, 10, 15, 20, 30, 50, 100]):
        net, data = problem(seed, activation, output, size)
        _, gradient = bpviz.cost_and_gradient(net, data, loss)
        monkeypatch.setattr(Method, "gradient", lambda *_, answer=-gradient: answer)
        check = bpviz.check_gradient(net, data, loss)
        assert not check.ok
        assert (check.wrong | check.undecided | (check.backprop == 0)).all()
