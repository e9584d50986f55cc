"""What the Python API refuses, and how it says so."""

import pickle
import tracemalloc

import numpy as np
import pytest

import bpviz
from bpviz import Config, Dataset, Descent, Network

XOR = bpviz.load_dataset("xor")


@pytest.mark.parametrize(
    ("kind", "given", "cause"),
    [
        *((Descent, {"rate": rate}, "learning rate") for rate in (0, -1, np.nan, np.inf, "0.9", None, True)),
        *((Descent, {"batch_size": size}, "batch size") for size in (0, 2.5)),
        (Descent, {"reduce": "max"}, "mean, sum, not “max”"),
        *((Config, {"hidden": hidden}, "sequence of layer sizes") for hidden in (4, "4", None, {4, 2}, np.array(4))),
        *((Config, {"hidden": (4, size)}, "units.* 1 to 512") for size in (0, -4, 2.5, 513, np.nan, "4")),
        (Config, {"hidden": (2,) * 11}, "11 hidden layers, but the limit is 10"),
        (Config, {"epochs": 1_000_001}, "epochs.*1,000,000"),
        (Config, {"l2": -1}, "L2"),
        (Config, {"seed": 0.5}, "seed"),
        (Config, {"epsilon": -1}, "epsilon"),
        (Config, {"stop_change": 0}, "stop_change"),
        (Config, {"stop_error": 5}, "stop_error"),
        (Config, {"activation": "softmax"}, "activation"),
        (Config, {"loss": "hinge"}, "loss.*hinge"),
        (Config, {"output": "linear", "loss": "cross_entropy"}, "Cross-entropy.*linear output"),
        (Config, {"shuffle": "no"}, "shuffle"),
        (Config, {"train_biases": np.zeros(2)}, "train_biases"),
        (Config, {"method": "sgd"}, "method.*Descent"),
    ],
)
def test_a_bad_setting_is_refused_by_name(kind, given, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        kind(**given)


def test_lists_numpy_numbers_and_whole_floats_give_the_same_config():
    loose = Config(hidden=np.array([4, 2]), epochs=1e3, seed=np.int64(1), method=Descent(np.float32(0.5), 2.0))
    assert repr(loose) == repr(Config(hidden=[4, 2], epochs=1000, seed=1, method=Descent(0.5, 2)))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("xor",), "data must be bpviz.Dataset"),
        ((XOR, {"epochs": 1}), "config must be bpviz.Config"),
        ((XOR, Config(), [[1], [1]]), "start must be bpviz.Network"),
        ((XOR, Config(), Network([[[1]]])), "1 inputs, but the data has 2"),
        ((XOR, Config(), Network([np.ones((2, 3))])), "3 outputs, but the data has 1"),
        ((XOR, Config(output="softmax")), "softmax over a single"),
        ((XOR, Config(), Network([[[1e200], [1]]], output="linear")), "overflows before any training"),
        ((Dataset([[1]], [[2]]), Config(loss="cross_entropy")), "targets from 0 to 1"),
        ((Dataset([[1]], [[1, 1]]), Config(output="softmax", loss="cross_entropy")), "sum to 1"),
        ((Dataset([[1]], [[0.3]]), Config(stop_error=0)), "needs classes"),
    ],
)
def test_parts_that_do_not_fit_each_other_are_refused_with_the_cause(arguments, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        bpviz.train(*arguments)


@pytest.mark.parametrize(("hidden", "limit"), [((10**6,), "512"), ((512,) * 10, "200,000"), (range(10**9), "10")])
def test_a_limit_is_refused_before_memory_is_spent(hidden, limit):
    tracemalloc.start()
    try:
        with pytest.raises(bpviz.InputError, match=limit):
            bpviz.train(XOR, Config(hidden=hidden))
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("hidden", [(2,) * 10, (512, 385)])
def test_a_network_just_within_the_limits_trains(hidden):
    assert bpviz.train(XOR, Config(hidden=hidden, epochs=1)).epochs == 1


def test_an_error_is_a_value_error_that_survives_a_trip_between_processes():
    with pytest.raises(ValueError, match="rate") as refusal:
        Descent(rate=-1)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)
