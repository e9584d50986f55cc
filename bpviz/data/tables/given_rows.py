"""From rows as Python holds them to text cells, with the columns in the order that a network learned them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bpviz.data.encoding import Column
from bpviz.data.matching import category_lost_as_nan
from bpviz.data.tables.cells import find_name
from bpviz.data.tables.grid import cell_text
from bpviz.errors import InputError
from bpviz.validation import quote


def given_cells(rows: object, columns: Sequence[Column]) -> pd.DataFrame:
    """Rows as text cells, numbered from 1. A Series is one row, unless it is named after a column."""
    names = [column.name for column in columns]
    if isinstance(rows, pd.Series) and rows.name in names and rows.name not in rows.index:
        rows = rows.to_frame()
    if isinstance(rows, pd.DataFrame):
        rows = rows.iloc[:, places(names, rows.columns)].to_numpy(object)
    if isinstance(rows, Mapping | pd.Series):
        rows = [rows]
    if not isinstance(rows, Sequence | np.ndarray) or isinstance(rows, bytes) or not np.iterable(rows):
        raise InputError("predict_rows", value=quote(rows))
    if len(rows) == 0:
        raise InputError("table_no_rows")
    values = [_values(row, names, line) for line, row in enumerate(rows, 1)]
    for column, given in zip(columns, zip(*values, strict=True), strict=True):
        if lost := category_lost_as_nan(given, column.categories):
            raise InputError("predict_nan", name=quote(column.name), value=lost)
    cells = [[cell_text(value).strip() for value in row] for row in values]
    return pd.DataFrame(cells, index=range(1, len(cells) + 1), dtype=str)


def places(names: Sequence[str], labels: Collection[object]) -> list[int]:
    """Where each name is among the labels. Labels that only count, as pandas' default ones do, keep the order."""
    texts, found = list(map(str, labels)), []
    if texts == [str(place) for place in range(len(names))] and set(texts) != set(names):
        return list(range(len(names)))
    for name in names:
        if (place := find_name(name, texts)) is None or place in found:
            raise InputError("table_no_column", value=quote(name), names=", ".join(map(quote, texts[:30])))
        if texts.count(texts[place]) > 1:
            raise InputError("predict_twice", name=quote(name))
        found.append(place)
    return found


def _values(row: Any, names: Sequence[str], line: int) -> list[object]:
    if isinstance(row, Mapping | pd.Series):
        given = [value for _, value in row.items()]
        values = [given[place] for place in places(names, row.keys())]
    else:
        values = list(row) if pd.api.types.is_list_like(row, allow_sets=False) else [row]
    if len(values) != len(names):
        raise InputError("table_ragged", line=line, found=len(values), wanted=len(names))
    for name, value in zip(names, values, strict=True):
        if not pd.api.types.is_scalar(value):
            raise InputError("predict_cell", name=quote(name), line=line, value=quote(value))
    return values
