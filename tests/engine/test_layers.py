"""Dropout, L1, initial weights and RBF networks of several layers."""

import numpy as np
import pytest

import bpviz

DATA = bpviz.load_dataset("moons", samples=100)


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu", "leaky_relu", "linear"])
def test_a_dropout_update_follows_the_gradient_of_the_masked_networks_cost(activation):
    config = bpviz.Config((5, 4), activation, dropout=0.4, epochs=2, method=bpviz.Descent(0.1, 8))
    step = bpviz.train(DATA, config).step_at(2, 3)
    unit = step.before.activations[0].function

    def cost(vector):
        net, values = step.before.roll(vector), DATA.x[step.rows]
        for layer, mask in enumerate(step.masks):
            values = unit(values @ net.weights[layer] + net.biases[layer]) * mask / 0.6
        output = 1 / (1 + np.exp(-values @ net.weights[2] - net.biases[2]))
        return ((output - DATA.y[step.rows]) ** 2).sum() / 2 / 8

    start = step.before.unroll()
    gradient = [(cost(start + nudge) - cost(start - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(len(start))]
    assert step.after.unroll() - start == pytest.approx(-0.1 * np.array(gradient), abs=1e-9)
    assert (step.outputs[0][step.masks[0] == 0] == 0).all()


def test_masks_drop_their_share_anew_for_each_row_and_never_touch_a_score():
    config = bpviz.Config((200,), dropout=0.3, epochs=3, method=bpviz.Descent(0.1, None))
    run = bpviz.train(DATA, config)
    first, second = (run.step_at(epoch).masks[0] for epoch in (1, 2))
    assert first.mean() == pytest.approx(0.7, abs=0.015)
    assert 0.35 < (first != second).mean() < 0.49
    assert 0.3 < (first[0] != first[1]).mean() < 0.55
    net = run.step_at(3).after
    assert run.cost[3] == pytest.approx(((net.predict(DATA.x) - DATA.y) ** 2).mean() / 2, rel=1e-12)
    assert bpviz.check_gradient(net, DATA).ok


def test_l1_adds_to_the_cost_and_its_gradient_checks_out_beside_a_weight_near_zero():
    net = bpviz.Network([[[0.5, 3e-5], [0.0, -1.0]], [[2.0], [-0.5]]], [[0.3, -0.2], [0.1]], "tanh")
    costs = [bpviz.cost_and_gradient(net, DATA, l1=l1)[0] for l1 in (0, 2)]
    assert costs[1] - costs[0] == pytest.approx(2 / 80 * 4.00003)
    check = bpviz.check_gradient(net, DATA, l1=2)
    assert (check.ok, check.kinks.sum(), check.undecided.sum()) == (True, 1, 0)


@pytest.mark.parametrize(("init", "variance"), [("he", 2 / 300), ("xavier", 2 / 400)])
def test_initial_weights_have_their_papers_variance(init, variance):
    net = bpviz.train(DATA, bpviz.Config((300, 100), init=init, epochs=0)).start
    assert net.weights[1].var() == pytest.approx(variance, rel=0.03)
    assert not np.concatenate(net.biases).any()


def test_a_second_rbf_layer_finds_its_centres_among_the_first_ones_outputs():
    run, single = (
        bpviz.train(DATA, bpviz.Config(method=bpviz.RadialBasis(centers), epochs=60)) for centers in ((12, 6), 12)
    )
    net = run.network_at(60)
    assert net.layers == (2, 12, 6, 1)
    assert (net.weights[0] == single.start.weights[0]).all()
    assert (net.weights[1] == run.start.weights[1]).all()
    _, first, second, _ = net.forward(DATA.x).outputs
    distances = ((first[:, :, None] - net.weights[1]) ** 2).sum(axis=1)
    for centre in range(6):
        assert first[distances.argmin(axis=1) == centre].mean(axis=0) == pytest.approx(net.weights[1][:, centre])
    assert second == pytest.approx(np.exp(-distances / (2 * net.widths[1] ** 2)))
    assert run.accuracy[-1] > 0.9
    assert bpviz.check_gradient(net, DATA).ok
