"""The limits on a table, and what a user may say about how to read one."""

import codecs
from dataclasses import dataclass

from bpviz.engine.checks import one_of, quote
from bpviz.errors import InputError

MAX_BYTES = 20 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_ROWS = 200_000
MAX_INPUTS = 1_000
MAX_CELLS = 10_000_000
MAX_COLUMNS = 1_100  # room for a target and for columns that are left out
MAX_TITLE_ROWS = 50

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
TASKS = ("classes", "quantity")
CHOICES = {"separator": tuple(SEPARATORS), "decimal": ("point", "comma"), "stray": ("missing", "category")}


@dataclass(frozen=True)
class Reading:
    """How to read a file. What is left as None is worked out from its content, or asked."""

    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    decimal: str | None = None
    stray: str | None = None  # what to make of a few words in a column of numbers
    match_case: bool = False

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) is not None:
                one_of(name, getattr(self, name), choices)
        if self.header is not None and not isinstance(self.header, bool):
            raise InputError("table_header_option", value=quote(self.header))
        try:
            codecs.lookup(self.encoding or "utf-8")
        except (LookupError, TypeError):
            raise InputError("table_encoding_name", value=quote(self.encoding)) from None


class AmbiguityError(InputError):
    """The file can be read in two ways. `option` names the field of `Reading` that settles it."""

    def __init__(self, option: str, /, **params: object) -> None:
        super().__init__(f"table_ask_{option}", **params)
        self.option = option

    def __str__(self) -> str:
        return f"{super().__str__()} {InputError(f'table_pass_{self.option}')}"
