"""A run's scores, thinned to what a chart can show."""

import numpy as np

from bpviz.engine.arrays import Array, Indices
from bpviz.runs.run import Run
from bpviz.service.packet import Arrays

MOST_STRETCHES = 500


def telling_epochs(cost: Array) -> Indices:
    """Every epoch of a short run; of a long one, those with the lowest and highest cost in each stretch.

    Taking every nth epoch instead would hide a cost that oscillates.
    """
    if len(cost) <= 2 * MOST_STRETCHES:
        return np.arange(len(cost))
    length = -(-len(cost) // MOST_STRETCHES)
    stretches = np.pad(cost, (0, -len(cost) % length), mode="edge").reshape(-1, length)
    starts = np.arange(len(stretches)) * length
    ends = [0, len(cost) - 1]
    return np.unique(np.concatenate([ends, starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)]))


def scores_at(run: Run, epochs: Indices) -> Array:
    """A row for each epoch: the four scores, and then the method's own."""
    return np.column_stack([run.scores[epochs], *(curve[epochs] for curve in run.curves.values())])


def curves(run: Run) -> Arrays:
    """The epochs to plot, and the scores at them, one score after another."""
    epochs = telling_epochs(run.cost)
    return {"curveEpochs": epochs.astype(np.float64), "curves": scores_at(run, epochs).T}
