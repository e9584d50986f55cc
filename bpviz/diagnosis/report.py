"""A verdict on a student's numbers, and how it reads in a terminal and in a notebook."""

import re
import textwrap
import traceback
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from bpviz.engine.network import Network
from bpviz.health.findings import Finding
from bpviz.text import LANGUAGES, Message

Words = Message | str


class Block(NamedTuple):
    """A "verdict", a "heading", a "sentence", a "table" or a "quote". All but a table have one cell.

    A quote is the student's own text. Anything else may hold `_{...}` and `^{...}`.
    """

    kind: str
    rows: Sequence[Sequence[Words]]

    def cells(self, lang: str = "en") -> list[list[str]]:
        """The rows in one language."""
        return [[cell if isinstance(cell, str) else cell.render(lang) for cell in row] for row in self.rows]

    def as_plain(self, lang: str = "en") -> dict[str, object]:
        """As the player takes it."""
        return {"kind": self.kind, "rows": self.cells(lang)}


def say(key: str, kind: str = "sentence", /, **params: object) -> Block:
    """A block of one string from the catalogue."""
    return Block(kind, [[Message(f"diagnose.{key}", **params)]])


def quoted(error: BaseException) -> Block:
    """The last frames of what a student's code raised, without our own call of it."""
    frames = traceback.format_tb(error.__traceback__)[1:][-3:]
    return Block("quote", [["".join([*frames, *traceback.format_exception_only(error)]).rstrip()]])


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """What `debug`, `diagnose` or a `Recorder` found. Print it, or let a notebook show it.

    `verdict` is "right", "wrong" or "unknown", and `ok` is True only for "right". `file` and `line` say where the
    first wrong value is made, or are None. `mistakes` names only what reproduces the numbers, so it may be empty.
    """

    verdict: str
    blocks: Sequence[Block]
    mistakes: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()  # the blocks, with layers counted from 1: "W1", "b1"
    places: Iterable[int] = ()  # of the wrong parameters, in the unrolled network
    gradient: Network | None = None  # the user's, in the shape of their network
    rate: float | None = None  # of a loop, for the batch's mean gradient
    momentum: float | None = None
    file: str | None = None
    line: int | None = None
    findings: tuple[Finding, ...] = ()  # of a loop: the other reasons why it does not learn

    @property
    def ok(self) -> bool:
        """Whether the verdict is "right"."""
        return self.verdict == "right"

    def as_plain(self) -> dict[str, Any]:
        """What a saved run keeps of it. The words are written out, so that they outlast our catalogue."""
        words = {lang: [[block.kind, block.cells(lang)] for block in self.blocks] for lang in LANGUAGES}
        return {"ok": self.ok, "verdict": self.verdict, "places": list(map(int, self.places)), "words": words}

    @classmethod
    def from_plain(cls, plain: dict[str, Any], lang: str) -> "Report":
        """The inverse, in one language."""
        return cls(plain["verdict"], [Block(*block) for block in plain["words"][lang]], places=plain["places"])

    def __repr__(self) -> str:
        return "\n\n".join(map(_as_text, self.blocks))

    def _repr_html_(self) -> str:
        return f"<div>{''.join(map(_as_html, self.blocks))}</div>"


def _as_text(block: Block) -> str:
    if block.kind == "quote":
        return textwrap.indent(block.cells()[0][0], "    ")
    rows = [[re.sub(r"_\{(.*?)\}", r"[\1]", re.sub(r"\^\{(.*?)\}", r"\1", c)) for c in row] for row in block.cells()]
    if block.kind != "table":
        return textwrap.fill(rows[0][0], 100)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("    " + "    ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _as_html(block: Block) -> str:
    def marked(text: str) -> str:
        return re.sub(r"_\{(.*?)\}", r"<sub>\1</sub>", re.sub(r"\^\{(.*?)\}", r"<sup>\1</sup>", escape(text)))

    def row_of(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align: left">{marked(cell)}</{tag}>' for cell in cells) + "</tr>"

    first, *rest = block.cells()
    if block.kind == "quote":
        return f"<pre>{escape(first[0])}</pre>"
    if block.kind == "table":
        return f"<table>{row_of('th', first)}{''.join(row_of('td', row) for row in rest)}</table>"
    return f"<p>{marked(first[0])}</p>" if block.kind == "sentence" else f"<p><b>{marked(first[0])}</b></p>"
