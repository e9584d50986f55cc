"""The four tables as CSV, Markdown and LaTeX. They hold only our own symbols and numbers, never a user's text."""

import re
from collections.abc import Callable, Iterator

from bpviz.data.spreadsheet import csv_text
from bpviz.equations.conditions import conditions
from bpviz.equations.tables import Tables, Value
from bpviz.text import t

MAX_BATCH_ROWS = 100  # a batch up to this size is listed whole, so that its update can be worked out
Grid = list[list[str]]
_SCRIPT = r"([_^])\{([^}]*)\}"
_LATEX = {"θ": r"\theta ", "Θ": r"\Theta ", "δ": r"\delta ", "Δ": r"\Delta ", "×": r"\times ", "∞": r"\infty "}
_LATEX |= {"∂": r"\partial ", "′": "{}'{}", "Err": r"\mathit{Err}", "  ": r"\quad ", "[1 ": r"[1\;"}


def _grids(tables: Tables, places: int, blank: bool) -> Iterator[tuple[str, str, Grid]]:
    """Each table's section title (for the first of a section only), its caption, and its cells."""
    batch = {"batch": [tables.batch()]} if 1 < tables.work.batch_size <= MAX_BATCH_ROWS else {}
    for section, members in (batch | tables.sections()).items():
        for index, table in enumerate(members):
            rows = [
                [cell.text(places, blank).replace("−", "-") if isinstance(cell, Value) else cell for cell in row]
                for row in table.rows
            ]
            yield "" if index else t(f"table.{section}", tables.work.lang), table.caption, [list(table.header), *rows]


def to_csv(tables: Tables, places: int, blank: bool) -> str:
    """The tables as CSV, one under another. Results have `places` decimals, or are left `blank`."""
    rows: Grid = [[conditions(tables.work)], []]
    for title, caption, grid in _grids(tables, places, blank):
        rows += [*([text] for text in (title, caption) if text), *grid, []]
    return csv_text([re.sub(_SCRIPT, r"\2", cell) for cell in row] for row in rows)


def to_markdown(tables: Tables, places: int, blank: bool) -> str:
    """The tables as Markdown, with HTML subscripts. The arguments are those of `to_csv`."""
    parts = [conditions(tables.work)]
    for title, caption, grid in _grids(tables, places, blank):
        rows = [grid[0], ["---", *["---:"] * (len(grid[0]) - 1)], *grid[1:]]
        parts += [title and f"## {title}", caption, "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    return html_scripts("\n\n".join(filter(None, parts)) + "\n")


def html_scripts(markup: str) -> str:
    """Replace `_{...}` and `^{...}` with HTML subscripts and superscripts."""
    return re.sub(_SCRIPT, lambda part: "<{0}>{1}</{0}>".format("sub" if part[1] == "_" else "sup", part[2]), markup)


def to_latex(tables: Tables, places: int, blank: bool) -> str:
    """The tables as LaTeX `tabular`s, which need no package in English. The arguments are those of `to_csv`."""
    parts = [conditions(tables.work)]
    for title, caption, grid in _grids(tables, places, blank):
        rows = "".join(" & ".join(map(_latex, row)) + " \\\\ \\hline\n" for row in grid)
        tabular = f"\\begin{{tabular}}{{|l|{'r|' * (len(grid[0]) - 1)}}} \\hline\n{rows}\\end{{tabular}}"
        parts += [title and f"\\subsection*{{{title}}}", caption and _latex(caption), tabular]
    return "\n\n".join(filter(None, parts)) + "\n"


def _latex(text: str) -> str:
    """One cell as LaTeX. An empty cell gets room to write in."""
    if not text:
        return r"\hspace{3em}"
    if not re.search(r"[\d_^∞′]", text):
        return text
    for sign, command in _LATEX.items():
        text = text.replace(sign, command)
    return "$" + re.sub(r"(?<=\d)e(-?\d+)", r"\\cdot 10^{\1}", text) + "$"


FORMATS: dict[str, Callable[[Tables, int, bool], str]] = {"csv": to_csv, "md": to_markdown, "tex": to_latex}
