"""A sheet's numbers, its words in each format, and a class list."""

import html
import itertools
import re
import subprocess
import sys
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from markdown_it import MarkdownIt

import bpviz
from bpviz.equations.notation import NOTATIONS
from bpviz.exercises.worksheets.class_list import read_class
from bpviz.exercises.worksheets.problem import SIZES, read_size
from tests.equations.reading import work_out

NAMES = ["张伟", "Zoë O'Neil", "100% a_b_c *x* `y`", "<b>x</b> &amp; $1$ $2$", r"\input{a} ^{2} [a](b) #1 | ~~c~~ +"]
PINNED = {
    ("Ada", "2-2-1"): "-9 -6 0 8 5 -3 -8 -5 -1 6 -6 4 -8",
    ("1", "2-2-1"): "6 8 0 5 3 3 4 7 -5 3 8 5 -2",
    ("张伟", "3-2-2"): "-7 -9 7 0 0 6 2 -7 -1 7 1 -1 2 2 3 -8 6 3 -5 2",
    (20270042, "2-1"): "7 6 10 7 1 8 -9",
    ("Zoë", "2-2-2-1"): "-6 4 0 9 8 8 -5 -7 -7 -8 -1 -2 -13 11 -6 15 9 -7 5",
    ("any text", "2-3-2-2-1"): "-9 -8 10 8 7 3 7 -1 6 -4 -2 4 -1 -9 3 18 -18 17 19 -20 -19 2 6 21 -15 -15 16 9 15 -21",
}


def accepted_sizes():
    for layers in itertools.chain(*(itertools.product(range(1, 10), repeat=count) for count in range(2, 6))):
        with suppress(bpviz.InputError):
            yield read_size(layers)


def tenths(sheet):
    run = sheet.run
    return 10 * np.concatenate([run.data.x[0], run.data.y[0], [run.descent.rate], run.start.unroll()])


def assert_suits_a_calculator(sheet):
    step, givens = sheet.run.step_at(epoch=1, update=0), tenths(sheet)
    assert (step.before.layers, len(step.rows), sheet.run.epochs) == (sheet.layers, 1, 1)
    assert np.abs(givens - givens.round()).max() < 1e-9
    assert np.abs(np.concatenate(step.outputs, axis=None) - 0.5).max() < 0.39
    assert np.abs(step.after.unroll() - step.before.unroll()).min() >= 0.001


@pytest.mark.parametrize(("text", "size"), PINNED)
def test_a_sheet_never_changes(text, size):
    assert " ".join(f"{value:.0f}" for value in tenths(bpviz.worksheet(text, size))) == PINNED[text, size]


@pytest.mark.parametrize("size", SIZES)
def test_each_student_gets_another_problem_that_suits_a_calculator(size):
    sheets = [bpviz.worksheet(number, size) for number in range(40)]
    assert len({tuple(tenths(sheet)) for sheet in sheets}) == len(sheets)
    for sheet in sheets:
        assert_suits_a_calculator(sheet)


