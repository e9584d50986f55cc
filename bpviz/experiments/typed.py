"""Numbers that a user types or pastes: rows of data, weights and biases."""

import math
import re
import unicodedata
from collections.abc import Iterable

from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import quote

MAX_NUMBERS = 600  # in one setting; they all have to fit into a link
MAX_BRANCHES = 20  # how often a run may continue from moved weights; opening its link retrains each part

Matrix = list[list[float]]


def plain_signs(text: str) -> str:
    """Replace full-width digits with ASCII ones, and the dashes of word processors and PDFs with a minus sign."""
    return re.sub("[\u2010-\u2014\u2212]", "-", unicodedata.normalize("NFKC", text))


def read_matrix(text: str, name: Message, shape: tuple[int | None, int | None] = (None, None)) -> Matrix:
    """Parse a matrix as Python, NumPy, Octave or a spreadsheet writes it. `shape` has the sizes that are known.

    A vector of known length may be a row or a column. An `InputError` names the row and the column of a fault.
    """
    if len(text) > 100 * MAX_NUMBERS:
        raise InputError("typed_too_many", name=name, limit=MAX_NUMBERS)
    plain = re.sub(r"(np\.)?array\(|^\s*\w+\s*=", " ", plain_signs(text))
    lines = [line.strip(" \t\r,") for line in re.split(r"[;\n\])]", re.sub(r"[\[(]", " ", plain))]
    rows = [_read_row(line, name, row) for row, line in enumerate(filter(None, lines), 1)]
    if not rows:
        raise InputError("typed_empty", name=name)
    if sum(map(len, rows)) > MAX_NUMBERS:
        raise InputError("typed_too_many", name=name, limit=MAX_NUMBERS)
    height, width = shape
    if len(rows) == 1 and width in (1, None) and height == len(rows[0]) > 1:
        return [[value] for value in rows[0]]
    if height == 1 and width == len(rows) and all(len(row) == 1 for row in rows):
        return [[value for (value,) in rows]]
    wanted = width or len(rows[0])
    for row, values in enumerate(rows, 1):
        if len(values) != wanted:
            key = "typed_missing" if len(values) < wanted else "typed_extra"
            raise InputError(key, name=name, row=row, column=min(len(values), wanted) + 1, wanted=wanted)
    if height and len(rows) != height:
        raise InputError("typed_rows", name=name, found=len(rows), wanted=height)
    return rows


def _read_row(line: str, name: Message, row: int) -> list[float]:
    # A spreadsheet separates cells by tabs, so a comma inside one of them is a decimal comma.
    if "\t" in line and ",\t" not in line:
        cells = line.replace(",", ".").split("\t")
    elif re.search(r"\d +[-+]?\d", line) and not re.search(r"\.|,\s|\s,|,\S*,", line):  # also in "0,2 -0,3"
        cells = line.replace(",", ".").split()
    else:
        cells = re.split(r"\s*,\s*|\s+", line)
    values = []
    for column, cell in enumerate(cells, 1):
        try:
            value = float(cell)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError("typed_cell", name=name, row=row, column=column, value=quote(cell))
        values.append(value)
    return values


def write_matrix(rows: Iterable[Iterable[float]], between: str = ",", below: str = ";") -> str:
    """A matrix as text, at full precision. `between` separates the numbers of a row, and `below` the rows."""
    return below.join(between.join(write_value(float(value)) for value in row) for row in rows)


def read_layers(text: str, name: str) -> list[Matrix]:
    """Parse one matrix for each layer, separated by "|"."""
    parts = text.split("|") if text.strip() else []
    layers = [read_matrix(part, Message("name.layer_of", name=name, layer=n)) for n, part in enumerate(parts)]
    if sum(len(row) for matrix in layers for row in matrix) > MAX_NUMBERS:
        raise InputError("typed_too_many", name=name, limit=MAX_NUMBERS)
    return layers


def read_moves(text: str) -> Matrix:
    """Parse the setting `moved`: a row for each time that weights were set by hand.

    A row has the epoch, then each weight's index and its new value.
    """
    name, lines = Message("name.moved"), text.split(";") if text.strip() else []
    if len(lines) > MAX_BRANCHES:
        raise InputError("too_many_moves", limit=MAX_BRANCHES)
    rows = [read_matrix(line, name)[0] for line in lines]
    if sum(map(len, rows)) > MAX_NUMBERS:
        raise InputError("typed_too_many", name=name, limit=MAX_NUMBERS)
    for epoch, *pairs in rows:
        if not pairs or len(pairs) % 2 or not all(index >= 0 and index.is_integer() for index in (epoch, *pairs[::2])):
            raise InputError("moves_text", value=quote(text))
    return rows


def write_value(value: object) -> str:
    """A setting's value as text for a link: commas within a row, semicolons between rows, "|" between layers."""
    if isinstance(value, list | tuple):
        depth, inner = 0, value
        while inner and isinstance(inner[0], list | tuple):
            depth, inner = depth + 1, inner[0]
        return ",;|"[depth].join(map(write_value, value))
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return repr(value + 0).removesuffix(".0")  # adding 0 turns -0 into 0
    return "" if value is None else str(value)
