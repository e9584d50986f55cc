"""From the text of one of Weka's ARFF files to a grid, by SciPy's reader."""

import io
import re
from urllib.parse import quote, unquote

import pandas as pd

from bpviz.data.tables.grid import Grid, cell_text, check_size
from bpviz.data.tables.options import MAX_COLUMNS, MAX_UNPACKED_BYTES
from bpviz.errors import InputError
from bpviz.text import Message

_START = re.compile(r"(?:\s|%.*)*+@relation\b", re.IGNORECASE)
_TOKEN = re.compile(r"""(?<![^\s,{])(['"])((?:\\.|[^\\])*?)\1|%.*|([^\0-\x7f]+)""")


def is_arff(text: str) -> bool:
    """Whether the first thing after its comments is a relation's name."""
    return bool(_START.match(text))


def read_arff(text: str, encoding: str) -> Grid:
    """Read the rows, with the names and types that the file declares for its columns."""
    from scipy.io import arff  # noqa: PLC0415  slow to load, and other files do without it

    lines = {}
    for number, line in enumerate(io.StringIO(text), 1):
        if plain := _plain(line):
            lines[number] = plain
            check_size(len(lines) - MAX_COLUMNS, 1)
    rows = {number: line.count(",") + 1 for number, line in lines.items() if not line.startswith("@")}
    check_size(len(rows), max(rows.values(), default=0))
    room = sum(max(map(len, line.split(","))) for line in lines.values() if "{" in line and line.startswith("@"))
    if room * len(rows) > 2 * MAX_UNPACKED_BYTES:  # SciPy gives each cell the room of its longest category
        raise InputError("table_arff_long")
    source = io.StringIO("".join(f"{line}\n" for line in lines.values()))
    try:
        data, declared = arff.loadarff(source)
    except Exception as cause:  # SciPy has no one error for a bad file
        last = list(lines)[source.getvalue().count("\n", 0, source.tell()) - 1]
        raise InputError("table_arff", line=last) from cause
    names = declared.names()
    if wide := next((number for number, width in rows.items() if width != len(names)), None):  # SciPy cuts it short
        raise InputError("table_ragged", line=wide, found=rows[wide], wanted=len(names))
    if not rows:
        raise InputError("table_no_rows")
    cells = pd.DataFrame(
        [[unquote(cell_text(one)) for one in row] for row in data.tolist()], index=list(rows), dtype=str
    )
    types = dict(zip(map(unquote, names), declared.types(), strict=True))
    return Grid(cells, pd.Series(rows), [Message("tables.note.arff", encoding=encoding)], "comma", declared=types)


def _plain(line: str) -> str:
    """A line without comments, and percent-encoded so that nothing needs quotes.

    SciPy takes only ASCII, and expects every row to be quoted and spaced like the first.
    """
    line = _TOKEN.sub(lambda token: quote(re.sub(r"\\(.)", r"\1", token[2] or token[3] or ""), "/:"), line).strip()
    if line.startswith("@"):
        line = re.sub(r" ?([,}]) ?|(?<={) ", r"\1", " ".join(line.replace("{", " {").split()))
        if date := re.fullmatch(r"(?i)(@attribute \S+ date) ?(\S*)", line):  # SciPy lacks the default and the quoted T
            return f"{date[1]} " + (date[2] or "yyyy-MM-ddTHH:mm:ss").replace("%27", "").replace("%", "%%")
        return line
    return line and " " + ",".join(line.replace(",", " ").split())  # a % in the first place would start a comment
