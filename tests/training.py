"""Recordings that are trained a little at a time, as the dashboard trains them."""

from bpviz.runs.history import History
from bpviz.runs.recording import Recording
from bpviz.runs.trainer import Trainer


def begin(data, config, budget=None):
    """A trainer at epoch 0. A small `budget` of bytes makes its checkpoints thin out early."""
    recording = Recording(data, config)
    if budget is not None:
        recording.history = History(len(recording.start.parameters), len(recording.first_state), budget=budget)
    return Trainer(recording)
