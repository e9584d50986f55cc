import pytest

from bpviz import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.typed import read_matrix
from bpviz.text import Message

NAME = Message("editor.x")


@pytest.mark.parametrize(
    "text",
    [
        "0.2 -0.3\n0.4 1",
        "0.2, −0.3,\r\n\r\n0.4, 1\r\n",
        "[[0.2, -0.3], [0.4, 1]]",
        "np.array([[ 0.2, -0.3],\n       [ 0.4,  1. ]])",
        "[[ 0.2 -0.3]\n [ 0.4  1. ]]",
        "Theta1 = [0.2 -0.3; .4 1e0];",
        "0,2\t-0,3\n0,4\t1",
        "0,2 -0,3\n0,4  1",
        "0.2，-0.3；0.4，１",
    ],
)
def test_a_matrix_is_read_as_people_write_it(text):
    assert read_matrix(text, NAME, (2, 2)) == [[0.2, -0.3], [0.4, 1.0]]


@pytest.mark.parametrize("text", ["1,0,1", "1, 0 1", "1,0, 1", "1.0,0 1"])
def test_commas_that_separate_numbers_are_not_decimal_commas(text):
    assert read_matrix(text, NAME) == [[1, 0, 1]]


def test_a_single_row_or_column_may_be_written_either_way():
    assert read_matrix("1 2", NAME, (2, 1)) == [[1], [2]]
    assert read_matrix("1\n2", NAME, (1, 2)) == [[1, 2]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2\n3 x", "row 2, column 2: “x”"),
        ("1 nan\n3 4", "row 1, column 2: “nan”"),
        ("1,,2\n3 4", "row 1, column 2: “”"),
        ("1 2\n3", "row 2, column 2: a number is missing"),
        ("1 2 5\n3 4", "row 1, column 3: this number is one too many"),
        ("1 2", "2 rows are needed, not 1"),
        (" ", "no numbers"),
        ("1 " * 601, "600"),
    ],
)
def test_a_fault_is_named_by_its_cell(text, cause):
    with pytest.raises(InputError, match=cause):
        read_matrix(text, NAME, (2, 2))


def test_typed_numbers_survive_a_link_exactly():
    given = {"dataset": "typed", "x": "0.1 0.30000000000000004", "y": "1", "init": "typed", "w": "1e-30;2|3"}
    again = Experiment(Experiment(given).link())
    assert again.data().x.tolist() == [[0.1, 0.30000000000000004]]
    assert again.start.unroll().tolist() == [0, 1e-30, 2, 0, 3]


@pytest.mark.parametrize("dash", "−–‑—－")
def test_any_dash_is_a_minus(dash):
    assert read_matrix(f"{dash}0.3 1e{dash}2", Message("name.x")) == [[-0.3, 0.01]]
