"""Backpropagation made visible. These names are the Python API; the `bpviz` command opens the dashboard."""

from bpviz import plot
from bpviz.data.builtin import load_dataset
from bpviz.data.dataset import Dataset
from bpviz.data.tables.api import predict, read_table
from bpviz.diagnosis.gradient.api import diagnose
from bpviz.diagnosis.loops.recorder import Recorder
from bpviz.diagnosis.program.api import debug
from bpviz.engine.methods.adam import Adam
from bpviz.engine.methods.annealing import Annealing
from bpviz.engine.methods.descent import Descent
from bpviz.engine.methods.optimisers import LBFGS, ConjugateGradient
from bpviz.engine.methods.perceptron import PerceptronRule
from bpviz.engine.methods.radial_basis import RadialBasis
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.exercises.worksheets.sheet import worksheet
from bpviz.exports.csv_files import curves_csv, weights_csv
from bpviz.exports.script import prediction_script
from bpviz.health.findings import findings
from bpviz.hosts.offline.page import notebook_html, to_html
from bpviz.hosts.streamlit.show import show
from bpviz.runs.config import Config
from bpviz.runs.gradient_check import check_gradient, cost_and_gradient
from bpviz.runs.run import Run, Step
from bpviz.runs.storage import load, save
from bpviz.runs.trainer import train

# In a notebook a run shows as the player, which the layer that defines `Run` knows nothing of.
Run._repr_html_ = notebook_html  # type: ignore[attr-defined]

__all__ = [
    "LBFGS",
    "Adam",
    "Annealing",
    "Config",
    "ConjugateGradient",
    "Dataset",
    "Descent",
    "InputError",
    "Network",
    "PerceptronRule",
    "RadialBasis",
    "Recorder",
    "Run",
    "Step",
    "check_gradient",
    "cost_and_gradient",
    "curves_csv",
    "debug",
    "diagnose",
    "findings",
    "load",
    "load_dataset",
    "plot",
    "predict",
    "prediction_script",
    "read_table",
    "save",
    "show",
    "to_html",
    "train",
    "weights_csv",
    "worksheet",
]
