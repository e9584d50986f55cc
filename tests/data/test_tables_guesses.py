"""The reader believes the file. A guess discards and merges nothing, and is called a guess."""

import numpy as np
import openpyxl
import pytest

import bpviz


@pytest.fixture
def read(tmp_path):
    def read(content, *arguments, **keywords):
        path = tmp_path / "table"
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return bpviz.read_table(path, *arguments, test_share=0, scale=False, **keywords)

    return read


def table(header, rows):
    return "\n".join([*filter(None, [header]), *(",".join(map(str, row)) for row in rows)])


def note(data, words):
    return next((text for text in data.notes if words in text), None)


def arff(first, last, rows):
    return table(f"@relation r\n@attribute a {first}\n@attribute class {last}\n@data", rows)


@pytest.mark.parametrize("values", [104, 3, 2])
@pytest.mark.parametrize("kind", ["real", "integer", "numeric"])
def test_a_target_declared_as_a_number_is_a_quantity_unless_told_otherwise(read, kind, values):
    content = arff("real", kind, [(n / 4, n % values * 3) for n in range(209)])
    assert not read(content).has_classes
    assert len(read(content, task="classes").labels) == values


def test_many_declared_classes_are_not_free_text(read):
    names = [f"c{n}" for n in range(120)]
    content = arff("real", "{" + ",".join(names) + "}", [(n / 4, names[n % 120]) for n in range(360)])
    assert sorted(read(content).labels) == sorted(names)


@pytest.mark.parametrize("kind", ["date", "DATE \"yyyy-MM-dd'T'HH:mm:ss\""])
@pytest.mark.parametrize("quote", ["", '"'])
def test_wekas_default_dates_are_read(read, kind, quote):
    data = read(arff(kind, "{y,n}", [(f"{quote}2020-01-0{n % 2 + 1}T10:00:30{quote}", "yn"[n % 2]) for n in range(8)]))
    assert data.columns[0].categories == ("2020-01-01 10:00:30", "2020-01-02 10:00:30")


def test_a_date_that_cannot_be_read_is_named_as_a_cause(read):
    with pytest.raises(bpviz.InputError, match=r"line 5.*dates with names of months"):
        read(arff("date dd-MMM-yyyy", "{y,n}", [("01-Jan-2020", "y"), ("02-Jan-2020", "n")]))


@pytest.mark.parametrize(
    ("rows", "target"),
    [
        ([["a", "b", "first"], *([n % 11, n % 13, "yn"[n % 2]] for n in range(500))], "first"),
        ([["a", "b", "first"], [0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]], "first"),
        ([["sky", "first"], *([("sun", "rain")[n % 2], "yn"[n % 2]] for n in range(14))], "first"),
        ([["Survey"], ["Author", "Ann"], ["Year", 2024], ["Place", "Lyon"]], "h"),
    ],
)
def test_the_first_sheet_is_read_however_small_unless_it_is_a_cover(read, rows, target):
    book = openpyxl.Workbook()
    second = book.create_sheet("Scratch")
    for row in rows:
        book.active.append(row)
    for row in [list("abcdefgh"), *np.random.default_rng(0).random((80, 8)).tolist()]:
        second.append(row)
    assert read(book).target_name == target
    assert note(read(book), "Sheets with content: Sheet, Scratch.")


@pytest.mark.parametrize("grades", [("+", "++", "+++", "-"), ("---", "--", "+", "+++"), ("*", "***", "****", "*****")])
def test_rows_of_signs_are_data(read, grades):
    data = read(table("protein,result", [(first, second) for first in grades for second in grades] * 2))
    assert (len(data.x), set(data.columns[0].categories), set(data.labels)) == (32, set(grades), set(grades))


@pytest.mark.parametrize("line", ["---,---", "==========", "------+-----", "**********"])
def test_a_ruled_line_is_skipped(read, line):
    data = read(table(f"sky,play\n{line}", [("sun", "y"), ("rain", "n")] * 3) + f"\n{line}")
    assert (len(data.x), data.labels) == (6, ("n", "y"))


@pytest.mark.parametrize(
    ("spellings", "merged"),
    [
        (("AA", "Aa", "aa", "b"), ("AA", "b")),
        ((">50K", ">50K.", "low"), (">50K", "low")),
        (("3.1", "3.10", "3.2", "3.9"), ("3.1", "3.2", "3.9")),
        (("01", "1", "2"), ("01", "2")),
    ],
)
def test_classes_that_are_spelled_alike_are_asked_about(read, spellings, merged):
    content = table("a,kind", [(n / 4, name) for n, name in enumerate(spellings * 5)])
    with pytest.raises(bpviz.InputError, match=f"“{spellings[1]}” in column “kind”, line 3.*Pass match_case="):
        read(content)
    assert read(content, match_case=True).labels == spellings
    assert read(content, match_case=False).labels == merged


def test_two_classes_that_are_one_number_are_not_a_constant(read):
    content = table("a,b,version", [(n / 4, n % 3, ("3.1", "3.10")[n % 2]) for n in range(12)])
    assert read(content, match_case=True).labels == ("3.1", "3.10")


def test_spellings_are_settled_for_each_column_that_is_used(read):
    content = table("gene,h,sick", [(("AA", "Aa", "aa")[n % 3], n / 4, ("no", "yes", "Yes")[n % 3]) for n in range(12)])
    with pytest.raises(bpviz.InputError, match="column “gene”"):
        read(content, match_case={"sick": False})
    data = read(content, match_case={"gene": True, "sick": False})
    assert (data.columns[0].categories, data.labels) == (("AA", "Aa", "aa"), ("no", "yes"))
    assert read(content, features=["h"], match_case={"sick": False}).feature_names == ("h",)


