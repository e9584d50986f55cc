"""The limits on a table, and what a user may say about how to read one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Integral
from typing import Any, TypeAlias

from bpviz.errors import InputError
from bpviz.text import Message, t
from bpviz.validation import flag, one_of, quote

MAX_BYTES = 20 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_ROWS = 200_000
MAX_INPUTS = 1_000
MAX_CELLS = 10_000_000
MAX_COLUMNS = 1_100  # room for a target and for columns that are left out
MAX_TITLE_ROWS = 50

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
TASKS = ("classes", "quantity")
CHOICES = {
    "separator": tuple(SEPARATORS),
    "totals": ("skip", "keep"),
    "decimal": ("point", "comma"),
    "stray": ("number", "missing", "category"),
    "na": ("missing", "category"),
}
BY_COLUMN = ("decimal", "stray", "na", "match_case")
PREVIEW_CELLS = 6

Answer: TypeAlias = str | Mapping[str, str] | None  # for the whole table, or by column name


@dataclass(frozen=True)
class Reading:
    """How to read a file. What is left as None is worked out from its content, or asked."""

    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    totals: str | None = None
    decimal: Answer = None
    stray: Answer = None  # what to make of cells that are not plain numbers, in a column of numbers
    na: Answer = None  # what to make of NA among categories
    match_case: bool | Mapping[str, bool] | None = None  # whether Aa and aa, or 3.1 and 3.10, are two categories

    def __post_init__(self) -> None:
        for name in (*CHOICES, "match_case"):
            if (given := getattr(self, name)) is not None:
                for answer in given.values() if name in BY_COLUMN and isinstance(given, Mapping) else [given]:
                    one_of(name, answer, CHOICES[name]) if name in CHOICES else flag(name, answer)
        if self.header is not None:
            object.__setattr__(self, "header", flag("header", self.header))
        if isinstance(self.sheet, bool) or not isinstance(self.sheet, str | Integral | None):
            raise InputError("table_sheet_type", value=quote(self.sheet))
        try:
            "".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError, ValueError):
            raise InputError("table_encoding_name", value=quote(self.encoding)) from None

    @property
    def by_column(self) -> dict[str, Mapping[str, str]]:
        """The options that were given column by column."""
        return {name: given for name in BY_COLUMN if isinstance(given := getattr(self, name), Mapping)}

    def for_column(self, column: str) -> "Reading":
        """With the answers that hold for one column."""
        answers: dict[str, Any] = {name: given.get(column) for name, given in self.by_column.items()}
        return replace(self, **answers)


def preview(kind: str, cells: Iterable[object]) -> Message:
    """A few cells, as one answer would read them."""
    return Message(f"tables.preview.{kind}", cells=" | ".join(map(quote, islice(cells, PREVIEW_CELLS))))


class AmbiguityError(InputError):
    """The file can be read in several ways.

    `option` names the field of `Reading` that settles it, for one `column` or for the file, and `previews` shows what
    each answer would give.
    """

    def __init__(
        self, option: str, previews: Mapping[Any, Message] | None = None, column: str | None = None, /, **params: object
    ) -> None:
        super().__init__(f"table_ask_{option}", **params)
        self.option, self.previews, self.column = option, dict(previews or {}), column

    def __str__(self) -> str:
        how = t(f"error.table_pass{'_column' if self.column else ''}", option=self.option, column=repr(self.column))
        answers = (f"  {self.option}={answer!r}  {cells.render()}" for answer, cells in self.previews.items())
        return "\n".join([f"{super().__str__()} {how}", *answers])
