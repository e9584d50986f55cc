import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pytest

import bpviz
from bpviz.data.spreadsheet import as_text
from bpviz.data.tables import options
from bpviz.data.tables.new_rows import to_csv
from tests.harness import ROOT

HEADER = ["größe", "mass", "town", "kind"]
ROWS = [
    [f"{n * 0.37 - 2:.2f}", str(900 + 170 * (n * 7 % 12)), ("Köln", "Besançon")[n % 2], ("cat", "dog", "None")[n % 3]]
    for n in range(12)
]


def text(rows=(HEADER, *ROWS), separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


CLEAN = text()


@pytest.fixture
def read(tmp_path):
    def read(content, *arguments, **keywords):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return bpviz.read_table(path, *arguments, **keywords)

    return read


SAVED = {
    "semicolons and decimal commas": text(separator=";", end="\r\n").replace(".", ","),
    "NumPy's header": "# " + text(separator=" "),
    "tabs": text(separator="\t"),
    "doubled tabs": text(separator="\t").replace("\t900", "\t\t900"),
    "spaces": text(separator="   ", end=" \n"),
    "stray spaces": text(separator=" , "),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "single quotes": "".join(str(row)[1:-1] + "\n" for row in (HEADER, *ROWS)),
    "title": "My pets, 2024\n\n" + CLEAN,
    "padded title": "My pets,,,\n,,,\n" + CLEAN,
    "units": text([HEADER, ["cm", "g", "", ""], *ROWS]),
    "blank rows": text(end="\n\n"),
    "separator at the end": text(end=",\n"),
    "total": CLEAN + "Total,22020,,\n",
    "comment": "# exported today\n" + CLEAN,
    "thousands": text([HEADER, *([a, f'"{int(b):,}"', c, d] for a, b, c, d in ROWS)]),
    "units in cells": text([HEADER, *([a, f"{b} g", c, d] for a, b, c, d in ROWS)]),
}


@pytest.mark.parametrize("quirk", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, quirk):
    clean, data = read(CLEAN, "kind"), read(SAVED[quirk], "kind")
    assert data.labels == ("cat", "dog", "None")
    assert data.feature_names == ("größe", "mass", "town: Besançon", "town: Köln")
    assert [column._replace(unit="") for column in data.columns] == list(clean.columns)
    assert np.array_equal(data.x, clean.x)
    assert np.array_equal(data.y, clean.y)


@pytest.mark.parametrize("separator", ";\t|")
@pytest.mark.parametrize("header", [[], [["a", "town", "kind"]]])
def test_a_decimal_comma_in_every_row_is_not_the_separator(read, separator, header):
    rows = [[f"{n},25", ("Köln", "Lyon")[n % 2], "pq"[n % 2]] for n in range(40)]
    assert read(text([*header, *rows], separator), test_share=0, scale=False).x[1].tolist() == [1.25, 0, 1]


def test_a_file_without_a_header_keeps_its_first_row(read):
    data = read(text(ROWS), 3, test_share=0, scale=False)
    assert data.x[0].tolist() == [-2, 900, 0, 1]
    assert (len(data.x), data.target_name) == (12, "x4")


@pytest.mark.parametrize("name", ['"{}"', '"Pet no. {}"'])
def test_the_row_names_that_r_writes_shift_no_column(read, name):
    data = read(text([HEADER, *([name.format(n), *row] for n, row in enumerate(ROWS, 1))]))
    assert data.columns == read(CLEAN).columns


def test_gbk_is_decoded(read):
    data = read("色泽,密度,好瓜\n青绿,0.69,是\n乌黑,0.77,是\n青绿,0.24,否\n乌黑,0.34,否\n".encode("gbk"), "好瓜")
    assert data.labels == ("否", "是")


@pytest.mark.parametrize("column", [0, 2, 3])
@pytest.mark.parametrize(("opening", "closing"), [('"', '"'), ('"big', '12"')])
@pytest.mark.parametrize("last", [3, 10])
def test_stray_quotation_marks_swallow_no_rows(read, column, opening, closing, last):
    rows = [list(row) for row in ROWS]
    rows[2][column], rows[last][column] = opening, closing
    with pytest.raises(bpviz.InputError, match=f"quotation mark on line 4 .* line {last + 2}"):
        read(text([HEADER, *rows]))


def test_a_quoted_cell_may_hold_separators_and_line_breaks(read):
    data = read(CLEAN.replace("Köln", '"Köln, Deutz,\nNRW, DE"'), test_share=0)
    assert (len(data.x), data.feature_names[-1]) == (12, "town: Köln, Deutz,\nNRW, DE")


def test_a_workbook_is_read_from_the_sheet_that_holds_the_table(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About these pets"])
    sheet = book.create_sheet("Pets")
    for row in [HEADER, *([float(a), int(b), c, d] for a, b, c, d in ROWS)]:
        sheet.append(row)
    sheet["H900"].number_format = "0.0"
    book.save(path := tmp_path / "pets.xlsx")
    assert np.array_equal(bpviz.read_table(path).x, read(CLEAN).x)
    with pytest.raises(bpviz.InputError, match="Sheet, Pets"):
        bpviz.read_table(path, sheet="Cats")


def test_ids_free_text_and_rows_without_a_target_go_and_are_counted(read):
    rows = [[str(n + 1), f"Pet {n}", *row] for n, row in enumerate(ROWS)]
    rows[2][-1], rows[3][3] = "", "?"
    data = read(text([["PetId", "name", *HEADER], *rows]), "kind", test_share=0)
    assert [column.name for column in data.columns] == HEADER[:3]
    notes = " ".join(data.notes)
    for part in ("like an id", "free text (12", "dropped: 1, the first on line 4", "“mass” were filled"):
        assert part in notes
    assert len(data.x) == 11


def test_held_out_rows_affect_neither_filling_nor_categories_nor_scaling(read):
    rows = [[str(10 + n), ("a", "b")[n % 2], "" if n < 6 else str(n), ("p", "q")[n // 15]] for n in range(30)]
    first = read(text([HEADER, *rows]))
    for number in first.x_scaling.undo(first.held_x)[:, 0].round():
        rows[int(number) - 10][:3] = "5000", "new", "9000"
    second = read(text([HEADER, *rows]))
    assert second.columns == first.columns
    assert np.array_equal(second.x, first.x)
    assert not second.held_x[:, 1:3].any()


def test_a_remark_after_the_classes_is_not_the_usual_target(read):
    assert read(text([[*HEADER, "remark"], *([*row, "checked"] for row in ROWS)])).target_name == "kind"


def test_a_class_with_one_row_stays_in_training(read):
    data = read(CLEAN + "1.5,950,Köln,yak\n", test_share=0.9)
    assert data.y.sum(axis=0).min() == 1


def test_numbers_are_classes_only_when_a_few_whole_ones_recur(read):
    content = text([["a", "grade", "price"], *([str(n * n), str(9 + n % 3), f"{n}.5"] for n in range(12))])
    assert read(content, "grade").labels == ("9", "10", "11")
    assert read(content, "grade", task="quantity").labels is None
    assert not read(content, "price").has_classes


@pytest.mark.parametrize(
    ("content", "place", "answer", "first"),
    [
        ("a;b\n1,234;p\n2,500;q\n", "“1,234” in column “a”, line 2", {"decimal": "comma"}, 1.234),
        ("a;b\n1.234;p\n2.500;q\n", "“1.234” in column “a”, line 2", {"decimal": "comma"}, 1234),
        (CLEAN.replace("-1.63", "-1..63"), "line 3 has “-1..63”", {"stray": "missing"}, -2),
        ("red,big,yes\nblue,big,no\ngreen,small,no\n", "Line 1", {"header": False}, 0),
        ("a,dose\n7,None\n8,1\n9,2\n6,1\n5,2\n", "line 2 has “None”", {"stray": "category"}, 7),
    ],
)
def test_an_ambiguity_is_asked_about_and_a_keyword_settles_it(read, content, place, answer, first):
    with pytest.raises(bpviz.InputError, match=f"{place}.*Pass {next(iter(answer))}="):
        read(content)
    assert read(content, test_share=0, scale=False, **answer).x[0, 0] == first


REFUSED = {
    "empty": " \n",
    "no rows": "a,b\n",
    "only one class or value, “p”": "a,b\n1,p\n2,p\n3,p\n",
    "no usable column": "id,b\n1,p\n2,q\n",
    "Only one column": "a\n1\n2\n",
    "Line 4 .* 3 where the table has 4": text([HEADER, *ROWS[:2], ROWS[2][:3], *ROWS[3:]]),
    "Line 4 .* 5 where the table has 4": text([HEADER, *ROWS[:2], [*ROWS[2], "7"], *ROWS[3:]]),
    "Line 2 .* 5 where the table has 4": text([HEADER, ["1", *ROWS[0]], *ROWS[1:]]),
    "header on line 1 has 3 names, but the rows have 4": "a,b,label\n0.31,1.5,q,0.1\n0.52,1.7,p,0.3\n0.9,1.1,q,0.2\n",
    "header on line 1 has 2 names, but the rows have 3": "a,label\n31,q,0.1\n17,p,0.3\n52,q,0.2\n",
    "“größe” has “inf” on line 3": CLEAN.replace("-1.63", "inf"),
    "“1e999” on line 3": CLEAN.replace("-1.63", "1e999"),
    "quotation mark on line 3": CLEAN.replace("-1.63", '"-1.63'),
    "picture": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
    "damaged workbook": b"PK\x03\x04 and no more",
    "20 MB": b"1" * (options.MAX_BYTES + 1),
    "200,000 rows": "a,b\n" + "1,2\n" * 201_000,
    "1,000 inputs": ("1," * 5000 + "1\n") * 3,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_by_cause_and_place(read, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        read(REFUSED[cause])


@pytest.mark.parametrize(("rows", "kinds", "limit"), [(4000, 2000, "limit is 1,000"), (12_000, 900, "10,000,000")])
def test_too_many_categories_are_refused(read, rows, kinds, limit):
    with pytest.raises(bpviz.InputError, match=limit):
        read("a,b\n" + "".join(f"k{n % kinds}x,{n % 2}\n" for n in range(rows)), "b", features=["a"])


def test_a_workbook_is_refused_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "MAX_UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(path := tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2**21))
    with pytest.raises(bpviz.InputError, match="limit of 1 MB"):
        bpviz.read_table(path)


def test_a_long_sheet_is_refused_before_its_cells_are_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "MAX_ROWS", 10)
    monkeypatch.delattr("bpviz.data.tables.workbook._sheet_rows")
    book = openpyxl.Workbook()
    for number in range(100):
        book.active.append([number, 1])
    book.save(path := tmp_path / "long.xlsx")
    with pytest.raises(bpviz.InputError, match="limit of 10 rows"):
        bpviz.read_table(path)


def test_importing_bpviz_loads_no_pandas():
    code = "import sys, bpviz; print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "False"


def test_new_rows_take_the_way_of_the_training_rows(read, tmp_path):
    data = read(CLEAN, test_share=0)
    net = bpviz.train(data, bpviz.Config(epochs=5)).network_at(5)
    (path := tmp_path / "new.csv").write_text(text([row[::-1] for row in (HEADER, *ROWS)], ";"), "utf-8")
    for rows in (path, [row[:3] for row in ROWS], [dict(zip(HEADER, row, strict=True)) for row in ROWS]):
        prediction = bpviz.predict(net, data, rows)
        assert prediction.outputs == pytest.approx(net.predict(data.x))
        assert prediction.values == [data.labels[n] for n in net.predict(data.x).argmax(axis=1)]
    notes = bpviz.predict(net, data, {"größe": None, "mass": 1000, "town": "Oslo"}).notes
    assert "filled" in notes[0]
    assert "“Oslo”" in notes[1]
    with pytest.raises(bpviz.InputError, match="“mass” must be a number, but line 1 has “heavy”"):
        bpviz.predict(net, data, [[1, "heavy", "Köln"]])


def test_a_typed_decimal_comma_leaves_the_other_values_alone():
    data, net = bpviz.load_dataset("xor"), bpviz.Network([[[1.0], [1.0]]], output="linear")
    assert bpviz.predict(net, data, [["0,5", "1.234"]]).outputs[0, 0] == pytest.approx(1.734)
    assert bpviz.predict(net, data, [["0,500", 1.234]], decimal="comma").outputs[0, 0] == pytest.approx(1.734)


def test_a_quantity_is_predicted_in_its_own_units(read):
    data = read("a,price\n" + "".join(f"{n},{100 + 50 * n}\n" for n in range(20)))
    run = bpviz.train(data, bpviz.Config(hidden=(), output="linear", method=bpviz.LBFGS(), epochs=30))
    assert bpviz.predict(run.network_at(run.epochs), data, {"a": 30}).values == [pytest.approx(1600, rel=1e-3)]


@pytest.mark.parametrize("name", ["xor", "circle", "sine", "iris"])
def test_built_in_data_is_predicted_from_its_own_units(name):
    data = bpviz.load_dataset(name)
    net = bpviz.train(data, bpviz.Config(epochs=1)).network_at(1)
    assert bpviz.predict(net, data, data.x_scaling.undo(data.x)).outputs == pytest.approx(net.predict(data.x))


def test_downloaded_predictions_hold_no_formula(read):
    data = read("=1+1,@b\n-1,=x\n2,=x\n3,+y\n4,+y\n", test_share=0)
    net = bpviz.Network([[[-9.0]]], [[0.0]])
    header, row = to_csv(bpviz.predict(net, data, [[-1]]), data).decode("utf-8-sig").splitlines()
    assert header.startswith("'=1+1,Predicted @b")
    assert row.startswith("-1,'=x,")
    assert [as_text(cell) for cell in ("-1+2", " =1", "\tx", "-1.5", "a=b")] == ["'-1+2", "' =1", "'\tx", "-1.5", "a=b"]


@pytest.mark.parametrize(
    "labels", [("01", "007"), ("-1", "+1"), ("+", "++", "+/-", "-"), ("1.10", "1.2"), ("-5%", "5%"), ("1E3", "2E3")]
)
def test_labels_are_downloaded_as_they_were_written(read, labels):
    data = read("a,label\n" + "".join(f"{n * n},{labels[n % len(labels)]}\n" for n in range(24)))
    assert data.labels == labels
    assert [as_text(label) for label in labels] == list(labels)


@pytest.mark.parametrize("cell", ["=", "@", "+A1", "-cmd|x", "++SUM(1)", "-1+1", "+\n=1", "-1e1e", "＋1＋1", "-5%*2"])
def test_a_sign_with_anything_to_work_on_is_escaped(cell):
    assert as_text(cell) == "'" + cell


def test_many_codes_are_classes_and_widened_numbers_lose_their_point(read):
    assert read("a,b\n" + "".join(f"{n * n},{n % 20:03}\n" for n in range(60))).labels[:2] == ("000", "001")
    assert read("a,b\n" + "".join(f"{n * n},{n % 3}.0\n" for n in range(60))).labels == ("0", "1", "2")


def test_full_width_commas_separate_columns(read):
    assert read(text(separator="，")).x.tolist() == read(CLEAN).x.tolist()


def test_a_new_row_in_another_unit_is_refused(read, tmp_path):
    data = read("mass,length,price\n" + "".join(f"{n}.5 kg,{n % 4},{3 * n}.1\n" for n in range(20)))
    bpviz.save(bpviz.train(data, bpviz.Config(epochs=2)), tmp_path / "run.npz")
    run = bpviz.load(tmp_path / "run.npz")
    net = run.network_at(2)
    assert bpviz.predict(net, run.data, [["5 kg", 1]]).values == bpviz.predict(net, data, [[5, 1]]).values
    for row, cause in (
        (["5000 g", 1], "in “kg” in the training data, but line 1 has “5000 g”"),
        ([5, "1 m"], "had no unit"),
    ):
        with pytest.raises(bpviz.InputError, match=cause):
            bpviz.predict(net, run.data, [row])


def amounts(cells):
    return text([["amount", "kind"], *([cell, "pq"[n % 2]] for n, cell in enumerate(cells))])


@pytest.mark.parametrize("share", [3, 10, 17, 20])
@pytest.mark.parametrize("unit", ["", "元"])
def test_chinese_multipliers_are_multiplied_out(read, share, unit):
    cells = [f"{n + 1}.2万{unit}" if n < share else f"{8000 + n}{unit}" for n in range(20)]
    data = read(amounts(cells), test_share=0, scale=False)
    assert data.x[:, 0].tolist() == [10_000 * n + 12_000 if n < share else 8000 + n for n in range(20)]
    assert f"Numbers in “amount” with 万 or 亿 were converted, such as 1.2万 to 12,000: {share}." in data.notes


@pytest.mark.parametrize("share", [1, 10, 17])
@pytest.mark.parametrize("form", ["{}.2k", "£{}m", "{}%", "{}万亿", "{} lakh", "{}千元"])
def test_numbers_on_two_scales_are_asked_about(read, share, form):
    cells = [form.format(n + 1) if n < share else str(800 + n) for n in range(20)]
    with pytest.raises(bpviz.InputError, match=r"line 2 has .* Pass stray="):
        read(amounts(cells))


def test_zero_needs_no_unit(read):
    data = read(amounts(["0", *(f"{n}%" for n in range(1, 20))]), test_share=0, scale=False)
    assert data.x[:, 0].tolist() == list(range(20))


def test_names_that_look_like_measures_are_still_a_header(read):
    data = read(text([["10min", "20min", "kind"], *([str(n * n), str(n % 5), "pq"[n % 2]] for n in range(20))]))
    assert data.feature_names == ("10min", "20min")


@pytest.mark.parametrize("odd", ["10万+", "1万2", ">1000", "800㎡"])
def test_odd_amounts_at_the_top_are_not_taken_for_titles(read, odd):
    content = amounts([odd] * 3 + [str(800 + 7 * n) for n in range(20)])
    with pytest.raises(bpviz.InputError, match="Pass stray="):
        read(content)
    assert len(read(content, stray="missing", test_share=0).x) == 23
    with pytest.raises(bpviz.InputError, match="Pass header="):
        read(content.partition("\n")[2])


def test_a_column_in_several_units_says_so(read):
    rows = [[str(n * n), f"${n + 1}{'KM'[n % 2]}", f"{n + 50} m²", "pq"[n % 2]] for n in range(20)]
    data = read(text([["a", "price", "area", "kind"], *rows]))
    assert data.feature_names == ("a", "area")
    assert "“price” is left out, because its numbers are not all in one unit." in data.notes
    with pytest.raises(bpviz.InputError, match="“price” are not all in one unit: line 2"):
        read(text([["a", "price"], *(row[:2] for row in rows)]))


def test_predictions_keep_a_columns_own_multiplier_and_lose_no_row_in_silence(read, tmp_path):
    rows = ([f"{100 + 13 * n}{'万' * (n == 5)}", str(n * 1.5)] for n in range(20))
    data = read(text([["总价(万)", "首付"], *rows]), test_share=0, scale=False)
    assert data.x[5, 0] == 165
    assert read("万达票房,b\n8000,p\n1.2万,q\n", test_share=0, scale=False).x[1, 0] == 12_000
    net = bpviz.Network([np.array([[0.001]])], None, output="linear")

    def predict(content):
        (tmp_path / "new.csv").write_text(content, "utf-8")
        return bpviz.predict(net, data, tmp_path / "new.csv")

    assert predict("150\n150万\n150\n").values == bpviz.predict(net, data, [["150万"]]).values * 3
    with pytest.raises(bpviz.InputError, match="line 2 has “>200”"):
        predict("总价(万)\n>200\n90\n80\n70\n")
    assert "skipped: 1" in predict("总价(万)\n面议\n90\n80\n70\n").notes[0]


@pytest.mark.parametrize(("name", "used"), [("Kunden-Nr.", False), ("Roll No", False), ("SNR", True)])
def test_a_name_that_ends_in_the_word_no_or_nr_is_an_id(read, name, used):
    data = read(text([[name, *HEADER], *([str(1000 + 7 * n), *row] for n, row in enumerate(ROWS))]))
    assert (name in data.feature_names) == used


@pytest.mark.parametrize("scale", [True, False])
def test_a_value_far_outside_the_training_range_gets_a_note(read, scale):
    rows = [[town, f"{n % 6 * 0.07:.2f}", mass, kind] for n, (_, mass, town, kind) in enumerate(ROWS)]
    data = read(text([["town", "share", "mass", "kind"], *rows]), test_share=0, scale=scale)
    net = bpviz.train(data, bpviz.Config(epochs=1)).network_at(1)

    def notes(*rows):
        return bpviz.predict(net, data, [["Köln", *row] for row in rows]).notes

    assert notes([0, 900], [0.4, 3000], [0.001, 500]) == []
    share, mass = notes([0.2, 2.84], [80, 1000], [-1, 1000])
    assert share.startswith("“share” is 80 on line 2, far outside the training range of 0 to 0.35.")
    assert share.endswith("(rows like this: 2).")
    assert mass.startswith("“mass” is 2.84 on line 1, far outside the training range of 900 to 2770.")


def with_column(name, cells):
    return text([[*HEADER, name], *([*row, cell] for row, cell in zip(ROWS, cells + [""] * 12, strict=False))])


@pytest.mark.parametrize("remarks", [["ill"], ["ill", "came late", "left"]])
def test_a_few_remarks_are_neither_target_nor_feature(read, remarks):
    data = read(with_column("Remarks", remarks), test_share=0)
    assert (data.target_name, len(data.x), data.columns) == ("kind", 12, read(CLEAN, test_share=0).columns)
    assert any("“Remarks” is left out" in note for note in data.notes)


@pytest.mark.parametrize("cells", [["x"] * 3, ["x"] * 9, ["1"] * 5, ["ill", "ill", "late"]])
def test_among_ticks_and_rare_words_empty_is_a_category(read, tmp_path, cells):
    data = read(with_column("mark", cells), test_share=0)
    assert data.target_name == "kind"
    assert data.x[:, data.feature_names.index("mark: ∅")].tolist() == [0] * len(cells) + [1] * (12 - len(cells))
    assert f"Empty cells in “mark” are a category of their own, ∅: {12 - len(cells)}." in data.notes
    bpviz.save(bpviz.train(data, bpviz.Config(epochs=1)), tmp_path / "run.npz")
    run = bpviz.load(tmp_path / "run.npz")
    net, rows = run.network_at(1), [[*ROWS[0][:3], cells[0]], *([*ROWS[11][:3], gap] for gap in ("", None, np.nan))]
    assert bpviz.predict(net, run.data, rows).outputs == pytest.approx(net.predict(data.x[[0, 11, 11, 11]]))


def test_a_mostly_empty_column_that_is_named_like_a_target_still_is_one(read):
    assert read(with_column("label", ["p", "q", "p", "q"])).labels == ("p", "q")
