"""The public functions. Each loads pandas only when it is called."""

# ruff: noqa: PLC0415
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from bpviz.data.dataset import Dataset
from bpviz.data.tables.options import MAX_BYTES, Answer, Reading
from bpviz.engine.network import Network
from bpviz.engine.randomness import SEED
from bpviz.errors import InputError
from bpviz.validation import require

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from pandas import DataFrame

    from bpviz.data.tables.new_rows import Prediction


def read_table(
    path: str | PathLike[str],
    target: str | int | None = None,
    test_share: float = 0.2,
    *,
    features: Iterable[str | int] | None = None,
    task: str | None = None,
    seed: int = 0,
    scale: bool = True,
    unit_per_class: bool = False,
    sheet: str | int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header: bool | None = None,
    totals: str | None = None,
    decimal: Answer = None,
    stray: Answer = None,
    na: Answer = None,
    match_case: bool | Mapping[str, bool] | None = None,
) -> Dataset:
    """Read a text table, an .xlsx workbook or an ARFF file, and return a `Dataset` whose `notes` list what was done.

    `target` is the column to predict, and `features` are the inputs, each by its name or its 0-based position. `task`
    is "classes" or "quantity". What is left out is chosen from the file. `test_share`, `seed`, `scale` and
    `unit_per_class` are as in `load_dataset`. The keywords from `sheet` on say how to read the file; `docs/tables.md`
    lists their values.

    Raises `InputError` if the file cannot be used, or can be read in several ways. The message then names the keyword
    that decides.
    """
    from bpviz.data.tables.encode import encode
    from bpviz.data.tables.plan import make_plan
    from bpviz.data.tables.table import Table

    reading = Reading(sheet, encoding, separator, header, totals, decimal, stray, na, match_case)
    seed = int(SEED.check(seed))
    table = Table(_content(path), reading, [target] if isinstance(target, str) else [])
    return encode(table, make_plan(table, target, features, task), test_share, seed, scale, unit_per_class).data


def predict(
    net: Network,
    data: Dataset,
    rows: "str | PathLike[str] | Mapping[str, object] | Sequence[object] | DataFrame | ArrayLike",
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header: bool | None = None,
    totals: str | None = None,
    decimal: Answer = None,
    stray: Answer = None,
) -> "Prediction":
    """Predict new rows with `net`, which was trained on `data`.

    `rows` is a file's path, a DataFrame, one dictionary or Series, or a list of dictionaries, Series or lists. Columns
    that have names are matched by them, and the others by their order. The keywords are those of `read_table`.

    Returns a `Prediction`: its `values` are labels, or quantities in the target's own units, and its `notes` say what
    was unusual. Raises `InputError` if a column is missing, a cell cannot be read, or `net` does not fit `data`.
    """
    from bpviz.data.tables.new_rows import predict_file, predict_rows

    require("net", net, Network)
    require("data", data, Dataset)
    reading = Reading(sheet, encoding, separator, header, totals, decimal, stray)
    if isinstance(rows, str | PathLike):
        return predict_file(net, data, _content(rows), reading)
    return predict_rows(net, data, rows, reading)


def _content(path: str | PathLike[str]) -> bytes:
    """A file's bytes. It reads at most one byte past the limit, which is enough to refuse the file."""
    if not isinstance(path, str | PathLike):
        raise InputError("table_path", kind=type(path).__name__)
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, TypeError, ValueError) as cause:
        raise InputError("table_open", path=path) from cause
