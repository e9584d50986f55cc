"""A file that can be read in several ways is asked about, with a preview of each."""

import numpy as np
import pytest

import bpviz


@pytest.fixture
def read(tmp_path):
    def read(content, *arguments, **keywords):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return bpviz.read_table(path, *arguments, test_share=0, scale=False, **keywords)

    return read


@pytest.fixture
def question(read):
    def question(content, *arguments, **keywords):
        with pytest.raises(bpviz.InputError, match=r"Pass \w+=") as caught:
            read(content, *arguments, **keywords)
        return str(caught.value)

    return question


def labelled(separator, *columns):
    """The columns a, b and so on, then a class."""
    rows = [[*cells, "pq"[n % 2]] for n, cells in enumerate(zip(*columns, strict=True))]
    return "".join(separator.join(row) + "\n" for row in [[*"abc"[: len(columns)], "kind"], *rows])


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("gb18030", ("否", "是")),
        ("big5hkscs", ("旋", "螺")),
        ("cp932", ("否", "是")),
        ("cp949", ("否", "是")),
        ("cp1252", ("café", "thé")),
    ],
)
def test_an_encoding_that_could_only_be_guessed_is_asked_about(read, question, encoding, labels):
    content = "a,b,label\r\n" + "".join(f"{n * 0.37:.2f},{n % 7},{labels[n % 2]}\r\n" for n in range(60))
    assert f"encoding='{encoding}'  {labels[0]} | {labels[1]}\n" in question(content.encode(encoding))
    assert read(content.encode(encoding), encoding=encoding).labels == read(content).labels == labels


@pytest.mark.parametrize(
    "columns",
    [
        [["7.755", "6.125", "2,3", "5.500"]],
        [["7.755", "6,1", "2,3", "5,5"]],
        [["7.755", "6.125", "2.300", "5.500"], ["4", "2,3", "7", "9"]],
    ],
)
def test_a_stray_comma_does_not_make_thousands_of_decimals(read, question, columns):
    text = question(content := labelled(";", *columns))
    assert "decimal='point'  Numbers: 7.755 → 7.755" in text
    assert "decimal='comma'  Numbers: 7.755 → 7755" in text
    assert read(content, decimal="point").x[[0, 2], 0].tolist() == [7.755, 2.3]


@pytest.mark.parametrize("separator", ";\t| ")
def test_points_that_may_group_thousands_are_asked_about(read, question, separator):
    assert "1.250 → 1250 | 2.260 → 2260" in question(content := labelled(separator, ["950", "1.250", "2.260"]))
    assert read(content, decimal="comma").x[:, 0].tolist() == [950, 1250, 2260]


@pytest.mark.parametrize(
    ("content", "values"),
    [
        (labelled(",", ["950", "1.250", "2.260"]), [950, 1.25, 2.26]),
        (labelled("\t", ["0.950", "1.250", "2.260"]), [0.95, 1.25, 2.26]),
        (labelled(";", ["950", "1.250", "2.260,5"]), [950, 1250, 2260.5]),
        (labelled(";", ["950", "1.250", "2.260"], ["0,5", "2,25", "7"]), [950, 1250, 2260]),
    ],
)
def test_a_decimal_mark_that_the_file_shows_needs_no_question(read, content, values):
    assert read(content).x[:, 0].tolist() == values


def test_grades_are_not_taken_for_negative_numbers(read, question):
    text = question(content := labelled(",", ["1-", "2", "2-", "3"] * 3))
    assert "stray='category'  Categories: 1- | 2- | 2 | 3" in text
    assert read(content, stray="category").feature_names == ("a: 1-", "a: 2", "a: 2-", "a: 3")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12.50-", "3", "4.25-"], [-12.5, 3, -4.25]),
        (["(12.50)", "(3)", "(4.25)"], [-12.5, -3, -4.25]),
        (["12.50 kg", "3", "4.25 kg"], [12.5, 3, 4.25]),
    ],
)
def test_accountants_signs_and_a_lost_unit_are_numbers_once_the_user_says_so(read, question, cells, values):
    assert f"stray='number'  Numbers: {cells[0]} → {values[0]}" in question(content := labelled(",", cells))
    assert read(content, stray="number").x[:, 0].tolist() == values


def test_each_column_can_have_its_own_answer(read, question):
    content = labelled(",", ["1-", "2", "2-", "3"] * 2, ["5-", "6", "7", "8"] * 2)
    assert "{'a': answer}" in question(content)
    assert "Column “b”" in question(content, stray={"a": "category"})
    assert read(content, stray={"a": "category", "b": "number"}).x[0].tolist() == [1, 0, 0, 0, -5]
    with pytest.raises(bpviz.InputError, match="no column “z”"):
        read(content, stray={"z": "missing"})


