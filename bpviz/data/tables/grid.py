"""From a file's bytes to a grid of text cells, whose rows keep the numbers that they have in the file."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple

import chardet
import pandas as pd

from bpviz.data.tables import options
from bpviz.data.tables.options import SEPARATORS, Reading
from bpviz.engine.checks import quote
from bpviz.errors import InputError
from bpviz.text import Message

# What spreadsheets write. Among all the encodings that exist, a small file's few accents would fit dozens.
ENCODINGS = ("utf-8", "utf-16", "gb18030", "cp1252", "big5hkscs", "cp932", "cp949", "cp1251")
_CANDIDATES = (*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32")
_SAMPLE_LINES = 200
_SHEET_ROWS = 1_048_576  # the most that a spreadsheet program writes


class Grid(NamedTuple):
    """`widths` counts the cells that each row was written with."""

    cells: pd.DataFrame
    widths: "pd.Series[int]"
    notes: list[Message]
    separator: str = ""
    sheets: tuple[str, ...] = ()
    sheet: str = ""


def read_grid(content: bytes, reading: Reading) -> Grid:
    """The content decides what kind of file this is, never the name."""
    if len(content) > options.MAX_BYTES:
        raise InputError("table_bytes", limit=options.MAX_BYTES // 2**20)
    if content.startswith(b"PK\x03\x04"):
        return _workbook(content, reading.sheet)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("table_old_workbook")
    return _text(content, reading)


def _check_size(rows: int, columns: int) -> None:
    """A first check, while reading. It leaves room for titles, and the exact one follows."""
    if rows > options.MAX_ROWS + options.MAX_TITLE_ROWS:
        raise InputError("table_rows", limit=options.MAX_ROWS)
    if columns > options.MAX_COLUMNS:
        raise InputError("table_columns", count=columns, limit=options.MAX_INPUTS)
    if rows * columns > 1.1 * options.MAX_CELLS:
        raise InputError("table_cells", limit=options.MAX_CELLS)


def _text(content: bytes, reading: Reading) -> Grid:
    encoding = (
        reading.encoding
        or chardet.detect(content, max_bytes=options.MAX_BYTES, include_encodings=_CANDIDATES)["encoding"]
    )
    if encoding is None:
        raise InputError("table_not_text")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError("table_encoding", encoding=encoding, line=content.count(b"\n", 0, error.start) + 1) from None
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").rstrip("\n\x1a ")
    if not text.strip():
        raise InputError("table_empty")
    if not re.search(r"[,;\t|]", text):  # as typed with a Chinese keyboard
        text = text.replace("，", ",").replace("；", ";")
    name = reading.separator or _separator(text)
    if name == "space":
        text = re.sub(r"(?m)(?<! ) +$", "", text.replace("\t", " ")).removeprefix("# ")  # as NumPy marks a header
    lines, widths, blank = _survey(text, SEPARATORS[name])
    if not lines:
        raise InputError("table_empty")
    try:
        cells = pd.read_csv(
            io.BytesIO("".join(_kept(text, blank)).encode()),
            sep=SEPARATORS[name],
            names=range(max(widths)),
            dtype=str,
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        ).set_axis(lines)
    except ValueError:
        raise InputError("table_quote", line=lines[-1]) from None
    notes = [Message(f"tables.note.{name}", encoding=encoding.upper())]
    notes += [Message("tables.note.blank", count=len(blank))] if blank else []
    return Grid(cells, pd.Series(widths, index=lines), notes, name)


def _kept(text: str, blank: set[int]) -> Iterator[str]:
    return (line for number, line in enumerate(io.StringIO(text), 1) if number not in blank)


def _survey(text: str, separator: str) -> tuple[list[int], list[int], set[int]]:
    """Each row's line and width, which pandas does not tell, and the blank lines. It stops at a limit."""
    lines: list[int] = []
    widths, blank, widest, line = [], set(), 0, 1
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            if any(map(str.strip, row)) or reader.line_num > line:
                lines.append(line)
                widths.append(len(row))
                widest = max(widest, len(row))
                _check_size(len(lines), widest)
            else:
                blank.add(line)
                if len(blank) > _SHEET_ROWS:
                    raise InputError("table_rows", limit=options.MAX_ROWS)
            line = reader.line_num + 1
    except csv.Error:
        raise InputError("table_quote", line=line) from None
    return lines, widths, blank


def _separator(text: str) -> str:
    """The one that gives rows of equal width and, between two that do, more cells that are numbers."""
    sample = [line for line in islice(io.StringIO(text[:120_000]), _SAMPLE_LINES) if line.strip()]

    def score(name: str) -> float:
        lines = [line.replace("\t", " ").strip() for line in sample] if name == "space" else sample
        rows = list(csv.reader(lines, delimiter=SEPARATORS[name], skipinitialspace=True))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths or (name == "space" and 2 * widths.total() < len(rows)):
            return 0.0
        cells = [cell.strip() for row in rows for cell in row]
        numbers = sum(bool(re.fullmatch(r"[-+]?\d*[.,]?\d+", cell)) for cell in cells) / len(cells)
        even = (max(widths.values()) + widths.total()) / (2 * len(rows))
        return even + numbers / 2 - (0.25 if name == "space" else 0)  # spaces turn up inside cells too

    scores = {name: score(name) for name in SEPARATORS}
    return max(scores, key=scores.__getitem__) if max(scores.values()) > 0 else "comma"


def _workbook(content: bytes, wanted: str | int | None) -> Grid:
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
            _check_size(_full_rows(book[title]), 1)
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
    for number, row in enumerate(islice(sheet.values, _SHEET_ROWS), 1):
        cells = list(map(cell_text, row))
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            count, widest = count + 1, max(widest, len(cells))
            _check_size(count, widest)
            yield number, cells


def cell_text(value: object) -> str:
    """A value as a text cell."""
    text = "" if value is None else str(value)
    # A fourth decimal keeps the number 1.234 from being taken for a thousand and more.
    return text + "0" if isinstance(value, float) and text[-4:-3] == "." and "e" not in text else text
