import numpy as np
import pandas as pd
import pytest

import bpviz
from bpviz.data.dataset import classes_of


def test_rows_are_used_as_given():
    data = bpviz.Dataset([[10, 200], [30, 400]], [[5], [7]])
    assert (data.x.tolist(), data.y.tolist(), len(data.held_x)) == ([[10, 200], [30, 400]], [[5], [7]], 0)
    assert (data.labels, data.feature_names) == (None, ("x1", "x2"))


@pytest.mark.parametrize(
    ("y", "classes"),
    [([[0], [1]], True), ([[0, 1], [1, 0]], True), ([[1, 1], [0, 0]], False), ([[0.01], [0.99]], False)],
)
def test_only_targets_that_name_one_class_are_classes(y, classes):
    assert bpviz.Dataset([[0], [1]], y).has_classes is classes


def test_one_output_splits_at_a_half_and_several_go_by_the_largest():
    assert classes_of(np.array([[0.49], [0.5]])).tolist() == [0, 1]
    assert classes_of(np.array([[0.1, 0.2, 0.0], [0.9, 0.8, 0.7]])).tolist() == [1, 0]


def test_held_out_rows_are_counted_after_the_training_rows():
    data = bpviz.Dataset([[1], [2]], [[0], [1]], held_out=([[3]], [[1]]))
    assert [data.row(index)[0].tolist() for index in range(3)] == [[[1]], [[2]], [[3]]]
    for index in (-1, 3):
        with pytest.raises(bpviz.InputError, match=r"row must be .* 0 to 2"):
            data.row(index)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"x": [[1], [2]]}, "x has 2 rows, but y has 1"),
        ({"x": [1]}, "x must be a 2-dimensional"),
        ({"x": [["a"]]}, "x must hold only numbers"),
        ({"y": [[np.inf]]}, "y holds inf"),
        ({"x": [[]]}, "empty"),
        ({"labels": ["a"]}, "labels must hold 2 names"),
        ({"labels": 2}, "labels must be a list"),
        ({"feature_names": ["a", "b"]}, "feature_names must hold 1"),
        ({"held_out": ([[1, 2]], [[1]])}, "held-out rows"),
        ({"held_out": 0.2}, "held_out must be a pair"),
    ],
)
def test_malformed_data_is_refused_with_the_cause(given, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        bpviz.Dataset(**{"x": [[1]], "y": [[1]]} | given)


def test_flat_targets_are_one_column():
    data = bpviz.Dataset([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], held_out=([[2, 2]], pd.Series([1])))
    assert (data.y.tolist(), data.held_y.tolist(), data.has_classes) == ([[0], [1], [1], [0]], [[1]], True)


def test_a_data_frame_brings_its_names_and_held_out_columns_must_match_them():
    frame = pd.DataFrame({"height": [1, 2], "weight": [3, 4]})
    assert bpviz.Dataset(frame, [0, 1]).feature_names == ("height", "weight")
    with pytest.raises(bpviz.InputError, match="held-out rows have the columns"):
        bpviz.Dataset(frame, [0, 1], held_out=(frame[["weight", "height"]], [0, 1]))