@pytest.mark.parametrize("classes", [("AS", "EU", "NA"), ("EU", "NA"), ("Asia", "Europe", "NA"), ("alt", "b", "null")])
def test_rows_of_a_class_called_na_are_not_dropped(read, question, classes):
    content = "a,region\n" + "".join(f"{n}.5,{name}\n" for n, name in enumerate(classes * 4))
    assert f"na='missing'  Missing: {classes[-1]}" in question(content)
    data = read(content, na="category")
    assert (data.labels, len(data.x)) == (classes, 4 * len(classes))
    if len(classes) > 2:
        assert len(read(content, na="missing").x) == 8


def test_na_among_a_features_codes_is_asked_about_and_predicted_as_a_category(read, question):
    content = labelled(",", ["EU", "NA"] * 3, ["1", "NA", "3"] * 2)
    assert "column “a”, line 3" in question(content)
    data = read(content, na="category")
    assert data.x[1].tolist() == [0, 1, 2]
    net = bpviz.Network([np.array([[0.0], [1.0], [0.0]])], None, output="linear")
    assert bpviz.predict(net, data, [["NA", 1], ["EU", 1]]).outputs.tolist() == [[1], [0]]


def test_na_as_r_writes_it_is_a_gap(read):
    content = "mass,sex,kind\n" + "3.5,male,p\n4.5,female,q\n4.1,male,q\nNA,NA,p\n" * 2
    assert read(content).feature_names == ("mass", "sex: female", "sex: male")
    assert len(read(content, "sex").x) == 6


SALES = ["shop,staff,sales", *(f"{('North', 'South')[n // 6]},{n % 4 + 1},{n * n}.5" for n in range(12))]


@pytest.mark.parametrize(
    ("lines", "shown", "count"),
    [
        ([*SALES, "Total,30,512", "Average,2.5,42.7"], "Total, 30, 512 | Average, 2.5, 42.7", 2),
        ([*SALES, "Min,1,0.5", "Max,4,121.5"], "Min, 1, 0.5 | Max, 4, 121.5", 2),
        ([*SALES[:7], "Subtotal,13,58", *SALES[7:], "Subtotal,17,454"], "Subtotal, 13, 58 | Subtotal, 17, 454", 2),
        ([*SALES[:7], "North Total,13,58", *SALES[7:]], "North Total, 13, 58", 1),
        ([*SALES[:7], "小 计,13,58", *SALES[7:]], "小 计, 13, 58", 1),
        ([*SALES[:7], "Mean,,9.7", *SALES[7:], "Mean,,75.7"], "Mean, 9.7 | Mean, 75.7", 2),
    ],
)
def test_rows_that_sum_up_others_are_asked_about(read, question, lines, shown, count):
    content = "\n".join(lines)
    assert f"totals='skip'  Skipped: {shown}\n" in question(content)
    data = read(content, totals="skip")
    assert np.array_equal(data.x, read("\n".join(SALES)).x)
    assert any(note.startswith(f"Rows of totals or averages were skipped: {count},") for note in data.notes)
    assert len(read(content, totals="keep").x) == 12 + count


def test_average_as_a_grade_is_data(read):
    assert len(read(labelled(",", ["Good", "Poor", "Average"] * 4)).x) == 12


@pytest.mark.parametrize(
    ("names", "row"),
    [
        ("0,1,label", "{n}.5,{m}.25,{kind}"),
        ("0,1,label", "{n},{m},{kind}"),
        ("0.5,1.5,label", "{n}.5,{m}.25,{kind}"),
        ("2019,2020,2021", "{n}.5,{m}.25,{n}.1"),
        ("0,1,2", "{n},{m},{m}"),
    ],
)
def test_a_header_of_numbers_is_asked_about(read, question, names, row):
    content = "\n".join([names, *(row.format(n=n * n, m=n % 5, kind="pq"[n % 2]) for n in range(20))])
    assert f"header=True  Names: {names.replace(',', ' | ')}\n" in question(content)
    data = read(content, header=True)
    assert ([*data.feature_names, data.target_name], len(data.x)) == (names.split(","), 20)


def test_the_header_that_pandas_numbers_needs_no_question(read):
    assert read("0,1,2\n" + "".join(f"{n}.5,{n % 3}.1,{n % 2}\n" for n in range(9))).feature_names == ("0", "1")
