"""Worksheets fit their pages, whichever fonts are installed."""

import re
from base64 import b64encode
from importlib.resources import files

import pytest

import bpviz
from bpviz.equations.notation import NOTATIONS
from bpviz.exercises.worksheets.sheet import write

SIZES = ("1-1", "2-2-1", "3-3-3", "2-2-2-2", "8-5-2", "1-8-1-8-2", "4-2-8-1-8", "4-4-4-4")
ADDRESS = "http://192.0.2.7:8501"
LONG_ADDRESS = "https://example.org/" + "a" * 100
STUDENTS = (("Ada", ADDRESS), ("W" * 30, ADDRESS), ("Ada", LONG_ADDRESS), ("张" * 100, ADDRESS), ("W" * 100, ADDRESS))
# Beside the installed fonts, the sheets are set in the Source Serif that comes with Streamlit. At these scales its
# digits are as wide as those of the named font, and its prose is a little wider.
FONT_SCALES = {"installed": None, "like Times": "92%", "like DejaVu Serif": "118%"}
USE_FONT = """async ([source, sizeAdjust]) => {
    const metrics = { sizeAdjust, weight: "200 900", ascentOverride: "79%", descentOverride: "20%" };
    document.fonts.add(await new FontFace("Scaled", source, metrics).load());
    document.body.style.fontFamily = "Scaled";
}"""
OVERFLOWING = """() => [
    ...[...document.querySelectorAll("article")].filter((one) => one.scrollHeight > one.clientHeight + 1),
    ...[...document.querySelectorAll("article, li")].filter((one) => one.scrollWidth > one.clientWidth + 1),
].map((one) => one.textContent.slice(0, 200))"""


@pytest.fixture
def paper(browser):
    with browser.new_page() as page:
        yield page


def show(page, html, scale):
    page.set_content(html)
    if scale:
        fonts = (files("streamlit") / "static/static/media").iterdir()
        (font,) = (one for one in fonts if one.name.startswith("SourceSerifVariable-Roman"))
        page.evaluate(USE_FONT, [f"url(data:font/woff2;base64,{b64encode(font.read_bytes()).decode()})", scale])


def page_count(page, paper_size):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format=paper_size)))


@pytest.mark.parametrize("font", FONT_SCALES)
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_fullest_sheets_print_on_one_page_each(paper, lang, font):
    sheets = [
        bpviz.worksheet(name, size, lang=lang, notation=notation, address=address)
        for notation in NOTATIONS
        for size in SIZES
        for name, address in STUDENTS
    ]
    for answers in (False, True):
        show(paper, write(sheets, "html", answers), FONT_SCALES[font])
        assert paper.evaluate(OVERFLOWING) == []
    printed = sheets[-1 :: -len(STUDENTS)]
    show(paper, write(printed, "html", False), FONT_SCALES[font])
    assert page_count(paper, "A4") == page_count(paper, "Letter") == len(printed)
