"""`predict` takes what pandas holds, and matches its columns by name."""

import numpy as np
import pandas as pd
import pytest

import bpviz

FRAME = pd.DataFrame({"note": ["p", "q"], "b": [3, 4], "a": [1.125, 2.0]}, index=[7, 7])
OUTPUTS = [31.125, 42]


def predict(rows, names="ab", **keywords):
    """The output is a + 10 b."""
    data = bpviz.Dataset(np.eye(2)[:, : len(names)], [0.5, 2], feature_names=list(names))
    net = bpviz.Network([[[1.0], [10.0]][: len(names)]], output="linear")
    return bpviz.predict(net, data, rows, **keywords).values


@pytest.mark.parametrize(
    "rows",
    [
        FRAME,
        FRAME.rename(columns=str.upper),
        FRAME.convert_dtypes(),
        FRAME[["b", "a"]].astype("float32"),
        [row for _, row in FRAME.iterrows()],
        [FRAME.iloc[0][["b", "a"]], FRAME.iloc[1][["a", "b"]]],
        FRAME.to_dict("records"),
        pd.DataFrame(FRAME[["a", "b"]].to_numpy()),
        FRAME[["a", "b"]].to_numpy("float32"),
    ],
)
@pytest.mark.parametrize("decimal", [None, "comma"])
def test_columns_are_matched_by_name_or_without_names_by_order(rows, decimal):
    assert predict(rows, decimal=decimal) == OUTPUTS


def test_a_series_is_one_row():
    assert predict(FRAME.iloc[1]) == predict(pd.Series([2, 4])) == OUTPUTS[1:]


@pytest.mark.parametrize("rows", [FRAME[["a"]], FRAME, FRAME["a"], [1.125, 2], pd.DataFrame([1.125, 2])])
def test_one_column_gives_a_prediction_for_each_of_its_rows(rows):
    assert predict(rows, "a") == [1.125, 2]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, pd.NaT])
def test_each_of_pandas_gaps_is_filled(gap):
    assert predict(pd.DataFrame({"a": [gap], "b": [1]})) == [10.5]


@pytest.mark.parametrize(
    ("rows", "names", "cause"),
    [
        (FRAME[["b"]], "a", "no column “a”. The columns are: b"),
        (FRAME["b"], "a", "no column “a”"),
        (FRAME["a"], "ab", "no column “b”"),
        (FRAME[["a"]], "aA", "no column “A”"),
        (pd.DataFrame(np.eye(2))[[1, 0]], "ab", "no column “a”"),
        (FRAME[["a", "b", "a"]], "ab", "Several columns are called “a”"),
        (FRAME.iloc[:0], "ab", "no rows"),
        (FRAME.to_dict("list"), "ab", "“a” must be one number or word"),
        ([{1, 2}], "ab", "wrong number of cells"),
        (None, "ab", "The rows must be"),
    ],
)
def test_rows_that_do_not_fit_are_refused_by_cause(rows, names, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        predict(rows, names)


@pytest.mark.parametrize("index", [[7, 2, 11, 0, 5, 9], [1, 2, 4, 7, 8, 12], [0, 1, 2, 0, 1, 2]])
@pytest.mark.parametrize(("write", "name"), [("to_csv", "t.csv"), ("to_excel", "t.xlsx")])
def test_the_index_that_pandas_writes_is_no_feature(tmp_path, index, write, name):
    frame = pd.DataFrame({"a": np.arange(6) / 4, "kind": list("pppqqq")}, index=index)
    getattr(frame, write)(tmp_path / name)
    data = bpviz.read_table(tmp_path / name)
    assert data.feature_names == ("a",)
    assert any("“x1” is left out, because it looks like an id" in note for note in data.notes)
    assert len(bpviz.predict(bpviz.Network([[[1.0]]]), data, frame).values) == 6


def test_without_a_header_a_first_column_of_whole_numbers_is_a_feature(tmp_path):
    (path := tmp_path / "t.csv").write_text("".join(f"{n * 5 % 12},{n / 4},{'pq'[n % 2]}\n" for n in range(12)))
    assert bpviz.read_table(path).feature_names == ("x1", "x2")


def test_read_table_says_how_to_train_from_a_frame():
    with pytest.raises(bpviz.InputError, match=r"path of a file, not a value of type DataFrame.*to_csv.*Dataset"):
        bpviz.read_table(FRAME)


def test_byte_strings_are_read_as_text(tmp_path):
    (path := tmp_path / "t.csv").write_text("sky,play\n" + "sunny,yes\nrainy,no\n" * 3)
    net, frame = bpviz.Network([[[-9.0], [9.0]]], [[0.0]]), pd.DataFrame({"sky": [b"sunny", b"rainy"]})
    prediction = bpviz.predict(net, bpviz.read_table(path), frame)
    assert (prediction.values, prediction.notes) == (["yes", "no"], [])
