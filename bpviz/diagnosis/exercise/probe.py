"""The small problem on which a student's code is tried, and what right and mistaken programs make of it.

Its numbers are large and uneven on purpose: with weights near 0, different mistakes give nearly the same gradient.
"""

from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.engine import backprop
from bpviz.engine.arrays import Array
from bpviz.engine.losses import loss_for
from bpviz.engine.mistaken_backprop import MistakenPass
from bpviz.engine.mistakes import PLANTABLE, BatchGradient, finished_gradient, replacements_of
from bpviz.engine.network import Network
from bpviz.engine.penalty import Penalty
from bpviz.experiments.typed import write_matrix
from bpviz.text import t

LAYERS = (3, 4, 2)
LAMBDA = 3.0
NET = Network(
    [
        [[1.3, -0.7, 0.4, -1.2], [-0.9, 1.4, 1.1, 0.3], [0.6, 0.8, -1.5, -0.5]],
        [[1.5, -1.1], [-1.3, 0.7], [0.9, 1.4], [-0.6, -1.2]],
    ],
    [[0.5, -1.0, 0.7, 1.2], [-0.8, 1.0]],
)
DATA = Dataset(
    [[1.2, -0.7, 0.4], [-1.4, 0.9, 1.1], [0.3, 1.5, -0.8], [-0.6, -1.1, -1.3], [0.9, 0.2, 1.4]],
    [[0, 1], [1, 0], [1, 0], [0, 1], [1, 0]],
)
SIZE = NET.unroll().size
NAMEABLE = tuple(name for name in PLANTABLE if name != "updated_weights_used")  # which leaves no trace in a gradient
_LOSS = loss_for("sigmoid", "cross_entropy")


class Candidate(NamedTuple):
    """The gradient of a program with these mistakes, which may also read the parameters row by row."""

    mistakes: tuple[str, ...]
    read_by_rows: bool
    gradient: Array


def _network(read_by_rows: bool) -> Network:
    """The probe's network as a program sees it. NumPy's `reshape` reads by rows unless it is told otherwise."""
    if not read_by_rows:
        return NET
    first, second = np.split(NET.unroll(), [(LAYERS[0] + 1) * LAYERS[1]])
    return NET.roll(np.concatenate([first.reshape(LAYERS[1], -1).T, second.reshape(LAYERS[2], -1).T], axis=None))


@cache
def candidates() -> tuple[Candidate, ...]:
    """The right gradient, then each mistake's and each pair's. A pair in which one hides the other is left out."""
    found: list[Candidate] = []
    penalty = Penalty(l2=LAMBDA, l1=0.0, m=len(DATA.x), penalised=NET.trainable(biases=False))
    for mistakes in (chosen for count in range(3) for chosen in combinations(NAMEABLE, count)):
        for read_by_rows in (False, True) if "unroll_order" in mistakes else (False,):
            net = _network(read_by_rows)
            mistaken = MistakenPass(net, DATA.x, DATA.y, _LOSS, replacements_of(mistakes, net))
            mistaken.forward()
            mistaken.backward()
            gradient = finished_gradient(mistakes, BatchGradient(net, len(DATA.x), mistaken.gradient(), penalty))
            if not any(np.allclose(gradient, other.gradient) for other in found):
                found.append(Candidate(mistakes, read_by_rows, gradient))
    return tuple(found)


@cache
def costs(read_by_rows: bool = False) -> dict[tuple[str, ...], float]:
    """J by the mistakes in it: at most one in the data term, and one in the penalty. The right J is at `()`."""
    net, m = _network(read_by_rows), len(DATA.x)
    signals = net.forward(DATA.x)
    mean = backprop.cost(signals, DATA.y, _LOSS)
    squares, all_squares = sum(float((w**2).sum()) for w in net.weights), float((net.unroll() ** 2).sum())
    data_terms = {
        "": mean,
        "sign": -mean,
        "sum": mean * m,
        "twice": mean / m,
        "per_output": mean / LAYERS[-1],
        "squared": backprop.cost(signals, DATA.y, loss_for("sigmoid", "squared")),
        "one_sided": -float((DATA.y * np.log(signals.outputs[-1])).sum()) / m,
    }
    penalties = {
        "": LAMBDA / (2 * m) * squares,
        "no_penalty": 0.0,
        "biases": LAMBDA / (2 * m) * all_squares,
        "unscaled": LAMBDA / 2 * squares,
        "no_half": LAMBDA / m * squares,
    }
    return {
        tuple(filter(None, (first, second))): data_terms[first] + penalties[second]
        for first, second in product(data_terms, penalties)
    }


def python_text(lang: str = "en") -> str:
    """A script that calls the student's function on the probe and prints its answer."""
    params = write_matrix(np.array_split(NET.unroll(), 3), ", ", ",\n    ")
    x = write_matrix(DATA.x[:3], ", ", "], [") + "],\n    [" + write_matrix(DATA.x[3:], ", ", "], [")
    return f"""import numpy as np
params = np.array([{params}])
layers, lam = {list(LAYERS)}, {LAMBDA}
x = np.array([[{x}]])
y = np.array({DATA.y.astype(int).tolist()}, float)
# {t("diagnose.script_call", lang)}
J, grad = cost_and_gradient(params, layers, x, y, lam)
print("J =", J)
print("grad =", grad)"""


def octave_text(lang: str = "en") -> str:
    """The same with the arguments of the course's `nnCostFunction`, whose y holds class numbers."""
    params = write_matrix(np.split(NET.unroll(), 2), " ", " ...\n    ")
    x = write_matrix(DATA.x, " ", "; ")
    return f"""nn_params = [{params}]';
X = [{x}];
y = [{write_matrix(DATA.y.argmax(axis=1)[:, None] + 1, below="; ")}];
lambda = {LAMBDA:g};
% {t("diagnose.script_call", lang)}
[J, grad] = nnCostFunction(nn_params, {", ".join(map(str, LAYERS))}, X, y, lambda);
J
grad = grad(:)'"""
