"""The graph's numbers obey the chain rule, and its weight's gradient is the slope of the row's loss."""

import numpy as np
import pytest

import bpviz
from bpviz.equations.computational_graph import ComputationalGraph
from bpviz.equations.working import Working
from tests.driving import run_of

LINKS = [
    {"dataset": "xor", "hidden": 2},
    {"hidden": "4,3", "activation": "tanh", "loss": "cross_entropy"},
    {"dataset": "iris", "hidden": "3,6", "activation": "leaky_relu", "output": "softmax", "loss": "cross_entropy"},
    {"dataset": "iris", "hidden": 3, "output": "softmax"},
    {"dataset": "sine"},
    {"hidden": ""},
    {"mistake": "derivative_missing"},
    {"hidden": "6,3", "dropout": 0.3},
]


def graphs_of(link, notation):
    run = run_of(**link, epochs=2)
    work = Working(run, run.step_at(2, 1), 0, notation)
    return work, {layer: ComputationalGraph(work, layer, 0, 0) for layer in range(1, len(work.layers))}


@pytest.mark.parametrize("notation", ["han-kamber", "ng", "modern"])
@pytest.mark.parametrize("link", LINKS, ids=str)
def test_each_gradient_is_the_sum_over_its_arrows(link, notation):
    for graph in graphs_of(link, notation)[1].values():
        for number, node in enumerate(graph.nodes[1:], 1):
            terms = [one.derivative * graph.nodes[one.head].gradient for one in graph.arrows if one.tail == number]
            assert node.gradient == pytest.approx(sum(terms), rel=1e-9, abs=1e-15)
        assert len({(node.column, node.path or 0) for node in graph.nodes}) == len(graph.nodes)


@pytest.mark.parametrize("link", LINKS[:-1], ids=str)
def test_the_weight_s_gradient_is_the_slope_of_the_row_s_loss(link):
    work, graphs = graphs_of(link, "han-kamber")
    row, net = bpviz.Dataset(*work.run.data.row(work.step.rows[0])), work.net

    def loss(layer, change):
        weights = list(map(np.array, net.weights))
        weights[layer - 1][0, 0] += change
        changed = bpviz.Network(weights, net.biases, net.activation, net.output)
        return bpviz.cost_and_gradient(changed, row, work.run.config.loss)[0]

    for layer, graph in graphs.items():
        assert graph.nodes[0].value == pytest.approx(loss(layer, 0))
        assert graph.nodes[1].gradient == pytest.approx((loss(layer, 1e-6) - loss(layer, -1e-6)) / 2e-6, abs=1e-8)


def test_mazur_s_weight_has_two_paths_with_his_published_numbers():
    start = bpviz.Network([[[0.15, 0.25], [0.2, 0.3]], [[0.4, 0.5], [0.45, 0.55]]], [[0.35, 0.35], [0.6, 0.6]])
    run = bpviz.train(bpviz.Dataset([[0.05, 0.1]], [[0.01, 0.99]]), bpviz.Config(epochs=1), start)
    described = ComputationalGraph(Working(run, run.step_at(1), 0), 1, 0, 0).describe()
    nodes = {node["symbol"]: (node["value"], node["gradient"]) for node in described["nodes"]}
    assert (described["paths"], nodes["E"], nodes["w_{13}"]) == (2, ("0.2984", "1"), ("0.15", "0.0004386"))
    assert (nodes["O_{3}"], nodes["O_{5}"]) == (("0.5933", "0.03635"), ("0.7514", "0.7414"))