@pytest.mark.slow
def test_so_do_thousands_of_texts_across_the_accepted_sizes():
    for number, layers in enumerate([*list(accepted_sizes())[::7], *[(2, 2, 1)] * 2000]):
        assert_suits_a_calculator(bpviz.worksheet(f"student {number}", layers))


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Zoë Li", "\ufeff ZOE\u0308\u3000\tli\n", True),
        (42, "４２", True),
        (np.int64(42), "42", True),
        ("42", "042", False),
        ("Zoe", "Zoë", False),
    ],
)
def test_what_counts_as_the_same_name(one, other, same):
    assert np.array_equal(tenths(bpviz.worksheet(one)), tenths(bpviz.worksheet(other))) == same


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": " \u200b"}, "empty"),
        ({"text": "a" * 101}, "100 characters"),
        ({"text": 10**5000}, "100 characters"),
        ({"text": 2.5}, "str / int"),
        ({"layers": (2,)}, "such as 2-2-1"),
        ({"layers": (2, 0, 1)}, "such as 2-2-1"),
        ({"layers": (2, 2, 2, 2, 2, 1)}, "3 hidden layers"),
        ({"layers": (2, 9, 1)}, "8 units"),
        ({"layers": (5, 6, 5)}, "60 weights"),
        ({"address": "javascript:alert(1)"}, "address"),
    ],
)
def test_what_cannot_be_a_sheet_is_refused_with_the_cause(arguments, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        bpviz.worksheet(**{"text": "Ada"} | arguments)


def cells(markdown):
    return dict(re.findall(r"(?<=\|) (\S+) = (\S+) \|", re.sub("</?su[bp]>", "", markdown)))


def test_the_key_follows_from_the_sheet_alone():
    sheet = bpviz.worksheet("Ada", (2, 2, 2, 1))
    known = {name: work_out(value) for name, value in cells(sheet.markdown()).items() if "_" not in value}
    sources = {3: (1, 2), 4: (1, 2), 5: (3, 4), 6: (3, 4), 7: (5, 6)}
    for j, before in sources.items():
        known[f"I{j}"] = sum(known[f"w{i}{j}"] * known[f"O{i}"] for i in before) + known[f"θ{j}"]
        known[f"O{j}"] = 1 / (1 + np.exp(-known[f"I{j}"]))
    for j, before in reversed(sources.items()):
        onward = sum(known[f"Err{k}"] * known[f"w{j}{k}"] for k in sources if j in sources[k])
        error = known[f"Err{j}"] = known[f"O{j}"] * (1 - known[f"O{j}"]) * (onward or known["T7"] - known["O7"])
        known[f"θ′{j}"] = known[f"θ{j}"] + known["ℓ"] * error
        known |= {f"w′{i}{j}": known[f"w{i}{j}"] + known["ℓ"] * error * known[f"O{i}"] for i in before}
    key = {name: work_out(value) for name, value in cells(sheet.markdown(answers=True)).items()}
    assert key == pytest.approx(known, abs=5.001e-5)


@pytest.mark.parametrize("notation", NOTATIONS)
@pytest.mark.parametrize("kind", ["markdown", "latex", "html"])
def test_a_sheet_has_no_answer_and_its_key_has_all_with_four_decimals(kind, notation):
    write = getattr(bpviz.worksheet("Ada", notation=notation), kind)
    assert not re.search(r"\d\.\d{4}", write())
    assert len(re.findall(r"\d\.\d{4}\b", write(answers=True))) == 6 + 3 + 9
    assert "not for exams" in write()


@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_text_and_its_link_gives_it_back(name):
    sheet = bpviz.worksheet(name, (3, 2, 1), lang="zh", notation="ng", address="http://example.org/a")
    rendered = MarkdownIt("gfm-like", {"linkify": False}).render(sheet.markdown())
    for page, pattern in ((rendered, r"<h1>\w+: ([^<]*)</h1>"), (sheet.html(), "<bdi[^>]*>([^<]*)</bdi>")):
        assert html.unescape(re.search(pattern, page)[1]) == name
        link = urlsplit(html.unescape(re.search('href="([^"]*)"', page)[1]))
        assert link.path == "/a/check"
        wanted = {"part": "hand", "sheet": name, "size": "3-2-1", "notation": "ng", "lang": "zh"}
        assert parse_qs(link.query) == {key: [value] for key, value in wanted.items()}


def test_a_class_list_points_out_empty_and_repeated_names():
    names, notes = read_class("Ada\r\n \n张伟\nLi,\tNa\nADA \n\n")
    assert names == ["Ada", "张伟", "Li, Na", "ADA"]
    assert [note.params for note in notes] == [{"lines": "2"}, {"name": "Ada", "lines": "1, 5"}]
    for text, cause in (("\n", "at least one"), ("a\n" * 1001, "1,000"), ("a\n" + "b" * 101, "Line 2")):
        with pytest.raises(bpviz.InputError, match=cause):
            read_class(text)


@pytest.mark.parametrize(
    "header",
    [
        "Name",
        "\ufeffStudents:",
        "Student ID",
        "No.\tLast name\tFirst name\tE-mail",
        '"student_id","name"',
        "学号\t姓 名",
    ],
)
def test_a_header_row_gets_no_sheet_and_is_pointed_out(header):
    names, (note,) = read_class(f"{header}\nAda\n张伟")
    assert names == ["Ada", "张伟"]
    assert re.fullmatch("Line 1, .* header row and gets no sheet.", note.render())


@pytest.mark.parametrize("text", ["Matrikel\n2027001\n2027002", "Name of pupil\nAda\nLi Na"])
def test_a_first_line_that_may_be_a_header_keeps_its_sheet_and_is_pointed_out(text):
    names, (note,) = read_class(text)
    assert names == text.splitlines()
    assert "may be a header row" in note.render()


@pytest.mark.parametrize(
    "text", ["Ada", "No\nKim", "Ida Namesh\nDavid", "Student 1\nStudent 2", "Student A\nStudent B"]
)
def test_a_student_is_not_taken_for_a_header(text):
    assert read_class(text) == (text.splitlines(), [])


def test_a_header_row_does_not_count_as_a_name():
    assert len(read_class("\n".join(["Name", *map(str, range(1000))]))[0]) == 1000
    with pytest.raises(bpviz.InputError, match="at least one"):
        read_class("Name")


@pytest.mark.slow
def test_it_needs_numpy_alone():
    code = "import sys, bpviz; bpviz.worksheet('a').html(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "pandas", "streamlit"} & set(modules)


@pytest.mark.parametrize("end", ["", "/", "/index.html", "/lessons/?lesson=xor", "/check?part=hand#top"])
def test_the_address_may_be_that_of_any_page(end):
    assert bpviz.worksheet("Ada", address=f"https://example.org/ml{end}").link.startswith(
        "https://example.org/ml/check?"
    )
