"""Files that a spreadsheet will open."""

import csv
import io
import re
from collections.abc import Iterable


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Text stays text, and the byte order mark lets spreadsheets read any script."""
    with io.TextIOWrapper(file := io.BytesIO(), "utf-8-sig", newline="", write_through=True) as text:
        csv.writer(text).writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
        return file.getvalue().decode()


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet would take it for a formula. A plain number stays as it is."""
    formula = cell.startswith(("\t", "\r", "\n")) or cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return "'" + cell if formula and not re.fullmatch(r"[-+](\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?", cell) else cell
