"""Backpropagation made visible. These names are the Python API; the `bpviz` command opens the dashboard."""

from bpviz.data.builtin import load_dataset
from bpviz.data.dataset import Dataset
from bpviz.data.tables.api import predict, read_table
from bpviz.engine.annealing import Annealing
from bpviz.engine.descent import Descent
from bpviz.engine.network import Network
from bpviz.engine.optimisers import LBFGS, ConjugateGradient
from bpviz.engine.perceptron import PerceptronRule
from bpviz.engine.radial import RadialBasis
from bpviz.errors import InputError
from bpviz.runs.config import Config
from bpviz.runs.gradient import cost_and_gradient
from bpviz.runs.gradient_check import check_gradient
from bpviz.runs.run import Run, Step, train

__all__ = [
    "LBFGS",
    "Annealing",
    "Config",
    "ConjugateGradient",
    "Dataset",
    "Descent",
    "InputError",
    "Network",
    "PerceptronRule",
    "RadialBasis",
    "Run",
    "Step",
    "check_gradient",
    "cost_and_gradient",
    "load_dataset",
    "predict",
    "read_table",
    "train",
]
