"""A run's weights and curves as CSV, and its network as a NumPy script."""

from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import chain
from pprint import pformat
from string import Template

import numpy as np

from bpviz.data.encoding import MISSING
from bpviz.data.spreadsheet import csv_text
from bpviz.engine.radial import RadialNetwork
from bpviz.runs.history import SCORES
from bpviz.runs.pausing import pause
from bpviz.runs.run import Run
from bpviz.service.curves import scores_at
from bpviz.validation import require


def _csv(rows: Iterable[Iterable[object]]) -> str:
    def paced() -> Iterator[Iterable[object]]:
        for row in rows:
            pause()
            yield row

    return csv_text(paced())


def weights_csv(run: Run, epoch: int) -> str:
    """One row for each parameter, with all its digits. Units are numbered as on the graph."""
    require("run", run, Run)
    net, data = run.network_at(epoch), run.data
    first = np.cumsum([1, *net.layers]).tolist()
    names = dict(enumerate(data.feature_names, 1)) | dict(
        enumerate((data.labels or [data.target_name])[-net.layers[-1] :], first[-2])
    )
    rows: list[list[object]] = [["kind", "layer", "from", "to", "value", "from_name", "to_name"]]
    for layer, weights in enumerate(net.weights):
        fixed = layer < net.fixed_layers
        for (i, j), value in np.ndenumerate(weights):
            pause()
            ends = [first[layer] + i, first[layer + 1] + j]
            rows.append(
                ["centre" if fixed else "weight", layer + 1, *ends, value, *(names.get(end, "") for end in ends)]
            )
        for j, value in enumerate(net.biases[layer] if net.biases and not fixed else [], first[layer + 1]):
            rows.append(["bias", layer + 1, "", j, value, "", names.get(j, "")])
    if isinstance(net, RadialNetwork):
        rows.append(["width", 1, "", "", net.width, "", ""])
    return _csv(rows)


def curves_csv(run: Run) -> str:
    """One row for each epoch, and a column for each score that applies."""
    require("run", run, Run)
    scores = scores_at(run, np.arange(run.epochs + 1))
    used = np.flatnonzero(~np.isnan(scores[0]))
    names = [(*SCORES, "best_cost", "temperature")[column] for column in used]
    return _csv(chain([["epoch", *names]], ([epoch, *row.tolist()] for epoch, row in enumerate(scores[:, used]))))


def prediction_script(run: Run, epoch: int) -> str:
    """The network at an epoch, with its preprocessing. Users' text goes in only as Python's own string literals."""
    require("run", run, Run)
    net, data = run.network_at(epoch), run.data
    values = {
        "columns": [column[:3] for column in data.columns],
        "missing": MISSING,
        "derived": list(data.derived),
        "x_scaling": [part.tolist() for part in data.x_scaling],
        "y_scaling": [part.tolist() for part in data.y_scaling],
        "labels": list(data.labels or range(max(2, net.layers[-1]))) if data.has_classes else None,
        "units": [net.activation] * (len(net.weights) - 1) + [net.output],
        "width": net.width if isinstance(net, RadialNetwork) else None,
        "weights": [layer.tolist() for layer in net.weights],
        "biases": [layer.tolist() for layer in net.biases] if net.biases else [0.0] * len(net.weights),
    }
    template = Template((files("bpviz.exports") / "predict.py.template").read_text("utf-8"))
    return template.substitute(
        {name: pformat(value, width=110, compact=True) for name, value in values.items()}, epoch=epoch
    )
