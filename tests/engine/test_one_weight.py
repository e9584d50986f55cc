import numpy as np
import pytest

import bpviz
from bpviz.engine.one_weight import OneWeight


def test_the_derivative_is_the_tangent_of_the_curve_and_the_run_stays():
    run = bpviz.train(bpviz.load_dataset("xor"), bpviz.Config(hidden=(3,), l2=0.1, epochs=5))
    net = run.network_at(5)
    before = net.unroll()
    for index in range(len(before)):
        weight = OneWeight(run.objective, net, index)
        assert weight.costs(np.array([weight.value]))[0] == pytest.approx(run.cost[5])
        below, above = weight.costs(np.array([1.5 - 1e-5, 1.5 + 1e-5]))
        assert weight.derivative(1.5) == pytest.approx((above - below) / 2e-5, abs=1e-8)
    assert (run.network_at(5).parameters == before).all()


def test_descent_on_a_parabola():
    start = bpviz.Network([[[0.5]]], None, output="linear")
    config = bpviz.Config(hidden=(), output="linear", biases=False, epochs=0)
    run = bpviz.train(bpviz.Dataset([[2]], [[3]]), config, start)
    assert OneWeight(run.objective, start, 0).descend(0.125, 3).tolist() == [0.5, 1, 1.25, 1.375]
