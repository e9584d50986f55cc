import gc
import pickle
import threading

import numpy as np
import pytest
from scipy.optimize import minimize

import bpviz
from bpviz import LBFGS, Annealing, Config, ConjugateGradient, InputError, PerceptronRule, RadialBasis
from bpviz.runs.run import Run
from bpviz.runs.trainer import Trainer
from tests.training import begin

IRIS, XOR = bpviz.load_dataset("iris"), bpviz.load_dataset("xor")


@pytest.mark.parametrize("method", [ConjugateGradient(), LBFGS()])
def test_an_optimisers_iterates_are_scipys_even_when_it_is_paused_and_let_go(method):
    training = begin(IRIS, Config(l2=0.1, method=method))
    start, iterates = training.recording.start, []
    minimize(
        lambda vector: bpviz.cost_and_gradient(start.roll(vector), IRIS, l2=0.1),
        start.unroll(),
        jac=True,
        method=method.scipy_name,
        options={"maxiter": 12},
        callback=lambda vector: iterates.append(vector.copy()),
    )
    training.advance(5)
    training = Trainer(training.recording)
    while training.recording.history.last.epoch < 12:
        training.advance(12, deadline=0)
    run = Run(training.recording, 12)
    np.testing.assert_array_equal([run.network_at(epoch).unroll() for epoch in range(1, 13)], iterates)
    assert run.cost[7] == bpviz.cost_and_gradient(run.network_at(7), IRIS, l2=0.1)[0]


def test_a_dropped_optimiser_leaves_no_thread_behind():
    before = set(threading.enumerate())
    training = begin(IRIS, Config(method=LBFGS()))
    training.advance(3)
    (thread,) = set(threading.enumerate()) - before
    del training
    gc.collect()
    thread.join(60)
    assert not thread.is_alive()


def test_an_optimiser_with_nowhere_to_go_says_that_the_weights_settled():
    run = bpviz.train(XOR, Config(epsilon=0, method=LBFGS()))
    assert (run.epochs, run.stop_reason) == (0, "weights_settled")


def test_more_iterations_than_can_be_kept_are_refused_at_once():
    with pytest.raises(InputError, match=r"limited to \d+ iterations"):
        bpviz.train(IRIS, Config((400, 400), epochs=100, method=ConjugateGradient()))


@pytest.mark.parametrize("method", [LBFGS(), Annealing(moves=20)])
def test_frozen_biases_stay(method):
    run = bpviz.train(XOR, Config(epochs=8, train_biases=False, method=method))
    first, last = run.network_at(0), run.network_at(run.epochs)
    assert np.array_equal(np.hstack(first.biases), np.hstack(last.biases))
    assert run.cost[-1] != run.cost[0]


def test_annealing_replays_exactly_and_never_climbs_when_cold():
    config = Config(epochs=40, method=Annealing(moves=5))
    thinned = begin(XOR, config, 3000)
    thinned.advance(40)
    whole = bpviz.train(XOR, config)
    assert thinned.recording.history.stride > 1
    assert np.array_equal(Run(thinned.recording, 40).network_at(27).unroll(), whole.network_at(27).unroll())
    assert (np.diff(whole.cost) > 0).any()
    assert whole.best_cost[-1] == whole.cost.min()
    assert whole.temperature[[1, 11]] == pytest.approx([0.005, 0.005 * 0.99**10])
    assert (np.diff(bpviz.train(XOR, Config(epochs=40, method=Annealing(temperature=0))).cost) <= 0).all()


def test_the_perceptron_follows_a_table_worked_by_hand_across_the_threshold():
    """AND from w = (0.3, -0.1) and θ = -0.2. In epoch 1, row 3 has I = 0.1, and row 4 then has I = -0.2."""
    start = bpviz.Network([[[0.3], [-0.1]]], [[-0.2]])
    run = bpviz.train(bpviz.load_dataset("and"), Config(shuffle=False, epochs=2, method=PerceptronRule(0.1)), start)
    assert run.step_at(1, 2).after.unroll() == pytest.approx([-0.3, 0.2, -0.1])
    assert run.network_at(1).unroll() == pytest.approx([-0.2, 0.3, 0.0])
    assert bpviz.Network([[[0.3], [-0.1]]], [[-0.2]], output="step").predict([[1, 1]]) == 1  # I is -3e-17


def test_an_rbf_network_has_fixed_gaussian_units_and_reaches_the_least_squares_weights():
    centers = [[0, 0], [1, 1]]
    method = RadialBasis(centers, 0.7, rate=0.5, batch_size=None)
    run = bpviz.train(XOR, Config(epochs=3000, method=method))
    hidden = np.exp(-((XOR.x[:, None] - centers) ** 2).sum(axis=2) / (2 * 0.7**2))
    net = run.network_at(3000)
    np.testing.assert_allclose(run.step_at(1).outputs[0], hidden)
    np.testing.assert_allclose(
        [*net.weights[1][:, 0], *net.biases[1]], np.linalg.lstsq(np.c_[hidden, np.ones(4)], XOR.y)[0][:, 0]
    )
    assert net.weights[0].T.tolist() == centers


def test_the_penalty_leaves_rbf_centres_alone():
    run = bpviz.train(IRIS, Config(l2=5, epochs=2, method=RadialBasis(5)))
    net = run.network_at(2)
    assert np.array_equal(net.weights[0], run.network_at(0).weights[0])
    data_term = 0.5 * ((net.predict(IRIS.x) - IRIS.y) ** 2).sum() / 120
    assert run.cost[2] == pytest.approx(data_term + 5 / 240 * (net.weights[1] ** 2).sum())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: bpviz.train(XOR, Config(method=PerceptronRule())), "hidden layer"),
        (lambda: bpviz.train(bpviz.load_dataset("sine"), Config((), method=PerceptronRule())), "needs classes"),
        (lambda: bpviz.train(XOR, Config(activation="step")), "no gradient"),
        (lambda: bpviz.train(XOR, Config(method=RadialBasis([[0, 0, 0]]))), "3 coordinates"),
        (lambda: bpviz.train(XOR, Config(loss="cross_entropy", method=RadialBasis())), "linear output"),
        (lambda: RadialBasis(width=0), "width"),
        (lambda: Annealing(cooling=2), "cooling"),
        (lambda: Config(method="lbfgs"), "LBFGS"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@pytest.mark.parametrize("method", [bpviz.Descent(), LBFGS(), RadialBasis(3)])
def test_a_run_can_be_sent_to_another_process(method):
    run = bpviz.train(IRIS, Config(epochs=3, method=method))
    assert np.array_equal(pickle.loads(pickle.dumps(run)).step_at(2).after.unroll(), run.step_at(2).after.unroll())
