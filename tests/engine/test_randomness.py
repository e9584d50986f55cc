from collections import Counter

import numpy as np
import pytest

from bpviz.engine.randomness import Purpose, initial_parameters, shuffled_rows, stream


def test_initial_weights_scale_with_the_layers_sizes():
    weights, _ = initial_parameters((400, 25, 10), 0, None)
    assert [np.abs(layer).max() for layer in weights] == pytest.approx([0.1188, 0.414], rel=0.01)


@pytest.mark.parametrize("epsilon", [0.0, 0.12, 2.0])
def test_a_chosen_epsilon_bounds_every_layer(epsilon):
    weights, biases = initial_parameters((30, 200, 200), 0, epsilon)
    for part in weights + biases:
        assert 0.9 * epsilon <= np.abs(part).max() <= epsilon


def test_zero_weights_have_no_minus_sign():
    weights, biases = initial_parameters((3, 4, 2), 0, 0.0)
    assert not np.signbit(np.concatenate(weights + biases, axis=None)).any()


@pytest.mark.parametrize("count", [1, 4, 250, 3000])
def test_an_epochs_order_holds_every_row_whatever_was_drawn_before(count):
    epochs = [1, 2, 511, 512, 513, 9999, 50_000, 70_000, 1_000_000]
    orders = [shuffled_rows(0, epoch, count).tolist() for epoch in epochs]
    assert orders == [shuffled_rows(0, epoch, count).tolist() for epoch in reversed(epochs)][::-1]
    assert all(sorted(order) == list(range(count)) for order in orders)


def test_no_two_epochs_or_seeds_share_an_order():
    assert len({shuffled_rows(seed, epoch, 100).tobytes() for seed in range(5) for epoch in range(100)}) == 500


def test_every_order_is_about_equally_likely():
    counts = Counter(shuffled_rows(0, epoch, 4).tobytes() for epoch in range(4800))
    assert len(counts) == 24
    assert sum((count - 200) ** 2 / 200 for count in counts.values()) < 49.7  # chi-squared, at p = 0.001


def test_each_purpose_has_its_own_stream():
    assert len({stream(0, purpose).uniform() for purpose in Purpose}) == len(Purpose)


def test_seeded_draws_never_change():
    """A shared link must give the same run in every release."""
    assert shuffled_rows(1, 300, 8).tolist() == [2, 0, 6, 4, 1, 5, 7, 3]
    assert initial_parameters((1, 1), 1, 1.0)[0][0].item() == pytest.approx(0.7630982746745829, abs=1e-15)
