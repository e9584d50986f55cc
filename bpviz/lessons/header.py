"""The header of a lesson's file: `name: value` lines between two lines of dashes."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from urllib.parse import parse_qsl, urlsplit

from bpviz.equations.notation import NOTATIONS
from bpviz.errors import InputError
from bpviz.experiments.moment import MOMENT
from bpviz.experiments.settings import SETTINGS, read_number
from bpviz.experiments.uploads import UPLOADED
from bpviz.lessons.lesson import FileError, Lesson, Link
from bpviz.validation import Range, one_of, quote

PAGES = ("train", "step", "compare", "check", "weight")
PARTS = (
    *("network", "result", "curves", "inspector", "legend", "transport", "counters"),
    *("working", "code", "chain", "tables", "slice", "outcomes", "names", "errors", "curve", "tangent"),
)
CONTROLS = tuple(name for name, setting in SETTINGS.items() if setting.group != "typed")
_FIELDS = (
    "title",
    "link",
    "page",
    "notation",
    "controls",
    "hide",
    "reveal",
    "printed",
    "printed_errors",
    "drag",
    "range",
    "curve",
)
_IGNORED = ("title", "lang", "present", "author", "date", "description", "tags")
_NUMBER, _EPOCH = Range("lesson_number", -1e9, 1e9), Range("epoch", 0, 1e6, whole=True)


def split(text: str) -> tuple[list[tuple[int, str, str]], str]:
    """Return the header's entries with their line numbers, and the text with blank lines in place of the header."""
    found = re.match(r"(\s*---+[ \t]*\n)(.*?)^---+[ \t]*$", text, re.DOTALL | re.MULTILINE)
    if not found:
        raise FileError(1, InputError("lesson_header"))
    return list(_entries(found[2], found[1].count("\n") + 1)), "\n" * found[0].count("\n") + text[found.end() :]


def _entries(header: str, first: int) -> Iterator[tuple[int, str, str]]:
    """Parse the header. An indented line continues the one before, and # begins a comment."""
    seen = set()
    for entry in re.finditer(r"^[ \t]*([^#\s].*(?:\n[ \t]+[^#\s][^:\n]*$)*)", header, re.MULTILINE):
        line = first + header.count("\n", 0, entry.start())
        if not (pair := re.fullmatch(r"(\w+) ?[:：] ?([\"']?)(.*)\2", " ".join(entry[1].split()))):
            raise FileError(line, InputError("lesson_entry", value=quote(entry[1])))
        if (name := pair[1].lower()) in seen:
            raise FileError(line, InputError("lesson_twice", name=name))
        seen.add(name)
        yield line, name, pair[3]


def read_header(entries: list[tuple[int, str, str]]) -> Lesson:
    """A lesson without its text. The other entries override those of a pasted `link`, in whatever order they come."""
    lesson: Lesson = {
        "page": "train", "link": {}, "variants": {}, "notation": "", "controls": [], "hide": [], "reveal": [],
        "printed": {}, "printed_errors": {}, "drag": "", "range": [-3, 3], "curve": "cost", "words": {},
    }  # fmt: skip
    for line, name, value in sorted(entries, key=lambda entry: entry[1] != "link"):
        try:
            _take(lesson, name, value)
        except InputError as error:
            raise FileError(line, error) from None
    return lesson


def _take(lesson: Lesson, name: str, value: str) -> None:  # noqa: C901 (one case for each field)
    items = [item for item in re.split(r"[,，\s]+", value.strip("[]")) if item]
    match name:
        case "link":
            address = urlsplit(value if "?" in value or "/" in value else f"?{value}")
            page = address.path.strip("/").rpartition("/")[2]
            lesson["page"] = page if page in PAGES else "train"
            for pair in parse_qsl(address.query, keep_blank_values=True):
                _take(lesson, *pair)
        case "page":
            lesson["page"] = one_of("page", value.lower(), PAGES)
        case "notation":
            lesson["notation"] = one_of("notation", value, NOTATIONS)
        case "controls":
            lesson["controls"] = [one_of("control", item, CONTROLS) for item in items]
        case "hide" | "reveal":
            lesson[name] += [one_of("part", item, PARTS) for item in items]
        case "printed" | "printed_errors":
            lesson[name] = dict(item.partition("=")[::2] for item in items)
            for key, number in lesson[name].items():
                read_number(number, _NUMBER)
                _ = name == "printed" or read_number(key, _EPOCH)
        case "drag":
            lesson["drag"] = value
        case "curve":
            lesson["curve"] = one_of("curve", value, ("cost", "output"))
        case "range":
            lesson["range"] = [read_number(item, _NUMBER) for item in items]
            if len(items) != 2 or lesson["range"][0] >= lesson["range"][1]:
                raise InputError("lesson_range", value=quote(value))
        case _ if name not in _IGNORED:
            lesson["link"] |= checked({name: value})


def checked(link: Link) -> Link:
    """Return the parameters, after checking that a link may have each of them."""
    for name, value in link.items():
        if name == "upload" or (name == "dataset" and value in UPLOADED):
            raise InputError("lesson_upload")
        if name in SETTINGS:
            SETTINGS[name].read(value)
        elif name not in MOMENT:
            near = get_close_matches(name, [*SETTINGS, *MOMENT, *_FIELDS], 1, 0)
            raise InputError("lesson_name", name=quote(name), near=near[0])
        elif not re.fullmatch(MOMENT[name][1], value):
            raise InputError("lesson_moment", name=name, value=quote(value))
    return link
