"""A table as it was understood: named columns, each of numbers or of categories."""

from collections.abc import Collection, Sequence
from functools import cached_property
from numbers import Integral

import numpy as np

from bpviz.data.tables import options
from bpviz.data.tables.cells import Categories, Numbers, Texts, fold, read_categories, read_numbers
from bpviz.data.tables.delimited import read_delimited
from bpviz.data.tables.grid import Grid
from bpviz.data.tables.layout import find_layout
from bpviz.data.tables.options import AmbiguityError, Reading
from bpviz.data.tables.workbook import read_workbook
from bpviz.engine.arrays import Array
from bpviz.engine.checks import quote
from bpviz.errors import InputError

_LARGEST = 1e150  # its square, which scaling needs, is still a float
_FEW_VALUES = 10


class Field:
    """One column. The index of `cells` holds each row's line in the file."""

    def __init__(self, name: str, cells: Texts, reading: Reading, named: bool = True) -> None:
        self.name, self.cells, self.reading, self.named = name, cells, reading, named
        self.numbers: Numbers = read_numbers(cells, name)
        self.words = ~self.numbers.found & ~self.numbers.missing
        self.usual_decimal: str | None = None  # what the rest of the table suggests

    @cached_property
    def numeric(self) -> bool:
        """Whether it is all numbers, or so nearly that its words look like slips, or like numbers in another unit."""
        found, words = int(self.numbers.found.sum()), int(self.words.sum())
        if not words or not found or self.reading.stray == "category":
            return found > 0 and not words
        if self.mixes_units and self.cells.nunique() > _FEW_VALUES:
            return True
        if found <= words:
            return False
        if self.cells[self.numbers.found].nunique() <= _FEW_VALUES:  # such as 0, 1, 2 and "3+"
            return words == 1 and found >= 4
        return found >= 9 * words or self.cells[self.words].nunique() <= 3

    @property
    def mixes_units(self) -> bool:
        """Whether all that keeps it from being numbers is their units."""
        return bool(self.words.any() and np.array_equal(self.words, self.numbers.measures))

    @cached_property
    def categories(self) -> Categories:
        """The cells as categories."""
        return read_categories(self.cells, self.reading.match_case)

    @cached_property
    def missing(self) -> int:
        """The number of cells without a value."""
        return int((~self.numbers.found).sum() if self.numeric else (self.categories.codes < 0).sum())

    @cached_property
    def distinct(self) -> int:
        """The number of different values."""
        if self.numeric:
            return len(np.unique(self.numbers.values("point")[self.numbers.found]))
        return len(self.categories.names)

    def place(self, rows: np.ndarray) -> dict[str, object]:
        """The first of some cells, for a message."""
        row = int(rows.argmax())
        return {"name": quote(self.name), "line": self.cells.index[row], "value": quote(self.cells.iloc[row])}

    def values(self) -> Array:
        """The cells as numbers, with NaN for the missing ones."""
        if self.words.any() and self.reading.stray != "missing":
            raise AmbiguityError("stray", count=int(self.words.sum()), **self.place(self.words))
        marks = self.numbers.marks
        decimal = self.reading.decimal or (marks.pop() if len(marks) == 1 else None if marks else self.usual_decimal)
        if decimal is None and (doubtful := self.numbers.doubtful).any():
            raise AmbiguityError("decimal", **self.place(doubtful))
        values = self.numbers.values(decimal or "point")
        if (huge := np.abs(values) > _LARGEST).any():
            raise InputError("table_infinite", **self.place(huge))
        return values


class Table:
    """A file's content. A row that holds the `expected` names is its header, if nothing else tells.

    Without a header, those name its columns, if they are as many.
    """

    def __init__(self, content: bytes, reading: Reading, expected: Collection[str] = ()) -> None:
        grid = read_grid(content, reading)
        body, names, self.notes = find_layout(grid, reading.header, expected)
        self.sheets, self.sheet, self.rows = grid.sheets, grid.sheet, len(body)
        usual = list(expected) if not any(names) and len(names) == len(expected) else _unique(names)
        self.fields = [
            Field(name, body[column], reading, bool(given))
            for name, given, column in zip(usual, names, body.columns, strict=True)
        ]
        share_decimal(self.fields, point_is_usual=grid.separator != "semicolon")

    def find(self, wanted: object) -> Field:
        """The column with this name, in any letter case, or at this position."""
        if isinstance(wanted, Integral) and not isinstance(wanted, bool):
            if not -len(self.fields) <= int(wanted) < len(self.fields):
                raise InputError("table_position", value=wanted, last=len(self.fields) - 1)
            return self.fields[int(wanted)]
        if field := self.named(str(wanted)):
            return field
        names = ", ".join(quote(field.name) for field in self.fields[:30])
        raise InputError("table_no_column", value=quote(wanted), names=names)

    def named(self, name: str) -> Field | None:
        """The column with this name, if there is one."""
        for key in (str, fold, lambda text: fold(text).replace("_", "").replace(" ", "")):
            sought = key(name)
            if found := next((field for field in self.fields if key(field.name) == sought), None):
                return found
        return None


def read_grid(content: bytes, reading: Reading) -> Grid:
    """The content decides what kind of file this is, never the name."""
    if len(content) > options.MAX_BYTES:
        raise InputError("table_bytes", limit=options.MAX_BYTES // 2**20)
    if content.startswith(b"PK\x03\x04"):
        return read_workbook(content, reading.sheet)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("table_old_workbook")
    return read_delimited(content, reading)


def share_decimal(fields: Sequence[Field], point_is_usual: bool) -> None:
    """Let columns that show their decimal mark speak for those that do not."""
    marks = {mark for field in fields if field.numeric for mark in field.numbers.marks}
    for field in fields:
        if len(marks) == 1:
            field.usual_decimal = next(iter(marks))
        elif point_is_usual and not field.cells[field.numbers.doubtful].str.contains(",").any():
            field.usual_decimal = "point"


def _unique(names: Sequence[str]) -> list[str]:
    """A column without a name is called by its position, and a repeated name is numbered."""
    unique: dict[str, None] = {}
    for position, given in enumerate(names):
        name = base = given or f"x{position + 1}"
        copy = 1
        while name in unique:
            copy += 1
            name = f"{base} ({copy})"
        unique[name] = None
    return list(unique)
