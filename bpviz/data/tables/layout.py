"""Where the table is within a grid: its header and rows, without titles, comments and totals."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from bpviz.data.matching import fold
from bpviz.data.tables import options
from bpviz.data.tables.cells import Mask, Texts, read_numbers
from bpviz.data.tables.grid import Grid
from bpviz.data.tables.options import PREVIEW_CELLS, AmbiguityError, Reading, preview
from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import quote

_TOTAL = r"(?:grand |sub-? ?)?totals?|sum|(?:zwischen)?summe|gesamt|[合总總小共] *[计計]|汇总"
_STATISTIC = (
    r"average|avg|mean|median|min(?:imum)?|max(?:imum)?|std(?:ev)?|count|mittelwert|平均[值分]?|均值|最[大小]值"
)
SKIPPED_ROWS = [f"tables.note.{kind}" for kind in ("comments", "titles", "repeated_header", "footer", "totals")]
_AMOUNT = r"[^\w(（\[]{0,3}\d"  # 1.2k, >200 and 10万+ are no numbers, but they are data and not titles
_RULED = r"[:+]?[-=_]{2}[-=_:+]+|\*{6,}|```\w*"
_SAMPLE_ROWS = 150


class Layout(NamedTuple):
    """`names` has one entry for each column of `body`, which is empty where the file gives no name."""

    body: pd.DataFrame
    names: list[str]
    notes: list[Message]


def find_layout(grid: Grid, reading: Reading, expected: Collection[str] = ()) -> Layout:
    """Find the header and the rows. If nothing else tells, a row with all the `expected` names is the header."""
    if grid.declared:
        return Layout(grid.cells, list(grid.declared), list(grid.notes))
    cells, notes = grid.cells.apply(_bare), list(grid.notes)
    filled = (cells != "").sum(axis=1)
    ruled = cells[0].str.fullmatch(_RULED).astype(bool)
    ruled[ruled] = cells[ruled].map(lambda cell: not cell or bool(re.fullmatch(_RULED, cell))).all(axis=1)
    ruled &= ~cells[0].isin(cells[0][~ruled])  # --- is a grade where rows of data start with it too
    comment = cells[0].str.match(r"#|//|sep=") & (filled <= max(1, filled.median() / 2))
    cells = _without(cells, ruled | comment, "comments", notes)
    if cells.empty:
        raise InputError("table_empty")
    widths = grid.widths[cells.index]
    width = Counter(widths.iloc[-_SAMPLE_ROWS * 10 :].tolist()).most_common(1)[0][0]
    if grid.separator == "tab":
        _close_gaps(cells, widths, width, notes)
    at, start = _find_header(cells, widths, width, reading.header, {fold(name) for name in expected})
    names = [""] * cells.shape[1] if at is None else [" ".join(name.split()) for name in cells.iloc[at]]
    notes += [Message("tables.note.titles", count=skipped)] if (skipped := start - (at is not None)) else []
    notes.append(Message("tables.note.no_header" if at is None else "tables.note.header", line=cells.index[at or 0]))
    body = cells.iloc[start:]
    if at is not None:
        body = _without(body, (body == cells.iloc[at]).all(axis=1), "repeated_header", notes)
    body = _without(body, body.index.isin(_footer(body, reading.totals != "keep")), "footer", notes)
    if reading.totals != "keep":
        body = _without(body, _totals(body, ask=reading.totals is None), "totals", notes)
    if at is not None and widths.iloc[at] == width - 1 and (body[width - 1] != "").any():
        if not _are_row_names(body[0]):
            raise InputError("table_short_header", line=cells.index[at], found=width - 1, wanted=width)
        names = ["", *names[:-1]]  # R writes no name above its row names
        notes.append(Message("tables.note.row_names"))
    if body.empty:
        raise InputError("table_no_rows")
    if len(body) > options.MAX_ROWS:
        raise InputError("table_rows", limit=options.MAX_ROWS)
    _refuse_ragged(body, widths[body.index], width, names)
    used = [column for column in body.columns if names[int(column)] or (body[column] != "").any()]
    body = body if grid.unmerged is None else grid.unmerged.loc[body.index].apply(_bare)
    return Layout(body[used], [names[int(column)] for column in used], notes)


def _bare(cells: Texts) -> Texts:
    cells = cells.str.strip()
    return cells.str.replace(r"^'(.*)'$", r"\1", regex=True) if cells.str.startswith("'").any() else cells


def _without(cells: pd.DataFrame, rows: object, note: str, notes: list[Message]) -> pd.DataFrame:
    dropped = np.asarray(rows, bool)
    if not dropped.any():
        return cells
    notes.append(Message(f"tables.note.{note}", count=int(dropped.sum()), line=cells.index[dropped][0]))
    return cells.loc[~dropped]


def _close_gaps(cells: pd.DataFrame, widths: "pd.Series[int]", width: int, notes: list[Message]) -> None:
    """In a row that is too wide by just its empty cells, tabs were doubled to line the columns up."""
    filled = (cells != "").sum(axis=1)
    width = min(width, int(filled.max()))
    gapped = (filled == width) & (cells.iloc[:, width:] != "").any(axis=1)
    rows = cells[gapped].to_numpy(object)
    if len(rows) and (cells.iloc[:, :width] != "").any().all() and (widths[~gapped] <= width).all():
        cells.loc[gapped] = np.take_along_axis(rows, np.argsort(rows == "", axis=1, kind="stable"), axis=1)
        widths[gapped] = width
        notes.append(Message("tables.note.doubled_tabs", count=len(rows)))


def _find_header(
    cells: pd.DataFrame, widths: "pd.Series[int]", width: int, header: bool | None, expected: set[str]
) -> tuple[int | None, int]:
    """The positions of the header, if there is one, and of the first row of data."""
    top = cells.iloc[:_SAMPLE_ROWS]
    texts = top.to_numpy(object)
    columns = [read_numbers(top[column]) for column in top.columns]
    number = np.column_stack([column.found | (column.convertible & ~column.measures) for column in columns])
    word = ~number & ~np.column_stack([column.missing for column in columns])
    numeric = number[len(top) // 2 :].sum(axis=0) > word[len(top) // 2 :].sum(axis=0)
    words, numbers, filled = word[:, numeric].sum(axis=1), number[:, numeric].sum(axis=1), (texts != "").sum(axis=1)
    written = widths.to_numpy()[: len(top)]
    usual = np.median(filled[len(top) // 2 :])
    sparse = (filled <= usual / 2) | ((filled < usual) & (written < width - 1))
    recurring = (texts[:, 0] == texts[:, :1]).sum(axis=1) > 1  # a row of data with gaps starts as others do
    title = (sparse | (filled > width)) & word[:, 0] & ~recurring & (sparse | (numbers <= words))
    first = int(np.argmin(title[: options.MAX_TITLE_ROWS]))
    if header is False:
        return None, first
    amount = top.apply(lambda column: column.str.match(_AMOUNT)).to_numpy(bool)
    wordy, start = (word & ~amount)[:, numeric].sum(axis=1) > numbers, first
    while start < min(len(top), options.MAX_TITLE_ROWS) and (wordy[start] or title[start]):
        start += 1
    if start > first:  # of several rows of words, the others are titles or units
        named = [row for row in range(first, start) if expected and expected <= set(map(fold, texts[row]))]
        return (named or [max(range(first, start), key=lambda row: (filled[row] <= width, filled[row]))])[0], start
    recurs = (cells.iloc[first + 1 :] == cells.iloc[first]).any().to_numpy() & (texts[first] != "")
    if header or (expected and expected <= set(map(fold, texts[first])) and not recurs.any()):
        return first, first + 1
    is_header = _is_header(texts[first:], number[first], word[first], recurs, numeric)
    if is_header is None:
        previews = {True: preview("names", texts[first]), False: preview("row", texts[first])}
        raise AmbiguityError("header", previews, line=top.index[first], cells=quote(", ".join(texts[first])))
    return (first, first + 1) if is_header else (None, first)


def _is_header(rows: np.ndarray, number: Mask, word: Mask, recurs: Mask, numeric: Mask) -> bool | None:
    """Whether a first row is a header, where it does not plainly put words above numbers. None means unknown."""
    if not number.any() and not recurs.any() and (word[numeric].any() or not numeric.any()):
        return True
    if not numeric.any():
        return False if recurs.mean() > 0.5 else None
    names, below = rows[0][number].tolist(), rows[1:]
    whole = all(name.isdecimal() and len(name) < 10 for name in names) and len(set(names)) > 1 and len(below) > 2
    counts = whole and len(names) > 2 and set(np.diff(list(map(int, names)))) == {1}
    unlike = whole and any(not any(map(str.isdecimal, column)) for column in below[:, number].T)
    if counts and unlike and names[0] == "0":  # as pandas numbers its columns
        return True
    lone_word = any(2 * len(set(column)) <= len(column) for column in below[:, word & ~recurs].T if len(column))
    return None if word[numeric].any() or counts or unlike or lone_word else False


def _are_row_names(cells: Texts) -> bool:
    """Whether the cells are words that all differ, or rising whole numbers. Anything else is a measurement."""
    numbers = read_numbers(cells)
    rising = cells.str.isdecimal().all() and (np.diff(numbers.point) > 0).all()
    return bool(rising or (cells.is_unique and not numbers.found.all()))


def _footer(body: pd.DataFrame, totals: bool) -> list[int]:
    """The lines at the end that hold a total, or a remark in the first cell alone."""
    lines = []
    for position in range(len(body) - 1, max(len(body) - 6, 1), -1):
        row = [cell for cell in body.iloc[position] if cell]
        remark = len(row) == 1 and body.shape[1] > 2 and re.search(r"[^\W\d]\S*[ :：]", body.iloc[position, 0:1].item())
        total = any(
            re.fullmatch(f"(?:{_TOTAL}):?", fold(cell)) and (body == cell).any(axis=1).sum() == 1 for cell in row
        )
        if not remark and not (totals and total):
            break
        lines.append(int(body.index[position]))
    return lines


def _totals(body: pd.DataFrame, ask: bool) -> Mask:
    """The rows that seem to sum up others.

    "Average" is also a grade, and "Max" a name. Such a word counts only where all its rows have gaps, or where it
    stands once, among the last rows.
    """
    found = np.zeros(len(body), bool)
    filled = (body != "").sum(axis=1)
    gaps = filled < filled.median()
    for cells in (body[column] for column in body.columns):
        found |= cells.str.contains(rf"(?i)^(?:{_TOTAL})(?:[ :：]|$)| (?:{_TOTAL})[:：]?$").to_numpy(bool)
        statistics = cells[cells.str.fullmatch(rf"(?i)(?:.* )?(?:{_STATISTIC})[.:：]?")]
        last = statistics.index.isin(body.index[-8:]) & ~statistics.duplicated(keep=False)
        found |= body.index.isin(statistics.index[last | gaps[statistics.index].groupby(statistics).transform("all")])
    if ask and found.any():
        rows = [", ".join(filter(None, row)) for row in body[found].iloc[:PREVIEW_CELLS].to_numpy(object)]
        previews = {"skip": preview("skipped", rows), "keep": preview("kept", rows)}
        raise AmbiguityError("totals", previews, line=body.index[found][0], count=int(found.sum()))
    return found


def _refuse_ragged(body: pd.DataFrame, widths: "pd.Series[int]", width: int, names: list[str]) -> None:
    """A separator at the end of a row is harmless, but a cell too many or too few shifts the others."""
    named = max((place + 1 for place, name in enumerate(names) if name), default=0)
    filled = body != ""
    used = np.flatnonzero(filled.iloc[:, :width].any())
    wanted = named if (widths == named).any() and named else max(named, int(used.max(initial=0)) + 1)
    ragged = (widths < wanted) | filled.iloc[:, wanted:].any(axis=1)
    if ragged.any():
        row = int(ragged.to_numpy().argmax())
        raise InputError("table_ragged", line=body.index[row], found=widths.iloc[row], wanted=wanted)
    usual = np.flatnonzero(filled.mean() > 0.5)
    beyond = filled.iloc[:, max(named, usual.max(initial=0) + 1) :].any(axis=1)
    if beyond.any() and not filled[beyond].iloc[:, usual].all(axis=1).any():  # each row that reaches further has a gap
        raise InputError("table_shifted", line=body.index[beyond][0], count=int(beyond.sum()))
