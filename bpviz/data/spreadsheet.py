"""Files that a spreadsheet will open."""

import csv
import io
import re
from collections.abc import Iterable

# A number, or signs alone, as in the grades + and ++: neither can name a function, a cell or a program.
_HARMLESS = re.compile(r"[-+][\d.,]+([eE][-+]?\d+)?%?|[-+＋－][-+＋－/]*")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV. No cell can run as a formula, and the byte order mark lets spreadsheets read any script."""
    with io.TextIOWrapper(file := io.BytesIO(), "utf-8-sig", newline="", write_through=True) as text:
        csv.writer(text).writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
        return file.getvalue().decode()


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet would take it for a formula."""
    formula = cell.startswith(("\t", "\r", "\n")) or cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return "'" + cell if formula and not _HARMLESS.fullmatch(cell) else cell
