"""A viewer's table as an experiment's data, and settings that suit it."""

from collections.abc import Mapping
from math import ceil

from bpviz.data.dataset import Dataset
from bpviz.data.tables.encode import encode
from bpviz.data.tables.plan import Plan
from bpviz.data.tables.table import Table
from bpviz.experiments.uploads import Upload

_CELL_BYTES = 80  # a cell's text and the number that was read from it
_ROWS_IN_A_RUN = 1_500_000  # rows times epochs, which decides how long a run takes


class UploadedTable(Upload):
    """A table. It keeps the cells, so that each split gets its own scaling and fill values."""

    def __init__(self, table: Table, plan: Plan, settings: Mapping[str, str], key: str = "") -> None:
        super().__init__({**settings, "dataset": "table"}, _CELL_BYTES * table.rows * len(table.fields), key)
        self.table, self.plan = table, plan

    def dataset(self, test_share: float, seed: int, scale: bool, unit_per_class: bool) -> Dataset:
        return encode(self.table, self.plan, test_share, seed, scale, unit_per_class).data


def suggested_settings(data: Dataset) -> dict[str, str]:
    """Starting settings for a table: one hidden layer, and at most about 200 updates in an epoch."""
    (rows, inputs), outputs = data.x.shape, data.y.shape[1]
    # A curved boundary in two dimensions needs a high rate and many epochs, and larger batches to stay stable.
    planar = data.has_classes and inputs <= 2
    settings = {
        "hidden": str(min(max(8, outputs), 32)),
        "activation": "tanh",
        "update": "batch",
        "batch_size": str(min(rows, max(32 if planar else 10, ceil(rows / 200)))),
        "epochs": str(min(max(_ROWS_IN_A_RUN // rows, 20), 1000 if planar else 100 if rows > 500 else 300)),
    }
    if not data.has_classes:  # a linear output diverges at a rate that is too high for its many inputs
        return settings | {"output": "linear", "loss": "squared", "rate": "0.1" if inputs <= 30 else "0.02"}
    output = "softmax" if outputs > 1 else "sigmoid"
    rate = "0.3" if rows > 5000 or planar else "0.05"
    return settings | {"output": output, "loss": "cross_entropy", "rate": rate, "l2": "0.1"}
