"""A run's network as a script that needs only NumPy."""

from importlib.resources import files
from inspect import getmembers, getsource, isfunction
from pprint import pformat
from string import Template

from bpviz.data import matching
from bpviz.data.dataset import Dataset
from bpviz.data.encoding import MISSING, MISSING_NUMBER
from bpviz.engine.activations import HIDDEN_UNITS
from bpviz.engine.network import Network
from bpviz.engine.radial import RadialNetwork
from bpviz.equations.source import tagged_lines
from bpviz.runs.run import Run
from bpviz.validation import require


def prediction_script(run: Run, epoch: int) -> str:
    """Export a network as a Python script that needs only NumPy.

    Args:
        run: The run.
        epoch: The epoch whose network is exported; 0 is before training.

    Returns:
        The script's source. It defines `predict(rows)`, which works in the data's own units and labels. The source is
        ASCII, with escapes for other letters, so any encoding writes it correctly.

    Raises:
        InputError: If `run` is not a `Run`, or has no such epoch.
    """
    require("run", run, Run)
    return readable_script(run.network_at(epoch), run.data, epoch).encode("ascii", "backslashreplace").decode()


def readable_script(net: Network, data: Dataset, epoch: int, dragged: bool = False) -> str:
    """The script for a network and its preprocessing, in Unicode. Users' text goes in only as string literals."""
    values = {
        "columns": [column[:3] for column in data.columns],
        "percentages": {
            column.name: max(-low, high)
            for column, (low, high) in zip(data.columns, data.training_ranges(), strict=True)
            if column.unit == "%"
        },
        "missing": MISSING,
        "missing_number": MISSING_NUMBER,
        "derived": list(data.derived),
        "x_scaling": [part.tolist() for part in data.x_scaling],
        "y_scaling": [part.tolist() for part in data.y_scaling],
        "labels": list(data.labels or range(max(2, net.layers[-1]))) if data.has_classes else None,
        "units": list(net.kinds),
        "widths": list(net.widths) if isinstance(net, RadialNetwork) else [],
        "weights": [layer.tolist() for layer in net.weights],
        "biases": [layer.tolist() for layer in net.biases] if net.biases else [0.0] * len(net.weights),
    }
    used = [name for name in HIDDEN_UNITS if name in net.kinds]
    code = {name: tagged_lines()[name]["code"].removeprefix("return ") for name in used}
    functions = "".join(f'    "{name}": lambda net_input: {line},\n' for name, line in code.items())
    template = Template((files("bpviz.exports") / "predict.py.template").read_text("utf-8"))
    literals = {name: pformat(value, width=110, compact=True) for name, value in values.items()}
    shared = "\n\n".join(getsource(function) for _, function in getmembers(matching, isfunction))
    changes = ", and with some weights then dragged by hand" if dragged else ""
    return template.substitute(literals, epoch=epoch, changes=changes, functions=functions, matching=shared)
