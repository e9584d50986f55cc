"""Examples of a report, which the Check page shows until it is given a user's own numbers."""

from functools import cache

import numpy as np

from bpviz.diagnosis.gradient.api import diagnose
from bpviz.diagnosis.loops.recorder import Recorder
from bpviz.diagnosis.report import Report
from bpviz.engine.arrays import Array
from bpviz.runs.run import Run


def _numbers() -> list[Array]:
    """The weights and biases of a 2-3-1 network, then eight rows and their targets."""
    random = np.random.RandomState(0)
    return [random.standard_normal(shape) for shape in [(2, 3), (3,), (3, 1), (1,), (8, 2), (8, 1)]]


def _without_derivative(params: list[Array], x: Array, y: Array) -> tuple[float, list[Array]]:
    w1, b1, w2, b2 = params
    hidden = np.tanh(x @ w1 + b1)
    error = (hidden @ w2 + b2 - y) / len(x)
    back = error @ w2.T  # tanh's derivative is missing
    return len(x) * (error**2).sum() / 2, [x.T @ back, back.sum(axis=0), hidden.T @ error, error.sum(axis=0)]


@cache
def function_report() -> Report:
    """The report on a gradient function that leaves out the hidden layer's derivative."""
    *params, x, y = _numbers()
    return diagnose(_without_derivative, params, x, y)


@cache
def loop_run() -> Run:
    """The run of a loop that trains with that function."""
    *params, x, y = _numbers()
    recorder = Recorder(x, y, "tanh", "linear")
    for _ in range(5):
        recorder.log(params)
        for values, gradient in zip(params, _without_derivative(params, x, y)[1], strict=True):
            values -= 0.1 * gradient  # noqa: PLW2901 (in place)
    return recorder.run
