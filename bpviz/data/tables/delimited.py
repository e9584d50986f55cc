"""From a text file's bytes to a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import chardet
import pandas as pd

from bpviz.data.tables import options
from bpviz.data.tables.grid import SHEET_ROWS, Grid, check_size
from bpviz.data.tables.options import SEPARATORS, Reading
from bpviz.errors import InputError
from bpviz.text import Message

# What spreadsheets write. Among all the encodings that exist, a small file's few accents would fit dozens.
ENCODINGS = ("utf-8", "utf-16", "gb18030", "cp1252", "big5hkscs", "cp932", "cp949", "cp1251")
_CANDIDATES = (*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32")
_SAMPLE_LINES = 200


def read_delimited(content: bytes, reading: Reading) -> Grid:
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
                check_size(len(lines), widest)
            else:
                blank.add(line)
                if len(blank) > SHEET_ROWS:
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