def test_spacing_and_a_widened_whole_number_need_no_question(read):
    data = read(table("shade,kind", [("dark red", "1"), ("dark  red", "1.0"), ("blue", "2")] * 4))
    assert (data.columns[0].categories, data.labels) == (("blue", "dark red"), ("1", "2"))


@pytest.mark.parametrize("name", ["NO", "no", "Ambient NO", "Index"])
def test_a_name_that_may_be_a_measurement_is_an_id_only_above_serial_numbers(read, name):
    def features(numbers):
        rows = [(n % 7, number, n % 5, "yn"[n % 2]) for n, number in enumerate(numbers)]
        return read(table(f"O3,{name},NO2,bad", rows)).feature_names

    shuffled = np.random.default_rng(0).permutation(30)
    assert features(shuffled * 9 + 4) == ("O3", name, "NO2")
    assert features(shuffled + 1) == features(range(50, 350, 10)) == features(shuffled * 977 + 10**6) == ("O3", "NO2")


@pytest.mark.parametrize("header", ["", "1,2,3"])
def test_long_serial_numbers_are_left_out_and_shorter_numbers_are_kept_with_a_note(read, header):
    def read_with(numbers):
        return read(table(header, [(int(k), n / 4, "PQ"[n % 2]) for n, k in enumerate(numbers)]), header=bool(header))

    assert len(read_with(np.logspace(3.5, 9, 60)).columns) == 1
    salaries = read_with(np.linspace(30_000, 90_000, 60))
    assert len(salaries.columns) == 2
    assert f": {salaries.feature_names[0]}." in note(salaries, "could be ids")


@pytest.mark.parametrize("character", "\x0b\x0c\x1b")
def test_a_control_character_does_not_make_ascii_another_encoding(read, character):
    data = read(table("a,note,label", [(n / 4, "ok" if n else f"x{character}y", "yn"[n % 2]) for n in range(200)]))
    assert (len(data.x), len(data.columns[1].categories)) == (200, 2)


def test_english_cells_do_not_decide_the_encoding_of_a_chinese_name(read):
    content = table("螺旋,colour", [(n / 4, ("the red apple", "the green one")[n % 2]) for n in range(50)])
    with pytest.raises(bpviz.InputError, match="encoding='gb18030'  螺旋"):
        read(content.encode("gbk"))


def test_text_that_fits_no_language_is_not_taken_for_windows_1252(read):
    with pytest.raises(bpviz.InputError, match="encoding='big5hkscs'  男"):
        read(table("a,男", [(n / 4, n % 2) for n in range(20)]).encode("big5"))


@pytest.mark.parametrize(("code", "high"), [(-200, 2), (9999, 2), (-200, 1500)])
def test_a_likely_code_for_missing_values_is_named(read, code, high):
    values = np.linspace(1, high, 300).round(3)
    clean = read(table("gas,label", zip(values, "yn" * 150, strict=True)))
    values[5::12] = code
    data = read(table("gas,label", zip(values, "yn" * 150, strict=True)), decimal="point")
    assert note(data, f"“gas” has {code}.0 in 25 rows, the first on line 7")
    assert not note(clean, "missing value")


@pytest.mark.parametrize("values", [[0] * 20 + list(range(1, 21)), [-1, 1] * 20, [-2, -1, 0, 1, 2, 3, 4, 5] * 5])
def test_a_common_end_of_a_scale_is_no_code_for_missing_values(read, values):
    assert not note(read(table("a,label", zip(values, "yyyn" * 10, strict=True))), "missing value")


def test_a_guessed_target_is_called_one_and_the_alternatives_are_named(read):
    rows = [(100 + n * 37 % 900, 1 + n % 2, n % 9 / 4, ("cook", "clerk", "driver")[n % 3]) for n in range(90)]
    content = table("account,default,rate,trade", rows)
    guess, targets, ids = read(content).notes[:3]
    assert guess.startswith("The target “trade” is a guess")
    assert targets.endswith("could be the target: default.")
    assert "could be ids" in ids
    assert ": account." in ids
    for data in (read(content, "trade"), read(content.replace("default", "label"))):
        assert not note(data, "guess")
        assert not note(data, "could be the target")


@pytest.mark.parametrize("header", ["", "a,b,kind,,"])
@pytest.mark.parametrize("rows", [90, 12])
def test_rows_that_a_doubled_comma_pushes_rightwards_are_named(read, header, rows):
    lines = [f"{n / 8},{n / 4},{n % 3 + 1},," for n in range(rows)]
    lines[6], lines[8], lines[10] = "0.5,,,0.25,1", "0.4,,,0.75,1", "0.3,,0.65,3,"
    with pytest.raises(bpviz.InputError, match=rf"Line {7 + bool(header)} has an empty cell.*: 3\).*doubled separator"):
        read("\n".join([header, *lines]).strip())


def test_an_unnamed_column_of_remarks_is_no_doubled_comma(read):
    rows = [("" if n == 3 else n / 4, n % 3, "pq"[n % 2], {3: "broken", 5: "late"}.get(n, "")) for n in range(20)]
    assert len(read(table("a,b,kind,", rows)).x) == 20


def test_a_constant_last_column_is_not_the_target(read):
    data = read(table("area,price,Remarks", [(n / 4, n * 3.5, "checked") for n in range(20)]))
    assert (data.target_name, data.feature_names) == ("price", ("area",))
    assert note(data, "“Remarks” is left out, because it has only one value")
