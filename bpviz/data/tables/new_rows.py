"""Predictions for new rows, which are encoded and scaled as the training rows were."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from bpviz.data.dataset import Dataset, classes_of
from bpviz.data.encoding import MISSING, Column
from bpviz.data.matching import category_indices, may_be_fractions
from bpviz.data.spreadsheet import csv_text
from bpviz.data.tables import options
from bpviz.data.tables.encode import filled_note
from bpviz.data.tables.given_rows import given_cells, places
from bpviz.data.tables.layout import SKIPPED_ROWS
from bpviz.data.tables.options import Reading
from bpviz.data.tables.table import Field, Table, check_answers, settle_decimals
from bpviz.engine.arrays import Array
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.text import Message, t
from bpviz.validation import quote


class Prediction(NamedTuple):
    """For each row, `values` holds a label, or a quantity in the target's units (a list, if there are several).

    `outputs` holds the output units' values, and `given` the columns that the rows came with.
    """

    values: list[str] | list[float] | list[list[float]]
    outputs: Array
    messages: list[Message]
    given: Sequence[Field]

    @property
    def notes(self) -> list[str]:
        """Which rows were skipped, what was filled in, and which values are unlike the training rows'."""
        return [message.render() for message in self.messages]

    def __repr__(self) -> str:
        return f"Prediction(values={quote(self.values)}, notes={self.notes})"


def predict_file(net: Network, data: Dataset, content: bytes, reading: Reading) -> Prediction:
    """Predict a file's rows. Columns are found by name; without a header, they are the features in order."""
    names = [column.name for column in data.columns]
    table = Table(content, reading, names)
    skipped = [note for note in table.notes if note.key in SKIPPED_ROWS]
    fields = [table.fields[place] for place in places(names, [field.name for field in table.fields])]
    for place, (field, column) in enumerate(zip(fields, data.columns, strict=True)):
        if field in table.stored and not any(text.endswith("%") for text in (column.unit, *column.categories)):
            fields[place] = Field(field.name, table.stored[field], reading)  # learned as 0.9, and here shown as 90%
    return _predict(net, data, fields, table.fields, skipped)


def predict_rows(net: Network, data: Dataset, rows: object, reading: Reading) -> Prediction:
    """Predict rows from Python. A row maps the columns' names to values, or lists the values in their order."""
    names = [column.name for column in data.columns]
    cells = given_cells(rows, data.columns)
    check_answers(reading, names)
    fields = [Field(name, cells[place], reading) for place, name in enumerate(names)]
    for field in fields:  # one typed comma says nothing about the other values
        settle_decimals([field], point_is_usual=True)
    return _predict(net, data, fields, fields, [])


def _predict(
    net: Network, data: Dataset, fields: Sequence[Field], given: Sequence[Field], notes: list[Message]
) -> Prediction:
    if data.image_side:
        raise InputError("predict_images")
    if (net.layers[0], net.layers[-1]) != (data.x.shape[1], data.y.shape[1]):
        raise InputError("predict_shape", found=net.layers, inputs=data.x.shape[1], outputs=data.y.shape[1])
    if len(fields[0].cells) * data.x.shape[1] > options.MAX_CELLS:
        raise InputError("table_cells", limit=options.MAX_CELLS)
    parts = [
        _one_hot(field, column, notes) if column.categories else _number(field, column, *ends, notes)
        for field, column, ends in zip(fields, data.columns, data.training_ranges(), strict=True)
    ]
    x = data.inputs_for(np.hstack(parts))
    with np.errstate(all="ignore"):  # in slices, since a pass keeps every layer's values
        passes = (net.forward(x[start : start + 2000]) for start in range(0, len(x), 2000))
        outputs, evidence = map(
            np.vstack, zip(*((one.outputs[-1], net.class_scores(one)) for one in passes), strict=True)
        )
    if not np.isfinite(outputs).all():
        raise InputError("predict_overflow")
    if data.has_classes:
        labels = _labels(data)
        return Prediction([labels[int(index)] for index in classes_of(evidence)], outputs, notes, given)
    quantities = data.y_scaling.undo(outputs)
    return Prediction((quantities[:, 0] if quantities.shape[1] == 1 else quantities).tolist(), outputs, notes, given)


def _labels(data: Dataset) -> Sequence[str]:
    return data.labels or [str(index) for index in range(max(2, data.y.shape[1]))]


def _number(field: Field, column: Column, low: float, high: float, notes: list[Message]) -> Array:
    """A numeric column's values, with a note on those that are far from the training values.

    Far means outside the training range by half its width, or under a tenth of its least value, as 2.84 for 2840.
    """
    if field.words.any() and field.reading.stray != "missing":
        if not field.convertible:
            raise InputError("predict_number", **field.place(field.words))
        question = field.stray_question(field.words)
        del question.previews["category"]  # the network has learned this column as a number
        raise question
    values = field.values()
    if (unit := field.numbers.unit) and unit != column.unit:
        place = field.place(
            field.numbers.found & field.cells.str.normalize("NFKC").str.contains(unit, regex=False).to_numpy()
        )
        raise InputError("predict_unit" if column.unit else "predict_no_unit", unit=column.unit, **place)
    if column.unit == "%" and not unit and may_be_fractions(values, max(-low, high)):
        rows = np.abs(values) > 0
        place = field.place(rows) | {"value": f"{values[rows][0]:.10g}", "percentage": f"{100 * values[rows][0]:.10g}"}
        raise InputError("predict_fraction", **place)
    margin = (high - low) / 2 + 1e-12 * abs(high)
    if (far := (values < low - margin) | (values > high + margin) | ((values > 0) & (values < low / 10))).any():
        place = field.place(far) | {"value": values[far][0]}
        notes.append(Message("tables.note.far", count=int(far.sum()), low=low, high=high, **place))
    if gaps := int(np.isnan(values).sum()):
        notes.append(filled_note(column, gaps))
    return np.where(np.isnan(values), column.fill, values)[:, None]


def _one_hot(field: Field, column: Column, notes: list[Message]) -> Array:
    gaps = field.cells.isin(set(MISSING) - set(column.categories))
    codes, texts = pd.factorize(field.cells.mask(gaps, str(column.fill)))
    chosen = np.array(category_indices(texts, column.categories))[codes]
    if gaps.any():
        notes.append(filled_note(column, int(gaps.sum())))
    if (chosen < 0).any():
        notes.append(Message("tables.note.new_category", count=int((chosen < 0).sum()), **field.place(chosen < 0)))
    return np.asarray(chosen[:, None] == np.arange(len(column.categories)), float)


def results(prediction: Prediction, data: Dataset, lang: str = "en") -> list[tuple[str, list[str] | list[float]]]:
    """The predictions as named columns, with each class's output beside them."""
    title = t("predict.column", lang, name=data.target_name)
    if not data.has_classes:
        quantities = data.y_scaling.undo(prediction.outputs).T.tolist()
        return [(f"{title} {n}" if len(quantities) > 1 else title, values) for n, values in enumerate(quantities, 1)]
    outputs = zip(_labels(data)[-data.y.shape[1] :], prediction.outputs.T.tolist(), strict=True)
    named = [(t("predict.output", lang, label=label), values) for label, values in outputs]
    return [(title, list(map(str, prediction.values))), *named]


def to_csv(prediction: Prediction, data: Dataset, lang: str = "en") -> bytes:
    """The rows as they came, then the results."""
    columns = [(field.name, field.cells.tolist()) for field in prediction.given] + results(prediction, data, lang)
    return csv_text(zip(*([name, *cells] for name, cells in columns), strict=True)).encode()
