"""From the text of a delimited file to a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import pandas as pd

from bpviz.data.decoding import LEGACY_ENCODINGS
from bpviz.data.tables import options
from bpviz.data.tables.grid import SHEET_ROWS, Grid, check_size
from bpviz.data.tables.options import SEPARATORS, preview
from bpviz.errors import InputError
from bpviz.text import Message

_SAMPLE_LINES = 200


def encoding_previews(content: bytes) -> Iterator[tuple[str, Message]]:
    """For each encoding that the bytes allow, the first cells that it makes a difference to."""
    for encoding in LEGACY_ENCODINGS:
        with suppress(UnicodeDecodeError):
            lines = (line for line in io.StringIO(content.decode(encoding), newline=None) if not line.isascii())
            cells = re.split(r'[,;\t|"\n]', "".join(line[:2000] for line in islice(lines, _SAMPLE_LINES)))
            yield encoding, preview("cells", dict.fromkeys(cell for cell in cells if not cell.isascii()))


def read_delimited(text: str, encoding: str, separator: str | None) -> Grid:
    """Cells between separators, which double quotes may enclose."""
    if not text.strip():
        raise InputError("table_empty")
    if not re.search(r"[,;\t|]", text):  # as typed with a Chinese keyboard
        text = text.replace("，", ",").replace("；", ";")
    name = separator or _separator(text)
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
    notes = [Message(f"tables.note.{name}", encoding=encoding)]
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
            if reader.line_num > line and _holds_rows(row, separator):
                raise InputError("table_open_quote", line=line, last=reader.line_num)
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


def _holds_rows(row: list[str], separator: str) -> bool:
    """Whether the lines of a row with line breaks are mostly as wide as it is, and so were meant as rows."""
    lines = [line for line in separator.join(row).split("\n") if line]
    return len(row) > 1 and 2 * sum(line.count(separator) == len(row) - 1 for line in lines) > len(lines)


def _separator(text: str) -> str:
    """The separator that gives rows of equal width. Between two that do, the one that gives more numbers."""
    sample = [line for line in islice(io.StringIO(text[:120_000]), _SAMPLE_LINES) if line.strip()]

    def score(name: str) -> float:
        lines = [line.replace("\t", " ").strip() for line in sample] if name == "space" else sample
        rows = list(csv.reader(lines, delimiter=SEPARATORS[name], skipinitialspace=True))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths or (name == "space" and 2 * widths.total() < len(rows)):
            return 0.0
        cells = [cell.strip() for row in rows for cell in row]
        numbers = sum(len(cell) for cell in cells if re.fullmatch(r"[-+]?\d*[.,]?\d+", cell)) / sum(map(len, sample))
        even = (max(widths.values()) + widths.total()) / (2 * len(rows))
        return even + numbers / 2 - (0.25 if name == "space" else 0)  # spaces turn up inside cells too

    scores = {name: score(name) for name in SEPARATORS}
    return max(scores, key=scores.__getitem__) if max(scores.values()) > 0 else "comma"
