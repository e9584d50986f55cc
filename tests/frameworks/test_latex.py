"""Worksheets in real TeX."""

import subprocess

import pytest

import bpviz
from bpviz.equations.notation import NOTATIONS
from bpviz.exercises.worksheets.sheet import write
from bpviz.text import LANGUAGES

LATIN = {
    "Zoë Łoś O'Neil": "2-2-1",
    r"100% a_b <b> $1$ -- & #2": "3-3-3",
    r"\input{a} ^~|[x]`": "2-1",
    "W%" * 50: "1-8-1-8-2",
}
OTHERS = {"张伟": "2-2-2-1", "Иван Nguyễn": "8-5-2"}


def compiled(engine, text, folder):
    """The text of each page, with no spaces."""
    (folder / "sheets.tex").write_text(text, "utf-8")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "sheets.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    log = (folder / "sheets.log").read_text("utf-8", "replace")
    assert done.returncode == 0, log[-2000:]
    assert "Missing character" not in log
    assert "Overfull" not in log
    pages = subprocess.run(["pdftotext", "sheets.pdf", "-"], cwd=folder, capture_output=True, check=True).stdout
    return ["".join(page.split()) for page in pages.decode().split("\f")[:-1]]


@pytest.mark.parametrize("notation", NOTATIONS)
@pytest.mark.parametrize("lang", LANGUAGES)
def test_each_student_has_a_page_with_their_name_and_a_key(lang, notation, tmp_path):
    sheets = [bpviz.worksheet(name, size, lang=lang, notation=notation) for name, size in (LATIN | OTHERS).items()]
    pages, keys = (compiled("xelatex", write(sheets, "tex", answers), tmp_path) for answers in (False, True))
    for sheet, page in zip(sheets, pages, strict=True):
        assert sheet.name.replace(" ", "") in page
        assert sheet.name.replace(" ", "") in "".join(keys)


def test_latin_names_need_no_xelatex(tmp_path):
    sheets = [bpviz.worksheet(name, size) for name, size in LATIN.items()]
    assert len(compiled("pdflatex", write(sheets, "tex", False), tmp_path)) == len(sheets)


def test_a_letter_that_no_font_has_is_printed_as_its_number(tmp_path):
    assert "[&#1605;]" in compiled("xelatex", bpviz.worksheet("م").latex(), tmp_path)[0]
