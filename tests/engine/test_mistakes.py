import numpy as np
import pytest

import bpviz
from bpviz.engine import backprop
from bpviz.engine.losses import loss_for
from bpviz.engine.mistaken_backprop import MistakenPass
from bpviz.engine.mistakes import MISTAKES, PLANTABLE
from bpviz.text import catalogue
from tests.harness import ROOT


@pytest.mark.parametrize("output", ["sigmoid", "tanh", "linear", "softmax"])
def test_without_a_mistake_the_pass_is_backpropagation(output):
    random = np.random.RandomState(0)
    net = bpviz.Network([random.randn(3, 4), random.randn(4, 2)], [random.randn(4), random.randn(2)], "relu", output)
    x, y, loss = random.randn(5, 3), random.rand(5, 2), loss_for(output, "squared")
    mistaken, signals = MistakenPass(net, x, y, loss), net.forward(x)
    mistaken.forward()
    mistaken.backward()
    right = backprop.gradient(net, signals.outputs, backprop.backward(net, signals, y, loss))
    assert mistaken.gradient() == pytest.approx(right, rel=1e-12)
    assert bpviz.check_gradient(net, bpviz.Dataset(x, y)).ok


@pytest.mark.parametrize("name", MISTAKES)
def test_each_mistake_has_its_words_and_is_in_the_manual(name):
    assert f"mistake.{name}.title" in catalogue()
    assert (f"mistake.{name}.what" in catalogue()) == (MISTAKES[name].by_hand or name in PLANTABLE)
    only_by_hand = MISTAKES[name].by_hand and name not in PLANTABLE and name != "output_derivative_missing"
    assert only_by_hand or f"`{name}`" in (ROOT / "docs/debugging.md").read_text("utf-8")
