"""From a table's columns to a data set. Filling, category lists and scaling see the training rows only."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from bpviz.data.dataset import Dataset
from bpviz.data.encoding import Column
from bpviz.data.matching import fold
from bpviz.data.prepare import Raw, held_rows, prepare
from bpviz.data.tables import options
from bpviz.data.tables.cells import MAY_BE_NAMES, Categories, Mask, read_categories
from bpviz.data.tables.grid import cell_text
from bpviz.data.tables.plan import Plan
from bpviz.data.tables.table import Field, Table
from bpviz.engine.arrays import Array, Indices
from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import MAX_UNITS, quote


class Encoded(NamedTuple):
    """A data set, with its notes as messages that can be shown in either language."""

    data: Dataset
    notes: list[Message]


def encode(
    table: Table, plan: Plan, test_share: float, seed: int, scale: bool = True, unit_per_class: bool = False
) -> Encoded:
    """Build the data set that a plan describes. The limits are checked before the inputs are built."""
    _ask_about_categories(table, plan)
    notes: list[Message] = []
    target, labels = _target(plan, notes)
    rows = np.flatnonzero(~np.isnan(target))
    held = held_rows(target[rows], labels is not None, test_share, seed)
    columns = [_column(field, rows[~held]) for field in plan.features]
    inputs = sum(len(column.categories) or 1 for column in columns)
    if inputs > options.MAX_INPUTS:
        widest = max(columns, key=lambda column: len(column.categories))
        most = {"name": quote(widest.name), "most": len(widest.categories) or 1}
        raise InputError("table_inputs", count=inputs, limit=options.MAX_INPUTS, **most)
    if len(rows) * max(inputs, len(labels or ())) > options.MAX_CELLS:
        raise InputError("table_cells", limit=options.MAX_CELLS)
    x = np.hstack([_inputs(field, column, rows, notes) for field, column in zip(plan.features, columns, strict=True)])
    names = [name for column in columns for name in _input_names(column)]
    split = Message("tables.note.split", rows=len(rows), training=int((~held).sum()), held=int(held.sum()))
    codes = [
        Message("tables.note.missing_code", count=int(coded.sum()), **field.place(coded))
        for field in (plan.target, *plan.features)
        if field.numeric and (coded := _missing_value_code(field.values())).any()
    ]
    notes = [*plan.guesses, *codes, split, *notes, *plan.notes, *table.notes]  # what matters most comes first
    english = [note.render() for note in notes]
    raw = Raw(x, target[rows], labels, names, columns=columns, target_name=plan.target.name, notes=english)
    return Encoded(prepare(raw, test_share, seed, scale, unit_per_class), notes)


def _ask_about_categories(table: Table, plan: Plan) -> None:
    """NA is asked about among codes, and where it would cost rows, unless numbers show that it marks their gaps."""
    if plan.task == "classes" and not plan.target.numeric:
        marks = set(plan.target.cells[plan.target.cells.isin(MAY_BE_NAMES)])
        if marks and not any(field.numeric and field.cells.isin(marks).any() for field in table.fields):
            plan.target.check_na()
    for field in (plan.target, *plan.features):
        if not field.numeric and field.na_among_codes:
            field.check_na()
        if not field.numeric:
            names = pd.Series(field.categories.names, dtype=object)
            field.check_spellings(names.groupby(names.map(fold)).unique())


def _input_names(column: Column) -> list[str]:
    return [f"{column.name}: {category or '∅'}" for category in column.categories] or [column.name]


def _target(plan: Plan, notes: list[Message]) -> tuple[Array, tuple[str, ...] | None]:
    """Each row's quantity or class number, which is NaN where there is none, and the classes' names."""
    field, name, labels = plan.target, quote(plan.target.name), None
    if plan.task == "quantity":
        if not field.numeric and field.words.any():
            raise InputError(
                "table_mixed_units" if field.mixes_units else "table_not_quantity", **field.place(field.words)
            )
        target = field.values()
    else:
        codes, labels, _ = _numbered_classes(field) if field.numeric else field.categories
        target = np.where(codes < 0, np.nan, codes)
    _note_reading(field, notes)
    present = target[~np.isnan(target)]
    if not len(present):
        raise InputError("table_no_target", name=name)
    if present.min() == present.max():
        raise InputError("table_one_class", **field.place(~np.isnan(target)))
    if labels and (len(labels) > MAX_UNITS or len(labels) == len(present) > 20):
        raise InputError("table_classes", name=name, count=len(labels), rows=len(present), limit=MAX_UNITS)
    if len(present) < len(target):
        notes.append(
            Message("tables.note.no_target", count=len(target) - len(present), **field.place(np.isnan(target)))
        )
    if labels:
        counts = np.bincount(present.astype(np.intp))
        listed = ", ".join(f"{quote(label)} ({count:,})" for label, count in zip(labels[:30], counts, strict=False))
        notes.append(
            Message(
                "tables.note.classes",
                name=name,
                count=len(labels),
                classes=f"{listed}…" if len(labels) > 30 else listed,
            )
        )
    else:
        notes.append(Message("tables.note.quantity", name=name, low=present.min(), high=present.max()))
    return target, labels


def _numbered_classes(field: Field) -> Categories:
    """1 and 1.0 are one class, and 10 comes after 9. A class keeps its usual spelling, such as 007 or +1."""
    nones = (field.cells.str.lower() == "none").to_numpy()  # among numbers, it may be a gap or a class
    if nones.any() and field.reading.stray in (None, "number"):
        raise field.stray_question(nones)
    if nones.any() and field.reading.stray == "category":
        return field.categories
    values = field.values()
    cells = field.cells.mask(np.isnan(values), "").str.replace(r"(?<=\d)[.,]0$", "", regex=True)
    groups = cells.groupby(values).unique()
    field.check_spellings(groups)
    if field.reading.match_case and any(len(group) > 1 for group in groups):
        return read_categories(cells, match_case=True, keep_na=False)
    usual = {value: text for (value, text), _ in reversed(Counter(zip(values, field.cells, strict=True)).most_common())}
    names = [f"{n + 0:.15g}" if usual[n] == cell_text(n) else usual[n] for n in groups.index]
    return Categories(np.where(np.isnan(values), -1, np.searchsorted(groups.index, values)), tuple(names))


def _column(field: Field, training: Indices) -> Column:
    """A gap is filled with the median, or with the most common category, unless empty is a category."""
    known = field.values()[training] if field.numeric else field.categories.codes[training]
    known = known[~np.isnan(known) if field.numeric else known >= 0]
    if field.optional:
        return Column(field.name, "", ("", *(field.categories.names[code] for code in np.unique(known))))
    if not len(known):
        return Column(field.name, 0.0)
    if field.numeric:
        return Column(field.name, float(np.median(known)), unit=field.numbers.unit)
    names, counts = field.categories.names, np.bincount(known)
    return Column(field.name, names[counts.argmax()], tuple(names[code] for code in np.flatnonzero(counts)))


def _inputs(field: Field, column: Column, rows: Indices, notes: list[Message]) -> Array:
    name = quote(field.name)
    _note_reading(field, notes)
    gaps: Mask
    inputs: Array
    if column.categories:
        places = {category: place for place, category in enumerate(column.categories)}
        codes = field.categories.codes[rows]
        gaps = codes < 0
        chosen = np.array([places.get(one, -1) for one in (*field.categories.names, str(column.fill))])[codes]
        inputs = (chosen[:, None] == np.arange(len(places))).astype(float)
        notes.append(Message("tables.note.one_hot", name=name, count=len(places)))
        if unseen := int((chosen < 0).sum()):
            notes.append(Message("tables.note.unseen", name=name, count=unseen))
    else:
        values = field.values()[rows] if field.numeric else np.full(len(rows), np.nan)
        gaps = np.isnan(values)
        inputs = np.where(gaps, column.fill, values)[:, None]
    if gaps.any():
        notes.append(filled_note(column, int(gaps.sum())))
    return inputs


def filled_note(column: Column, count: int) -> Message:
    """How many of a column's cells were missing, and what stands in for them."""
    fill = quote(column.fill) if column.categories else f"{column.fill:.6g}"
    return Message(
        "tables.note.filled" if fill else "tables.note.empty", name=quote(column.name), count=count, fill=fill
    )


def _note_reading(field: Field, notes: list[Message]) -> None:
    name = quote(field.name)
    if not field.numeric:
        if field.categories.respelled:
            notes.append(Message("tables.note.respelled", name=name, count=field.categories.respelled))
        return
    if field.numbers.unit:
        notes.append(Message("tables.note.unit", name=name, unit=field.numbers.unit))
    if field.numbers.multiplied:
        notes.append(Message("tables.note.multiplied", name=name, count=field.numbers.multiplied))
    if field.words.any():
        notes.append(Message("tables.note.stray", count=int(field.words.sum()), **field.place(field.words)))


def _missing_value_code(values: Array) -> Mask:
    """The cells of a recurring value like -200 or 9999: far from all the others, or the only negative one."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) > 5:
        for end, others in ((0, distinct[1:]), (-1, distinct[:-1])):
            far = abs(distinct[end] - others[end]) > 2 * np.ptp(others)
            if counts[end] > 1 and (far or distinct[end] < 0 <= others[0]):
                return np.asarray(values == distinct[end])
    return np.zeros(len(values), bool)
