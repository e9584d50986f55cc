import numpy as np
import pytest

import bpviz
from bpviz.data.builtin import DATASETS, GENERATED


@pytest.mark.parametrize(("name", "rule"), [("and", np.logical_and), ("or", np.logical_or), ("xor", np.logical_xor)])
def test_a_truth_table_is_always_its_four_plain_rows(name, rule):
    data = bpviz.load_dataset(name, test_share=0.5, scale=True)
    assert data.x.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert data.y[:, 0].tolist() == rule(*data.x.T).tolist()


def test_iris_has_fishers_measurements():
    data = bpviz.load_dataset("iris", test_share=0, scale=False)
    assert data.labels == ("setosa", "versicolor", "virginica")
    assert data.y.sum(axis=0).tolist() == [50, 50, 50]
    assert data.x.sum(axis=0) == pytest.approx([876.5, 458.6, 563.7, 179.9])
    assert data.x[0].tolist() == [5.1, 3.5, 1.4, 0.2]


@pytest.mark.parametrize("name", [*GENERATED, "iris"])
def test_the_seed_decides_the_rows(name):
    first, again, other = (bpviz.load_dataset(name, seed=seed).x.tobytes() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("name", GENERATED)
@pytest.mark.parametrize(("samples", "test_share"), [(10, 0.9), (11, 0), (2000, 0.2)])
def test_every_sample_is_either_trained_on_or_held_out(name, samples, test_share):
    data = bpviz.load_dataset(name, samples=samples, test_share=test_share)
    assert len(data.x) + len(data.held_x) == samples
    assert len(data.held_x) == pytest.approx(samples * test_share, abs=2)


def test_noise_is_the_sines_distance_from_its_curve():
    for noise in (0, 0.3):
        data = bpviz.load_dataset("sine", samples=2000, noise=noise, scale=False)
        assert np.std(data.y_scaling.undo(data.y) - np.sin(np.pi * data.x)) == pytest.approx(noise, rel=0.05)


@pytest.mark.parametrize("name", [name for name in DATASETS if name != "sine"])
def test_each_class_can_have_its_own_output_unit(name):
    data = bpviz.load_dataset(name, unit_per_class=True)
    assert data.has_classes
    assert data.y.shape[1] == len(data.labels)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"name": "mnist"}, "data set must be one of .*mnist"),
        ({"samples": 10**9}, "samples.*2,000"),
        ({"noise": float("nan")}, "noise.*nan"),
        ({"test_share": 1}, "held-out fraction"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_request_is_refused_with_the_cause(given, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        bpviz.load_dataset(**{"name": "circle"} | given)
