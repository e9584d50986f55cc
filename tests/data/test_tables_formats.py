"""Workbooks and ARFF files say more than their cells, and that is heeded."""

import zipfile

import openpyxl
import pytest

import bpviz

HEADER = ["town", "a", "b", "kind"]
ROWS = [[("Lyon", "Köln")[n // 3], n * n + 0.5, 7 - n % 3, "pq"[n // 3]] for n in range(6)]
X = [[n // 3, 1 - n // 3, n * n + 0.5, 7 - n % 3] for n in range(6)]


def workbook(rows, *merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    return book


@pytest.fixture
def read(tmp_path):
    """`edits` are made in a workbook's XML, to give what other programs write."""

    def read(content, edits=(), **keywords):
        path = tmp_path / "table"
        if isinstance(content, str):
            path.write_text(content, "utf-8")
        else:
            content.save(tmp_path / "first")
            with zipfile.ZipFile(tmp_path / "first") as first, zipfile.ZipFile(path, "w") as second:
                for name in first.namelist():
                    xml = first.read(name).decode().replace("<v></v>", "<v/>").replace("<v />", "<v/>")
                    for old, new in edits:
                        xml = xml.replace(old, new)
                    second.writestr(name, xml)
        return bpviz.read_table(path, test_share=0, scale=False, **keywords)

    return read


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_when_asked_for(read, state):
    book = workbook([HEADER, *ROWS])
    old = book.create_sheet("Old", 0)
    for row in [["c", "old"], *([n * n, n % 2] for n in range(50))]:
        old.append(row)
    book.active, old.sheet_state = 1, state
    assert read(book).x.tolist() == X
    assert read(book, sheet="Old").target_name == read(book, sheet=0).target_name == "old"


@pytest.mark.parametrize(
    ("top", "merged"),
    [
        ([HEADER], []),
        ([["My table"], HEADER], ["A1:D1"]),
        ([["My table"], [], HEADER], ["A1:F2"]),
        ([["town", "Sizes", None, "kind"], [None, "a", "b"]], ["A1:A2", "B1:C1", "D1:D2"]),
    ],
)
def test_a_merged_value_counts_for_every_row(read, top, merged):
    groups = [f"{column}{len(top) + first}:{column}{len(top) + first + 2}" for column in "AD" for first in (1, 4)]
    data = read(workbook([*top, *ROWS], *merged, *groups))
    assert (data.feature_names[2:], data.target_name) == (("a", "b"), "kind")
    assert (data.x.tolist(), data.y[:, 0].tolist()) == (X, [0, 0, 0, 1, 1, 1])


def test_a_merged_value_counts_for_every_column(read):
    assert read(workbook([HEADER, *ROWS], "B3:C4")).x[1:3, 2:].tolist() == [[1.5, 1.5]] * 2


def with_formula():
    book = workbook([HEADER, *ROWS])
    book.active["B3"] = "=B2+1"
    return book


@pytest.mark.parametrize("stored", ["<v/>", "", "<v>0</v>"])
def test_a_formula_that_was_never_worked_out_is_named(read, stored):
    with pytest.raises(bpviz.InputError, match="Cell B3 of the sheet “Sheet” holds a formula"):
        read(with_formula(), [("<v/>", stored)])


@pytest.mark.parametrize(
    ("edit", "value"),
    [(("<v/>", "<v>1.5</v>"), 1.5), (("<v/>", "<v>0</v>"), 0), (('<c r="B3"', '<c r="B3" t="str"'), 9.5)],
)
def test_a_stored_result_is_read_and_an_empty_one_is_a_gap(read, edit, value):
    assert read(with_formula(), [edit, ('fullCalcOnLoad="1"', "")]).x[1, 2] == value


def formatted(values, number_format, header="share", column="A"):
    book = workbook([[header, "label"], *([value, n % 2 * 6 + 1] for n, value in enumerate(values))])
    for cell in book.active[column][1:]:
        cell.number_format = number_format
    return book


SHARES = [0.9, 0.07, 0.12345, -0.5, 1, 0, 1e-7]


@pytest.mark.parametrize(
    ("number_format", "factor", "unit"),
    [("0%", 100, "%"), ("0.0%;[Red]-0.0%", 100, "%"), ('0"%"', 1, "%"), (r"0\%", 1, "%"), ("0.0_%", 1, "")],
)
def test_percentages_are_read_as_shown_with_all_their_digits(read, number_format, factor, unit):
    book = formatted(SHARES, number_format)
    book.active["A2"].number_format = "General"
    data = read(book)
    assert data.x[:, 0] == pytest.approx([share * factor for share in SHARES], rel=1e-14)
    assert data.columns[0].unit == unit


def test_a_percentage_means_the_same_typed_and_uploaded_and_to_a_network_that_learned_fractions(read, tmp_path):
    net, path = bpviz.Network([[[0.01]]], [[0.0]], output="linear"), tmp_path / "new.xlsx"
    formatted(SHARES, "0%").save(path)
    percent, plain = read(formatted(SHARES, "0%")), read(formatted(SHARES, "General"))
    for data in (percent, plain):
        assert bpviz.predict(net, data, path).outputs == pytest.approx(net.predict(data.x))
    for typed in ("90%", "90 %", "９０％", "90"):
        prediction = bpviz.predict(net, percent, [[typed]])
        assert (prediction.outputs.item(), prediction.notes) == (pytest.approx(0.9), [])


def test_codes_keep_the_zeros_of_their_format_and_a_year_above_percentages_stays_a_name(read):
    assert read(formatted(SHARES, "000", column="B")).labels == ("001", "007")
    assert read(formatted(SHARES, "0%", header=2024), header=True).feature_names == ("2024",)


def test_a_style_that_the_workbook_lacks_is_no_fault(read):
    assert read(formatted(SHARES, "0%"), [('s="1"', 's="9"')]).x[:, 0].tolist() == SHARES


ARFF = r"""% Someone's pets, 100% made up

@RELATION pets
@attribute 'body mass' REAL
@attribute 'n' {1, 2,3}
@attribute 产地	{ NA, 'South, far', "d'Or", 西安 }
@attribute kind{'it\'s', Total, total} % the class

@data
1.250,1,NA,total
% a remark
2.125, 2, 'South, far', 'it\'s'
?,3,"d'Or",Total
4,1,西安,total % another
2.125,1,NA,total
"""


def test_arff_is_read_as_it_declares_itself(read):
    data = read(ARFF)
    assert [(column.name, column.categories) for column in data.columns] == [
        ("body mass", ()),
        ("n", ("1", "2", "3")),
        ("产地", ("NA", "South, far", "d'Or", "西安")),
    ]
    assert data.x[:, 0].tolist() == [1.25, 2.125, 2.125, 4, 2.125]
    assert [data.labels[n] for n in data.y.argmax(axis=1)] == ["total", "it's", "Total", "total", "total"]


def test_arff_dates_are_read_as_text(read):
    head = "@relation r\n@attribute at date 'yyyy-MM-dd HH:mm'\n@attribute date {'in May',June}\n@data\n"
    data = read(head + "'2020-05-02 10:00','in May'\n'2020-06-02 11:30',June\n")
    assert (data.feature_names[1], data.labels) == ("at: 2020-06-02 11:30:00", ("June", "in May"))


def test_a_numbered_category_is_found_where_pandas_made_it_a_float(read):
    data = read(ARFF, features=["body mass", "n"])
    prediction = bpviz.predict(bpviz.train(data, bpviz.Config(epochs=1)).network_at(1), data, [[1.5, 2.0], [1.5, 2]])
    assert (prediction.outputs[0].tolist(), prediction.notes) == (prediction.outputs[1].tolist(), [])


def test_an_arff_row_may_start_with_any_letter_or_a_gap(read):
    data = read("@relation r\n@attribute a {是,否}\n@attribute b numeric\n@data\n是,1.5\n否,2.5\n?,3.5\n否,1\n")
    assert data.x.tolist() == [[0, 1], [1, 0], [1, 0], [1, 0]]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("?,3,", "?,4,", "as far as line 13"),
        ("?,3,", "?,", "as far as line 13"),
        ("1.250,1,NA,total", "{0 1.25, 3 total}", "line 10.*sparse rows"),
        ("REAL", "string", "String attributes"),
        ("@data", "", "ARFF file cannot be read"),
        ("NA,total", "NA,total,7", "Line 10 .* 5 where the table has 4"),
        (ARFF.partition("@data")[2], "", "no rows"),
        pytest.param("} % the class\n\n@data", f",{'x' * 10**5}}}\n@data" + "\n1,1,NA,?" * 5000, "too long", id="long"),
    ],
)
def test_a_bad_arff_file_is_refused_by_its_line(read, old, new, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        read(ARFF.replace(old, new))
