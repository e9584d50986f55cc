"""A run's weights and curves as CSV."""

from itertools import chain

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.spreadsheet import csv_text
from bpviz.engine.network import Network
from bpviz.engine.radial import RadialNetwork
from bpviz.runs.run import Run
from bpviz.validation import require


def weights_csv(run: Run, epoch: int) -> str:
    """One row for each parameter, with all its digits. Units are numbered as on the graph."""
    require("run", run, Run)
    return network_csv(run.network_at(epoch), run.data)


def network_csv(net: Network, data: Dataset) -> str:
    """`weights_csv` for any network of this data."""
    first = np.cumsum([1, *net.layers]).tolist()
    outputs = (data.labels or [data.target_name])[-net.layers[-1] :]
    names = dict(enumerate(data.feature_names, 1)) | dict(enumerate(outputs, first[-2]))
    rows: list[list[object]] = [["kind", "layer", "from", "to", "value", "from_name", "to_name"]]
    for layer, weights in enumerate(net.weights):
        kind = "centre" if net.kinds[layer] == "gaussian" else "weight"
        for (i, j), value in np.ndenumerate(weights):
            ends = [first[layer] + i, first[layer + 1] + j]
            rows.append([kind, layer + 1, *ends, value, *(names.get(end, "") for end in ends)])
        for j, value in enumerate(net.biases[layer] if net.biases and kind == "weight" else [], first[layer + 1]):
            rows.append(["bias", layer + 1, "", j, value, "", names.get(j, "")])
    if isinstance(net, RadialNetwork):
        rows += [["width", layer, "", "", width, "", ""] for layer, width in enumerate(net.widths, 1)]
    return _plain(csv_text(rows))


def curves_csv(run: Run) -> str:
    """One row for each epoch, and a column for each score that applies."""
    require("run", run, Run)
    scores = run.scores_at(np.arange(run.epochs + 1))
    used = np.flatnonzero(~np.isnan(scores[0]))
    names = [run.score_names[column] for column in used]
    rows = ([epoch, *row.tolist()] for epoch, row in enumerate(scores[:, used]))
    return _plain(csv_text(chain([["epoch", *names]], rows)))


def _plain(text: str) -> str:
    """The byte order mark and the kind of line end are for whoever writes the text to a file."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
