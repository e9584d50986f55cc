"""Backpropagation made visible. These names are the Python API; the `bpviz` command opens the dashboard."""

from bpviz.data.builtin import load_dataset
from bpviz.data.dataset import Dataset
from bpviz.engine.descent import Descent
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.runs.config import Config
from bpviz.runs.gradient import cost_and_gradient
from bpviz.runs.run import Run, Step, train

__all__ = [
    "Config",
    "Dataset",
    "Descent",
    "InputError",
    "Network",
    "Run",
    "Step",
    "cost_and_gradient",
    "load_dataset",
    "train",
]
