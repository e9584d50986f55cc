"""Gradient checking: backpropagation against central differences, allowing for the differences' own error."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpviz.data.dataset import Dataset
from bpviz.engine.arrays import Array, Indices, allow_overflow
from bpviz.engine.differences import EPSILON, Differences
from bpviz.engine.methods.base import Method
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective
from bpviz.engine.unrolling import Unrolling
from bpviz.errors import InputError
from bpviz.runs.config import Config, objective_for
from bpviz.runs.size import work_per_row

ABSOLUTE, RELATIVE = 1e-8, 1e-6  # tolerances
OF_LARGEST = 1e-4  # the absolute tolerance is at most this share of the gradient's largest entry
MEASURED = 0.1  # a derivative counts as measured once it is known to within this share of its size
SMALLER_STEPS = [EPSILON / 32**n for n in range(1, 6)]
MAX_WORK = 5e9  # for one check, in multiplications: about a second
MAX_ENTRIES = 1000
SEED = 0


class EntryCheck(NamedTuple):
    """The result for one entry of the gradient. At most one of `wrong` and `undecided` is true."""

    numeric: float
    kink: bool
    wrong: bool
    undecided: bool


@dataclass(frozen=True, eq=False, repr=False)
class GradientCheck:
    """The result of `check_gradient`. Each array has one item for each checked entry of the gradient."""

    checked: Indices  # into `net.unroll()`
    total: int  # how many parameters are trained
    backprop: Array
    numeric: Array  # at ε = 1e-4
    kinks: NDArray[np.bool_]  # a ReLU switches within ε
    wrong: NDArray[np.bool_]
    undecided: NDArray[np.bool_]  # no difference can measure this derivative

    @property
    def ok(self) -> bool:
        """Whether no entry is wrong, and a nonzero one was confirmed. A zero gradient would hide most mistakes."""
        return bool(not self.wrong.any() and self.backprop[~self.undecided].any())

    @property
    @allow_overflow()
    def relative_difference(self) -> float:
        """‖numeric - backprop‖ / ‖numeric + backprop‖, as in Ng's course. It plays no part in `ok`."""
        distance = math.hypot(*(self.numeric - self.backprop))
        return float(np.divide(distance, math.hypot(*(self.numeric + self.backprop)))) if distance else 0.0

    def __repr__(self) -> str:
        return (
            f"GradientCheck(ok={self.ok}, checked={len(self.checked)} of {self.total}, "
            f"undecided={self.undecided.sum()}, relative_difference={self.relative_difference:.2g})"
        )


def differentiable(net: Network, data: Dataset, config: Config) -> Objective:
    """The objective for a network. Raises an `InputError` if it has step units, and so no gradient."""
    objective = objective_for(net, data, config)
    if net.has_steps:
        raise InputError("no_slope")
    return objective


@allow_overflow()
def cost_and_gradient(
    net: Network, data: Dataset, loss: str = "squared", l2: float = 0.0, l1: float = 0.0
) -> tuple[float, Array]:
    """Compute the cost and, by backpropagation, its gradient.

    Args:
        net: The network.
        data: The data. Only its training rows are used.
        loss: "squared" or "cross_entropy".
        l2, l1: The strengths of the penalties, as in `Config`.

    Returns:
        The cost J, and a vector of its derivative with respect to each parameter, in the order of `net.unroll()`.

    Raises:
        InputError: If an argument is invalid, the network does not fit the data or the loss, or it has step units.
    """
    objective = differentiable(net, data, Config(loss=loss, l2=l2, l1=l1))
    return objective.cost(net), objective.gradient(net)


class Checker:
    """Checks the gradient that a method computes for an objective's `start`, one entry at a time."""

    @allow_overflow()
    def __init__(self, objective: Objective, method: Method) -> None:
        net, signals = objective.start, objective.forward(objective.start)
        errors = method.backward(net, signals, objective.y, objective.loss)
        self.gradient = method.gradient(objective, net, signals.outputs, errors)
        if not math.isfinite(objective.cost(net)) or not np.isfinite(self.gradient).all():
            raise InputError("check_overflow")
        self.differences = Differences(objective)
        self.unrolling = Unrolling(net)
        groups = self.unrolling.groups()
        self.total = sum(map(len, groups))
        work = len(objective.x) * work_per_row(net) + 20 * self.unrolling.size
        self.checked = _sample(groups, min(MAX_ENTRIES, int(MAX_WORK / (2 * work))))
        self._largest = float(abs(self.gradient).max())

    @allow_overflow()
    def examine(self, index: int) -> EntryCheck:
        """Check one entry. A disagreement at the default ε may be truncation error, so then a smaller ε decides."""
        backprop, secant = float(self.gradient[index]), self.differences.secant(index)
        tolerance = min(ABSOLUTE, OF_LARGEST * self._largest) + RELATIVE * abs(backprop)
        numeric, error = secant.slope, secant.rounding
        if not abs(numeric - backprop) <= tolerance + error:
            numeric, error = self._refined(index)
        wrong = abs(numeric - backprop) > tolerance + error
        measured = abs(numeric - backprop) + error < MEASURED * (abs(backprop) or self._largest)
        return EntryCheck(secant.slope, secant.kink, wrong, not wrong and not measured)

    def result(self, entries: list[EntryCheck]) -> GradientCheck:
        """Combine the results for all the indices in `checked`."""
        columns = (np.array(column) for column in zip(*entries, strict=True))
        return GradientCheck(self.checked, self.total, self.gradient[self.checked], *columns)

    def _refined(self, index: int) -> tuple[float, float]:
        """The derivative from an ε small enough for the cost to be smooth, and a bound on its error."""
        for epsilon in SMALLER_STEPS:
            wide = self.differences.secant(index, epsilon)
            if wide.nearly_linear and not wide.kink:
                narrow = self.differences.secant(index, epsilon / 2)
                # The truncation error falls with ε², so the narrow secant's is a third of the gap between the two.
                return narrow.slope, narrow.rounding + 2 * abs(wide.slope - narrow.slope)
        return math.nan, math.inf


def _sample(groups: list[Indices], count: int) -> Indices:
    """About `count` indices, shared evenly among the groups, with at least one from each."""
    random, chosen = np.random.RandomState(SEED), []
    for done, group in enumerate(sorted(groups, key=len)):
        share = min(len(group), max(1, count // (len(groups) - done)))
        chosen.append(random.choice(group, share, replace=False))
        count -= share
    return np.sort(np.concatenate(chosen))


def check_gradient(
    net: Network, data: Dataset, loss: str = "squared", l2: float = 0.0, l1: float = 0.0
) -> GradientCheck:
    """Compare backpropagation's gradient with central differences.

    Every trainable parameter is checked, or a seeded sample of them in a large network.

    Args:
        net: The network.
        data: The data. Only its training rows are used.
        loss: "squared" or "cross_entropy".
        l2, l1: The strengths of the penalties, as in `Config`.

    Returns:
        A `GradientCheck`. Its `ok` is the verdict, and `backprop` and `numeric` hold the two values of each entry.

    Raises:
        InputError: As `cost_and_gradient` does, and if the cost or the gradient overflows.
    """
    checker = Checker(differentiable(net, data, Config(loss=loss, l2=l2, l1=l1)), Method())
    return checker.result([checker.examine(index) for index in checker.checked])
