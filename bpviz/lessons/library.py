"""All lessons, in chapters. A lecturer's own lessons form the second chapter."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from bpviz.errors import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.forks import READY, Fork, read_changes
from bpviz.lessons import header
from bpviz.lessons.dragged_value import Dragging
from bpviz.lessons.lesson import FileError, Lesson, link_of
from bpviz.resources import texts_in
from bpviz.text import LANGUAGES, Message

CHAPTERS = {
    "start": "one-weight cost slope steps chain paths blame sigmoid steepness gain whole-update",
    "examples": "your-turn han-kamber mazur trask",
    "shapes": "perceptron logistic-regression xor curve-parts rbf",
    "training": "learning-rate update-modes momentum stopping local-minima",
    "deep": "symmetry vanishing exploding initial-weights",
    "new_data": "regularization dropout digits",
}
MAX_BYTES = 100_000


class Library(NamedTuple):
    """The lessons by chapter. `faults` has a message for each file that could not be used."""

    chapters: dict[str, list[str]]
    lessons: dict[str, Lesson]
    faults: list[Message]


def read_lesson(text: str, original: Lesson | None = None) -> Lesson:
    """Parse a lesson's file. A translation supplies only the text, and takes the rest from its original."""
    from bpviz.lessons.markdown import Body  # noqa: PLC0415 (it needs more than NumPy)

    entries, rest = header.split(text)
    lesson, body = header.read_header(entries), Body(rest)
    if not (title := next((value for _, name, value in entries if name == "title"), "")):
        raise FileError(1, InputError("lesson_title"))
    if original and list(body.variants) != list(original["variants"]):
        raise FileError(_line_of(text, "](?"), InputError("lesson_translation"))
    lesson["variants"], lesson["words"] = (
        body.variants,
        {"": {"title": title, "body": body.nodes, "working": body.working}},
    )
    return lesson


@cache
def built_in() -> Library:
    """The lessons that come with bpviz."""
    texts, chapters = texts_in("text/lessons", ".md"), {name: names.split() for name, names in CHAPTERS.items()}
    lessons = {name: read_lesson(texts[f"{name}.md"]) for names in chapters.values() for name in names}
    for name, lesson in lessons.items():
        lesson["words"]["zh"] = read_lesson(texts[f"{name}.zh.md"], lesson)["words"][""]
    return Library(chapters, lessons, [])


def with_folder(folder: Path | None) -> Library:
    """The built-in lessons and a lecturer's current files, sorted by name. `x.zh.md` translates `x.md`."""
    own: dict[str, Lesson] = {}
    faults = []
    for path in _in_order(folder.glob("[!.]*.[mM][dD]") if folder else ()):
        stem, _, lang = path.stem.rpartition(".")
        try:
            if lang in LANGUAGES and stem in own:
                words = read_lesson(_text(path), own[stem])["words"][""]
                own[stem] = own[stem] | {"words": own[stem]["words"] | {lang: words}}
            else:
                own[path.stem] = _checked_lesson(_text(path))
        except FileError as fault:
            faults.append(Message("lessons.fault", file=path.name, line=fault.line, cause=fault.cause))
    chapters, lessons, _ = built_in()
    own = {f"own-{name}" if name in lessons else name: lesson for name, lesson in own.items()}
    chapters = {"start": chapters["start"], **({"own": list(own)} if own else {}), **chapters}
    every = lessons | own
    return Library(chapters, {name: every[name] for names in chapters.values() for name in names}, faults)


def _in_order(paths: Iterable[Path]) -> list[Path]:
    """Sort files in natural order, so that week 2 comes before week 10."""
    return sorted(
        paths,
        key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(9), re.sub(r"[\W_]", "", path.stem.casefold())),
    )


def _text(path: Path) -> str:
    from bpviz.data.decoding import decode  # noqa: PLC0415 (it needs more than NumPy)

    try:
        if path.stat().st_size <= MAX_BYTES:
            return decode(path.read_bytes()).text
        cause = InputError("lesson_size", limit=MAX_BYTES // 1000)
    except InputError:
        cause = InputError("lesson_encoding")
    except OSError as error:
        cause = InputError("lesson_unreadable", cause=error.strerror)
    raise FileError(1, cause)


@lru_cache(256)
def _checked_lesson(text: str) -> Lesson:
    """Parse a lesson, and check that each of its variants can be run."""
    lesson = read_lesson(text)
    for variant in ("", *lesson["variants"])[bool(lesson["variants"]) :]:
        try:
            _try(lesson, link_of(lesson, variant))
        except InputError as error:
            named = error.message.params.get("line_with") or _faulty_setting(lesson, variant, error)
            raise FileError(_line_of(text, str(named)), error) from None
    return lesson


def _faulty_setting(lesson: Lesson, variant: str, error: InputError) -> str:
    """The text to search for in the file to find the last setting that causes this error."""
    link = link_of(lesson, variant)
    for name in reversed(link):
        try:
            _try(lesson, {other: text for other, text in link.items() if other != name})
        except InputError as other:
            if other.message.key == error.message.key:
                continue
        return f"{name}={link[name]}" if name in lesson["variants"].get(variant, ()) else f"\n{name}:"
    return "---"


def _try(lesson: Lesson, link: Mapping[str, str]) -> None:
    experiment = Experiment(link)
    recording = experiment.recording()
    for changes in read_changes(link["vs"]) if link.get("vs", "") not in ("", *READY) else ():
        Fork(experiment, 0, changes)
    if lesson["page"] == "weight":
        known = Dragging(recording, lesson["drag"]).numbers(0)
        for _, line in lesson["words"][""]["working"]:
            for name in set(re.findall(r"(?<![_^])\{(\w+)\}", line)) - set(known):
                raise InputError("lesson_blank", line_with=f"{{{name}}}", choices=", ".join(known))


def _line_of(text: str, part: str) -> int:
    return text.count("\n", 0, text.find(part) + 1) + 1
