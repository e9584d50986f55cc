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
    """A text table, an .xlsx workbook or an ARFF file as a data set, whose `notes` list all that was done to it.

    A column is given by its name or its 0-based position. `task` is "classes" or "quantity". The keywords from
    `sheet` on say how to read the file; one that is needed is named by the error that asks for it.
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
    """What a network that learned `data` says about new rows, in the data's own units and labels.

    `rows` is a file, a DataFrame, one dictionary or Series, or a list of those two or of lists. Columns that have names
    are matched by them, and the others by their order.
    """
    from bpviz.data.tables.new_rows import predict_file, predict_rows

    require("net", net, Network)
    require("data", data, Dataset)
    reading = Reading(sheet, encoding, separator, header, totals, decimal, stray)
    if isinstance(rows, str | PathLike):
        return predict_file(net, data, _content(rows), reading)
    return predict_rows(net, data, rows, reading)


def _content(path: str | PathLike[str]) -> bytes:
    """One byte past the limit is enough to refuse a file."""
    if not isinstance(path, str | PathLike):
        raise InputError("table_path", kind=type(path).__name__)
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, TypeError, ValueError) as cause:
        raise InputError("table_open", path=path) from cause
