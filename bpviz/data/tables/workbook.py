"""From an .xlsx workbook to the grid of one sheet."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

import pandas as pd

from bpviz.data.tables import options
from bpviz.data.tables.grid import SHEET_ROWS, Grid, cell_text, check_size
from bpviz.engine.checks import quote
from bpviz.errors import InputError
from bpviz.text import Message


def read_workbook(content: bytes, wanted: str | int | None) -> Grid:
    import openpyxl  # noqa: PLC0415  slow to load, and text files do without it

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > options.MAX_UNPACKED_BYTES:
                raise InputError("table_unpacked", limit=options.MAX_UNPACKED_BYTES // 2**20)
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and extensions, which do not matter here
            closing(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book,
        ):
            sizes = {sheet.title: _first_cells(sheet) for sheet in book.worksheets}
            title = _choose_sheet(sizes, wanted)
            check_size(_full_rows(book[title]), 1)
            rows = dict(_sheet_rows(book[title]))
    except InputError:
        raise
    except Exception as cause:  # a damaged workbook fails in any of the zip, XML and cell readers
        raise InputError("table_workbook") from cause
    if not rows:
        raise InputError("table_empty")
    cells = pd.DataFrame(list(rows.values()), index=list(rows)).fillna("").astype(str)
    sheets = tuple(name for name, size in sizes.items() if size)
    notes = [Message("tables.note.sheet", name=title, count=len(sheets))]
    return Grid(cells, pd.Series(cells.shape[1], index=cells.index), notes, "", sheets, title)


def _first_cells(sheet: Any) -> int:
    sheet.reset_dimensions()  # the size that a sheet claims is often wrong
    return sum(cell is not None for row in islice(sheet.values, options.MAX_TITLE_ROWS * 2) for cell in row)


def _choose_sheet(sizes: dict[str, int], wanted: str | int | None) -> str:
    """Unless told, the first sheet that is more than a cover or a few notes."""
    if wanted is None:
        return next(name for name, size in sizes.items() if 2 * size >= max(sizes.values()))
    if isinstance(wanted, int) and 0 <= wanted < len(sizes):
        return list(sizes)[wanted]
    if not isinstance(wanted, str) or wanted not in sizes:
        raise InputError("table_sheet", value=quote(wanted), names=", ".join(sizes))
    return wanted


def _full_rows(sheet: Any) -> int:
    """At least this many rows end in a value. Counting them takes a moment, where parsing them takes a minute."""
    with sheet._get_source() as source:  # openpyxl has no public way to a sheet's XML
        return sum(chunk.count(b"</c></row>") for chunk in iter(lambda: source.read(2**20), b""))


def _sheet_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """Row by row, so that a limit stops the reading."""
    count = widest = 0
    for number, row in enumerate(islice(sheet.values, SHEET_ROWS), 1):
        cells = list(map(cell_text, row))
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            count, widest = count + 1, max(widest, len(cells))
            check_size(count, widest)
            yield number, cells
