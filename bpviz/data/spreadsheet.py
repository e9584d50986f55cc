"""Users' text in files that a spreadsheet will open."""

import re


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet would take it for a formula. A plain number stays as it is."""
    formula = cell.startswith(("\t", "\r", "\n")) or cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return "'" + cell if formula and not re.fullmatch(r"[-+](\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?", cell) else cell
