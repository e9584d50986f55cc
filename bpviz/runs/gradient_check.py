"""Gradient checking: backpropagation against central differences, with a verdict that allows for the latter's error."""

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

ABSOLUTE, RELATIVE = 1e-8, 1e-6
OF_LARGEST = 1e-4  # the absolute tolerance is at most this share of the gradient's largest entry
MEASURED = 0.1  # a slope counts as measured once it is known to within this share of its size
SMALLER_STEPS = [EPSILON / 32**n for n in range(1, 6)]
WORK = 5e9  # for one check, in multiplications: about a second
MAX_ENTRIES = 1000
SEED = 0


class Finding(NamedTuple):
    """One entry. At most one of `wrong` and `undecided` holds."""

    numeric: float
    kink: bool
    wrong: bool
    undecided: bool


@dataclass(frozen=True, eq=False, repr=False)
class GradientCheck:
    """Each array has an item for each checked entry, whose index into `net.unroll()` is in `checked`."""

    checked: Indices
    total: int  # how many parameters are trained
    backprop: Array
    numeric: Array  # at ε = 1e-4
    kinks: NDArray[np.bool_]  # a ReLU switches within ε
    wrong: NDArray[np.bool_]
    undecided: NDArray[np.bool_]  # no difference can measure this slope

    @property
    def ok(self) -> bool:
        """Whether no entry is wrong, and some slope other than 0 was measured. Zeros agree with nearly any mistake."""
        return bool(not self.wrong.any() and self.backprop[~self.undecided].any())

    @property
    @allow_overflow()
    def relative_difference(self) -> float:
        """The course's figure, |numeric - backprop| / |numeric + backprop|. It plays no part in `ok`."""
        apart = math.hypot(*(self.numeric - self.backprop))
        return float(np.divide(apart, math.hypot(*(self.numeric + self.backprop)))) if apart else 0.0

    def __repr__(self) -> str:
        return (
            f"GradientCheck(ok={self.ok}, checked={len(self.checked)} of {self.total}, "
            f"undecided={self.undecided.sum()}, relative_difference={self.relative_difference:.2g})"
        )


def differentiable(net: Network, data: Dataset, config: Config) -> Objective:
    """The cost around a network, if it has a gradient."""
    objective = objective_for(net, data, config)
    if net.has_steps:
        raise InputError("no_slope")
    return objective


@allow_overflow()
def cost_and_gradient(
    net: Network, data: Dataset, loss: str = "squared", l2: float = 0.0, l1: float = 0.0
) -> tuple[float, Array]:
    """The cost J over the training rows, and dJ by each parameter, in the order of `net.unroll()`."""
    objective = differentiable(net, data, Config(loss=loss, l2=l2, l1=l1))
    return objective.cost(net), objective.gradient(net)


class Checker:
    """A check of the gradient that a method computes at an objective's start. It can be done an entry at a time."""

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
        self.checked = _sample(groups, min(MAX_ENTRIES, int(WORK / (2 * work))))
        self._largest = float(abs(self.gradient).max())

    @allow_overflow()
    def examine(self, place: int) -> Finding:
        """Judge one entry. Where the usual ε disagrees, the fault may be that ε's, so a smaller one decides."""
        backprop, usual = float(self.gradient[place]), self.differences.secant(place)
        allowed = min(ABSOLUTE, OF_LARGEST * self._largest) + RELATIVE * abs(backprop)
        slope, error = usual.slope, usual.rounding
        if not abs(slope - backprop) <= allowed + error:
            slope, error = self._closer_look(place)
        wrong = abs(slope - backprop) > allowed + error
        measured = abs(slope - backprop) + error < MEASURED * (abs(backprop) or self._largest)
        return Finding(usual.slope, usual.kink, wrong, not wrong and not measured)

    def result(self, findings: list[Finding]) -> GradientCheck:
        """The check, from the findings of all of `checked`."""
        columns = (np.array(column) for column in zip(*findings, strict=True))
        return GradientCheck(self.checked, self.total, self.gradient[self.checked], *columns)

    def _closer_look(self, place: int) -> tuple[float, float]:
        """A slope from a step over which the cost is smooth, and a bound on its error."""
        for epsilon in SMALLER_STEPS:
            wide = self.differences.secant(place, epsilon)
            if wide.gentle and not wide.kink:
                narrow = self.differences.secant(place, epsilon / 2)
                # Truncation falls with ε², so the narrow secant's is a third of the gap between the two.
                return narrow.slope, narrow.rounding + 2 * abs(wide.slope - narrow.slope)
        return math.nan, math.inf


def _sample(groups: list[Indices], count: int) -> Indices:
    """About `count` places, shared evenly among the groups, with at least one from each."""
    stream, chosen = np.random.RandomState(SEED), []
    for done, group in enumerate(sorted(groups, key=len)):
        share = min(len(group), max(1, count // (len(groups) - done)))
        chosen.append(stream.choice(group, share, replace=False))
        count -= share
    return np.sort(np.concatenate(chosen))


def check_gradient(
    net: Network, data: Dataset, loss: str = "squared", l2: float = 0.0, l1: float = 0.0
) -> GradientCheck:
    """Compare `cost_and_gradient` with central differences: every entry, or a seeded sample of a large network's."""
    checker = Checker(differentiable(net, data, Config(loss=loss, l2=l2, l1=l1)), Method())
    return checker.result([checker.examine(place) for place in checker.checked])
