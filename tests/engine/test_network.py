import numpy as np
import pytest

import bpviz
from tests.oracles import generated


def test_unrolling_takes_each_theta_column_by_column_with_its_biases_first():
    net = bpviz.Network([[[3, 4], [5, 6]], [[8], [9]]], [[1, 2], [7]])
    assert net.unroll().tolist() == [1, 2, 3, 4, 5, 6, 7, 8, 9]


@pytest.mark.parametrize("biases", [True, False])
def test_rolling_undoes_unrolling(biases):
    net, data = generated(3, "tanh", "softmax", biases)
    np.testing.assert_array_equal(net.roll(net.unroll()).predict(data.x), net.predict(data.x))


def test_a_network_keeps_a_read_only_copy_of_its_numbers():
    weights = np.asfortranarray(np.ones((2, 3), np.float32))
    kept = bpviz.Network([weights]).weights[0]
    weights[0, 0] = 5
    assert (kept[0, 0], kept.dtype, kept.flags.c_contiguous, kept.flags.writeable) == (1, np.float64, True, False)


@pytest.mark.filterwarnings("error")
def test_a_saturated_sigmoid_gives_0_and_1_without_a_warning():
    assert bpviz.Network([[[1.0]]]).predict([[-1000], [1000]]).tolist() == [[0], [1]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([],), "at least one layer"),
        ((None,), "one array for each layer"),
        (([[[]]],), "no layer may be empty"),
        (([[1, 2]],), r"weights\[0\] must be a 2-dimensional"),
        (([[[1, 2], [3]]],), "rows of equal length"),
        (([[["a"]]],), "only numbers"),
        (([[[10**400]]],), "only numbers"),
        (([np.array([[1j]])],), "only numbers"),
        (([[[1, np.nan]]],), r"weights\[0\] holds nan at \[0, 1\]"),
        (([[[1, 2]], [[1]]],), r"weights\[1\] has 1 rows.* 2 units"),
        (([[[1, 2]]], [[1]]), r"biases.*\[2\], not \[1\]"),
        (([[[1]]], [[np.inf]]), r"biases\[0\] holds inf"),
        (([[[1]]], None, "swish"), "activation.*swish"),
        (([[[1]]], None, "sigmoid", "relu"), "output.*relu"),
        (([[[1]]] * 12,), "11 hidden layers.*10"),
        (([np.ones((1, 513))],), "512.*513"),
    ],
)
def test_a_malformed_network_is_refused_with_the_cause(arguments, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        bpviz.Network(*arguments)


@pytest.mark.parametrize(("x", "cause"), [([[1, 2]], "1 inputs.*2"), ([1], "2-dimensional"), ([[np.nan]], "nan")])
def test_rows_that_do_not_fit_are_refused_with_the_cause(x, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        bpviz.Network([[[1]]]).predict(x)
