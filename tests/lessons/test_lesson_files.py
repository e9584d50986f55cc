"""A lecturer's folder of lessons."""

import json
import re

import pytest

from bpviz.lessons.library import built_in, read_lesson, with_folder
from bpviz.resources import texts_in

WEEK = """---
title: "Week 3: the XOR problem"
link: http://127.0.0.1:8501/ml/step?dataset=xor&hidden=2&rate=0.5&epoch=3&lang=en
rate: 2
controls: rate, seed
---
It costs $5 or $6, and $w_{ij}^2$ is a formula. 这一周我们学习异或问题，请同学们仔细观察隐藏层的输出。

Does it learn?

- [ ] No
  > Look again.
- [x] **Yes**
"""


def read(tmp_path, text, name="week.md"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return with_folder(tmp_path)


def elements(nodes):
    for node in nodes:
        if not isinstance(node, str):
            yield node
            yield from elements(node[2])


def test_a_pasted_link_gives_the_page_and_the_settings(tmp_path):
    library = read(tmp_path, WEEK)
    lesson = library.lessons["week"]
    assert (list(library.chapters)[:2], library.chapters["own"], library.faults) == (["start", "own"], ["week"], [])
    assert (lesson["page"], lesson["controls"]) == ("step", ["rate", "seed"])
    assert lesson["link"] == {"dataset": "xor", "hidden": "2", "rate": "2", "epoch": "3"}
    words = lesson["words"][""]
    assert (words["title"], words["body"][0][2][0]) == ("Week 3: the XOR problem", "It costs $5 or $6, and ")
    assert [node[0] for node in elements(words["body"])].count("math") == 1
    assert [choice[1]["right"] for choice in words["body"][-1][2]] == [False, True]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_file_as_notepad_saves_it_reads_the_same(tmp_path, encoding):
    clean = read(tmp_path, WEEK).lessons["week"]
    assert read(tmp_path, ("\n" + WEEK).replace("\n", " \r\n").encode(encoding)).lessons["week"] == clean


@pytest.mark.parametrize(
    ("title", "encoding"), [("螺旋", "gbk"), ("Größe ändern", "cp1252"), ("It’s “fine”", "cp1252")]
)
def test_english_prose_does_not_decide_the_encoding_of_a_few_other_letters(tmp_path, title, encoding):
    text = f"---\ntitle: {title}\ndataset: spiral\n---\n" + "Train the network and watch how the border bends. " * 8
    assert read(tmp_path, text.encode(encoding)).lessons["week"]["words"][""]["title"] == title


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("---\ntitle", "title", 1, "must begin with a header"),
        ("title:", "# title:", 1, "no title"),
        ("rate: 2", "rate: fast", 4, "The learning rate must"),
        ("rate: 2", "rat: 2", 4, "Did you mean rate?"),
        ("rate: 2", "rate 2", 4, "not a header entry"),
        ("rate: 2", "rate: 2\nrate: 3", 5, "given twice"),
        ("epoch=3", "epoch=x", 3, "“x” is not a valid value for epoch"),
        ("dataset=xor", "dataset=table", 3, "uploaded data"),
        ("rate, seed", "rate, sead", 5, "sead"),
        ("rate: 2", "loss: cross_entropy\noutput: linear", 5, "ross-entropy"),
        ("rate: 2", "page: weight", 4, "one row"),
        ("rate: 2", "init: typed\nw: 1,2,3,4|5,6\ntheta: 0,0|0", 5, "rows"),
        ("{ij}", "{ij", 7, "cannot be read"),
        ("Does it learn?", "Does\nit $\\lern$?", 10, "\\lern"),
        ("[x]", "[ ]", 11, "at least one"),
        ("Does it learn?", "- [Slow](?rate=-1)\n\nSo?", 9, "The learning rate must"),
        ("Does it learn?", "- [Two layers](?hidden=3 3)\n\nSo?", 9, "complete link"),
        ("Does it learn?", ">" * 30 + " Deep", 9, "nested too deeply"),
        ("Does it learn?", "*a " * 2000 + "a* " * 2000, 9, "nested too deeply"),
        ("Does", "x" * 100_000, 1, "at most 100 kB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named_with_its_line_and_the_other_lessons_stay(tmp_path, old, new, line, cause):
    read(tmp_path, WEEK, "good.md")
    library = read(tmp_path, WEEK.replace(old, new))
    (fault,) = library.faults
    assert fault.render().startswith(f"week.md, line {line}: ")
    assert cause in fault.render()
    assert library.chapters["own"] == ["good"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("- [ ] No\n> Why not.\n- [x] Yes\n> Why.", "- [ ] No\n  > Why not.\n- [x] Yes\n  > Why."),
        (r"\( w_1 \) and $ \eta $, for $5 or $6", r"$w_1$ and $\eta$, for $5 or $6"),
        ("\\[\nE = 1\n\\]", "$$\nE = 1\n$$"),
        ("a|b\n-|-\n$|w|$|0.2", "a|b\n-|-\n$\\vert{}w\\vert{}$|0.2"),
        ("One<!-- the answer is 2 -->.", "One."),
        (
            "这一周我们学习异或问题。**注意：**输出在零和一之间。",
            "这一周我们学习异或问题。\u200b**注意：\u200b**输出在零和一之间。",
        ),
    ],
)
def test_markdown_as_people_write_it(written, meant):
    first, second = (
        read_lesson(f"---\ntitle: T\nauthor: Me\n---\n{text}")["words"][""]["body"] for text in (written, meant)
    )
    assert first == second
    assert not re.search(r"\*\*|\\|\$[^56]", str(first).replace("\\u200b", ""))


@pytest.mark.slow
@pytest.mark.parametrize("opening", [r"\(", r"\[", r"\[=", "\\[ x\n", "<!--", "$$ x\n\n", "[x\n"])
def test_a_lesson_full_of_unclosed_delimiters_is_read_as_text(opening):
    """`python -m benchmarks.lessons` shows how fast."""
    count = 99_000 // len(opening)
    body = read_lesson(f"---\ntitle: T\n---\n{opening * count}")["words"][""]["body"]
    text = "".join(child for _, _, children in body for child in children)
    assert "".join(text.split()) == "".join(opening.replace("\\", "").split()) * count


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("\\( open\nand \\(x\\)", 1),
        ("\\[ open, and \\[ x \\]", 1),
        ("See \\[1\\] for \\[x=1\\]", 1),
        ("<!-- open, and $x$", 1),
        ("<!-- $x$ <!-- $y$ -->", 0),
        ("$$\nx\n\n+ y\n$$", 1),
        ("\\[\n\\begin{matrix} x \\\\[2pt] y \\end{matrix}\n\\]", 1),
    ],
)
def test_a_delimiter_pairs_with_its_own_end(text, formulas):
    body = read_lesson(f"---\ntitle: T\n---\n{text}")["words"][""]["body"]
    assert [tag for tag, _, _ in elements(body)].count("span") == formulas
    assert not {"o", "f"} & {children[0] for tag, _, children in elements(body) if tag == "mi"}  # no prose in it


