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
    """Export a network's weights and biases as CSV.

    Args:
        run: The run.
        epoch: The epoch whose network is exported; 0 is before training.

    Returns:
        CSV text with one row for each parameter, at full precision. Units are numbered as on the dashboard's graph.

    Raises:
        InputError: If `run` is not a `Run`, or has no such epoch.
    """
    require("run", run, Run)
    return network_csv(run.network_at(epoch), run.data)


def network_csv(net: Network, data: Dataset) -> str:
    """The text of `weights_csv` for any network. `data` supplies the names of the inputs and outputs."""
    first = np.cumsum([1, *net.layers]).tolist()  # the number of each layer's first unit
    outputs = (data.labels or [data.target_name])[-net.layers[-1] :]
    names = dict(enumerate(data.feature_names, 1)) | dict(enumerate(outputs, first[-2]))
    rows: list[list[object]] = [["kind", "layer", "from", "to", "value", "from_name", "to_name"]]
    for layer, weights in enumerate(net.weights):
        kind = "centre" if net.kinds[layer] == "gaussian" else "weight"
        for (i, j), value in np.ndenumerate(weights):
            ends = [first[layer] + i, first[layer + 1] + j]
            rows.append([kind, layer + 1, *ends, value, *(names.get(end, "") for end in ends)])
        if net.biases and kind == "weight":
            for j, value in enumerate(net.biases[layer], first[layer + 1]):
                rows.append(["bias", layer + 1, "", j, value, "", names.get(j, "")])
    if isinstance(net, RadialNetwork):
        rows += [["width", layer, "", "", width, "", ""] for layer, width in enumerate(net.widths, 1)]
    return _plain(csv_text(rows))


def curves_csv(run: Run) -> str:
    """Export a run's learning curves as CSV.

    Args:
        run: The run.

    Returns:
        CSV text with one row for each epoch from 0, and a column for each score that applies.

    Raises:
        InputError: If `run` is not a `Run`.
    """
    require("run", run, Run)
    scores = run.scores_at(np.arange(run.epochs + 1))
    used = np.flatnonzero(~np.isnan(scores[0]))
    names = [run.score_names[column] for column in used]
    rows = ([epoch, *row.tolist()] for epoch, row in enumerate(scores[:, used]))
    return _plain(csv_text(chain([["epoch", *names]], rows)))


def _plain(text: str) -> str:
    """Remove the byte order mark and CRLF line ends. Whoever writes the text to a file chooses those."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
