"""`Run.layers_at` and the layers' charts, against a backward pass that is written out here in plain NumPy."""

import numpy as np
import pytest

import bpviz
from tests.driving import run_of

FUNCTIONS = {
    "sigmoid": (lambda z: 1 / (1 + np.exp(-z)), lambda a: a * (1 - a)),
    "tanh": (np.tanh, lambda a: 1 - a**2),
    "relu": (lambda z: np.maximum(z, 0), lambda a: a > 0),
}
KINDS = ("relu", "tanh", "sigmoid", "sigmoid")
RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(60, 3)), RANDOM.integers(2, size=(60, 1))
RUN = bpviz.train(
    bpviz.Dataset(X, Y), bpviz.Config(hidden=(12, 5, 2), activation=KINDS[:3], epochs=8, l2=0.3, epsilon=3)
)


def by_hand(epoch):
    """Each layer's outputs, errors and gradient."""
    net, outputs = RUN.network_at(epoch), [X]
    for weights, biases, kind in zip(net.weights, net.biases, KINDS, strict=True):
        outputs.append(FUNCTIONS[kind][0](outputs[-1] @ weights + biases))
    errors = [(Y - outputs[4]) * FUNCTIONS["sigmoid"][1](outputs[4])]
    for layer in (3, 2, 1):
        errors.insert(0, errors[0] @ net.weights[layer].T * FUNCTIONS[KINDS[layer - 1]][1](outputs[layer]))
    gradients = [(0.3 * net.weights[n] - outputs[n].T @ errors[n]) / 60 for n in range(4)]
    return outputs[1:], errors, gradients


def test_each_statistic_is_that_of_plain_numpy():
    outputs, errors, gradients = by_hand(5)
    frame = RUN.layers_at(5)
    assert (frame.index.name, list(frame.index)) == ("layer", [1, 2, 3, 4])
    flat = [0 * outputs[0], 1 - outputs[1] ** 2 < 0.04, *(one * (1 - one) < 0.01 for one in outputs[2:])]
    expected = {
        "output_mean": [one.mean() for one in outputs],
        "output_std": [one.std() for one in outputs],
        "error_rms": [np.sqrt(np.mean(one**2)) for one in errors],
        "gradient_norm": list(map(np.linalg.norm, gradients)),
        "weight_norm": list(map(np.linalg.norm, RUN.network_at(5).weights)),
        "dead_share": [np.mean(outputs[0].max(axis=0) == 0), 0, 0, 0],
        "saturated_share": [np.mean(one.mean(axis=0) >= 0.8) for one in flat],
    }
    assert list(frame.columns) == list(expected)
    assert pytest.approx(np.array(list(expected.values()))) == frame.to_numpy().T
    assert max(expected["saturated_share"]) > 0


def test_a_dead_unit_counts():
    start = bpviz.Network([[[1, 0, 0, -1]] * 3, [[1]] * 4], [[0, -1, -1, 0], [0]], "relu")
    assert list(bpviz.train(RUN.data, bpviz.Config(epochs=0), start).layers_at(0)["dead_share"]) == [0.5, 0]


def test_the_chart_of_gradients_has_a_named_line_for_each_layer():
    figure = bpviz.plot.gradients(RUN)
    assert [trace.name for trace in figure.data] == ["Hidden 1", "Hidden 2", "Hidden 3", "Output"]
    assert [trace.y[3] for trace in figure.data] == pytest.approx(list(map(np.linalg.norm, by_hand(3)[2])))


def test_the_histograms_hold_all_of_each_layer_s_outputs():
    for trace, outputs in zip(bpviz.plot.activations(RUN, 2).data, by_hand(2)[0], strict=True):
        assert sum(trace.y) == pytest.approx(1)
        assert np.dot(trace.x, trace.y) == pytest.approx(outputs.mean(), abs=(trace.x[1] - trace.x[0]) / 2)


def test_the_heat_map_is_the_layer_s_weights():
    assert np.array_equal(bpviz.plot.weights(RUN, 4, layer=2).data[0].z, RUN.network_at(4).weights[1])


def test_layers_that_do_not_learn_by_a_gradient_have_none():
    rbf, perceptron = run_of(method="rbf", epochs=2), run_of(dataset="and", method="perceptron", epochs=2)
    assert list(rbf.layers_at(2)["gradient_norm"].isna()) == [True, False]
    assert len(bpviz.plot.gradients(rbf).data) == 1
    assert perceptron.layers_at(1)["gradient_norm"].isna().all()
    with pytest.raises(bpviz.InputError, match="step units"):
        bpviz.plot.gradients(perceptron)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_diverged_run_is_measured_and_plotted(seed):
    link = {"dataset": "sine", "hidden": "8,8,8,8,8,8,8,8", "activation": "relu", "init": "epsilon", "epsilon": 3}
    run = run_of(**link, epochs=20, seed=seed)
    assert ([finding.name for finding in bpviz.findings(run)], run.stop_reason) == (["exploding"], "diverged")
    assert len(run.layers_at(run.epochs)) == 9
    for plot in (bpviz.plot.gradients, bpviz.plot.activations, bpviz.plot.weights, bpviz.plot.hidden_space):
        assert plot(run).to_json()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: RUN.layers_at(9), "from 0 to 8"),
        (lambda: bpviz.plot.gradients([RUN]), "bpviz.Run"),
        (lambda: bpviz.plot.activations(None), "bpviz.Run"),
        (lambda: bpviz.plot.weights(RUN, layer=0), "layer.*from 1 to 4"),
        (lambda: bpviz.plot.hidden_space(RUN, layer=4), "layer.*from 1 to 3"),
        (lambda: bpviz.plot.hidden_space(run_of(hidden="", epochs=1)), "no hidden layer"),
    ],
    ids=range(6),
)
def test_a_bad_argument_is_named(call, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        call()
