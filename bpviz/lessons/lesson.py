"""A lesson as it was read from its file. It is plain data, so a static site can store it as JSON."""

from typing import Any, TypedDict

from bpviz.errors import InputError

Node = str | list[Any]  # text, or [tag, attributes, children]
Link = dict[str, str]


class Words(TypedDict):
    """A lesson's text in one language."""

    title: str
    body: list[Node]
    working: list[tuple[int, str]]  # lines for the picture's numbers, each after so many questions


class Lesson(TypedDict):
    """An experiment and a moment on one page, with text beside it. `docs/lessons.md` describes each field."""

    page: str
    link: Link
    variants: dict[str, Link]
    notation: str
    controls: list[str]
    hide: list[str]
    reveal: list[str]
    printed: dict[str, str]
    printed_errors: dict[str, str]
    drag: str
    range: list[float]
    curve: str
    words: dict[str, Words]  # by language; "" is the lesson's own file


class FileError(Exception):
    """Why a lesson's file cannot be used, and on which line."""

    def __init__(self, line: int, cause: InputError) -> None:
        self.line, self.cause = line, cause.message


def link_of(lesson: Lesson, variant: str = "") -> Link:
    """The link of a variant, or of the lesson if it has none."""
    return lesson["link"] | lesson["variants"].get(variant, {})


def words_in(lesson: Lesson, lang: str) -> Words:
    """A lesson's text in this language, or else its original text."""
    return lesson["words"].get(lang, lesson["words"][""])