def test_text_can_neither_run_nor_fetch(tmp_path):
    text = r"""<script>alert(1)</script> <img src=x onerror=alert(1)> ![cat](http://example.org/cat.png)
[a](javascript:alert(1)) $\href{javascript:alert(1)}{x}$ $\text{<b>}$ $\style{background:url(x)}{y}$"""
    nodes = list(elements(read(tmp_path, f"---\ntitle: T\n---\n{text}").lessons["week"]["words"][""]["body"]))
    assert {tag for tag, _, _ in nodes if tag[0] != "m"} == {"p", "a", "span"}
    assert [attributes for tag, attributes, _ in nodes if tag == "a"] == [{"href": "http://example.org/cat.png"}]
    assert not re.search("javascript|url", json.dumps([attributes for _, attributes, _ in nodes]))


def test_order_translation_and_a_name_that_is_taken(tmp_path):
    for name in ("Week 10.md", "week2.md", "xor.md", "._xor.md", "notes.txt"):
        read(tmp_path, WEEK, name)
    library = read(tmp_path, "---\ntitle：第二周\n---\n异或问题需要隐藏层。", "week2.zh.md")
    assert (library.chapters["own"], library.faults) == (["week2", "Week 10", "own-xor"], [])
    assert library.lessons["week2"]["words"]["zh"]["title"] == "第二周"
    assert "zh" not in library.lessons["Week 10"]["words"]
    assert library.lessons["xor"] == built_in().lessons["xor"]


@pytest.mark.slow
def test_the_built_in_files_serve_as_a_lecturers_and_their_translations_have_the_same_numbers(tmp_path):
    texts = texts_in("text/lessons", ".md")
    for name, text in texts.items():
        (tmp_path / name).write_text(text, "utf-8")
    library = with_folder(tmp_path)
    assert library.faults == []
    assert {name: library.lessons[f"own-{name}"] for name in built_in().lessons} == built_in().lessons
    for name, lesson in built_in().lessons.items():
        english, chinese = (set(re.findall(r"\d+\.\d+", str(words["body"]))) for words in lesson["words"].values())
        assert english == chinese, name
        assert "**" not in str(lesson["words"]), name
    assert len(texts) == 2 * len(built_in().lessons)
