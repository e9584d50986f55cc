import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bpviz.data.prepare import Raw, prepare

X = np.random.RandomState(0).normal(50, 9, (40, 2))
QUANTITY = Raw(X, 1000 + X[:, 0] ** 2)


def test_training_rows_get_mean_0_deviation_1_and_targets_from_0_to_1():
    data = prepare(QUANTITY, 0.25, 0, scale=True)
    assert_allclose([data.x.mean(axis=0), data.x.std(axis=0)], [[0, 0], [1, 1]], atol=1e-12)
    assert (data.y.min(), data.y.max()) == (0, 1)


def test_held_out_rows_have_no_say_in_the_scaling():
    held = np.isin(X[:, 0], prepare(QUANTITY, 0.25, 0, scale=False).held_x[:, 0])
    wild = Raw(X + 1e6 * held[:, None], QUANTITY.target + 1e6 * held)
    plain, changed = (prepare(raw, 0.25, 0, scale=True) for raw in (QUANTITY, wild))
    assert held.sum() == 10
    assert_array_equal(changed.x, plain.x)
    assert_array_equal(changed.y, plain.y)


def test_undoing_the_scaling_gives_each_row_back_in_its_own_units():
    data = prepare(QUANTITY, 0.25, 0, scale=True)
    x = data.x_scaling.undo(np.vstack([data.x, data.held_x]))
    y = data.y_scaling.undo(np.vstack([data.y, data.held_y]))
    assert_allclose(np.sort(x[:, 0]), np.sort(X[:, 0]))
    assert_allclose(y[:, 0], 1000 + x[:, 0] ** 2)


@pytest.mark.parametrize("value", [0.0, 0.1, 1e9 / 3])
def test_a_constant_column_is_not_blown_up(value):
    data = prepare(Raw(np.full((30, 1), value), np.full(30, value)), 0, 0, scale=True)
    assert_allclose(np.hstack([data.x, data.y]), 0, atol=1e-6)


def test_a_quantity_with_two_values_stays_a_quantity():
    assert not prepare(Raw(X, np.arange(40.0) % 2), 0, 0, scale=True).has_classes


def test_each_class_gives_the_same_share_but_never_its_last_row():
    data = prepare(Raw(X, np.repeat([0.0, 1.0, 2.0], [29, 10, 1]), "abc"), 0.9, 0, scale=True)
    assert (data.y.sum(axis=0).tolist(), data.held_y.sum(axis=0).tolist()) == ([3, 1, 1], [26, 9, 0])
