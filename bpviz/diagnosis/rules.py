"""Which update rule turns some gradients into the changes that a loop made. Each is a least-squares fit."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpviz.engine.arrays import Array

MAX_MOMENTUM = 0.995  # nearer to 1, any slowly changing update would fit
# The name, the memory of the gradient's mean and of its square's, and whether their bias is corrected.
ADAPTIVE = [
    ("adam", 0.9, 0.999, True),
    ("adam", 0.9, 0.99, True),
    ("adam", 0.9, 0.95, True),
    ("adam", 0.5, 0.999, True),
]
ADAPTIVE += [("uncorrected", 0.9, 0.999, False), ("rmsprop", 0.0, 0.99, False), ("rmsprop", 0.0, 0.9, False)]
ADAPTIVE += [("adagrad", 0.0, 1.0, False)]
_DECAYS = [(), ("decay",), ("decay", "bias_decay"), ("l1",), ("decay", "l1")]


class Rule(NamedTuple):
    """`rates` has the first and the last where the rate changes. A decay is per unit of gradient."""

    name: str
    rate: float
    momentum: float = 0.0
    decay: float = 0.0
    l1: float = 0.0
    rates: tuple[float, ...] = ()
    restarts: bool = False  # its momentum is 0 in some updates


class Updates(NamedTuple):
    """A loop's first updates, with a row for each. `allowed` is how far a change may be from its rule's."""

    weights: Array  # before the update, with the biases
    changes: Array
    allowed: Array
    blocks: NDArray[np.str_]
    sizes: Array  # of the batches, as a share of the first's
    adam: tuple[Array, Array, int]  # its m, v and count before the first: 0, unless the model tells them

    def only(self, chosen: NDArray[np.bool_]) -> "Updates":
        """Of some parameters."""
        (m, v, done), (weights, changes, allowed) = self.adam, (table[:, chosen] for table in self[:3])
        return Updates(weights, changes, allowed, self.blocks[chosen], self.sizes, (m[chosen], v[chosen], done))

    def terms(self) -> dict[str, Array]:
        """What may be added to the gradient."""
        bias = np.char.startswith(self.blocks, "b")
        return {"decay": self.weights * ~bias, "bias_decay": self.weights * bias, "l1": np.sign(self.weights) * ~bias}


class Fit(NamedTuple):
    """`misfit` has each parameter's mean squared miss, in units of what is allowed."""

    factors: dict[str, float]
    misfit: Array
    left: float = 0.0  # the share of the changes that it misses, whatever is allowed

    def wrong(self, blocks: NDArray[np.str_]) -> list[str]:
        """The blocks that it does not explain."""
        return [name for name in np.unique(blocks) if not (self.misfit[blocks == name].mean() <= 1 and self.left < 0.2)]


def solve(updates: Updates, terms: dict[str, Array], rows: slice = slice(None), slack: Array | float = 0.0) -> Fit:
    """The factors of the terms that come nearest to the changes of some updates."""
    allowed = (updates.allowed + slack)[rows]
    matrix = np.nan_to_num(np.stack([term[rows] / allowed for term in terms.values()], axis=-1), posinf=0, neginf=0)
    target, flat = updates.changes[rows] / allowed, matrix.reshape(-1, len(terms))
    norms = np.linalg.norm(flat, axis=0).clip(1e-300, 1e300)
    factors = np.linalg.lstsq(flat / norms, target.ravel(), rcond=1e-12)[0] / norms
    misses = matrix @ factors - target
    left = float(np.linalg.norm(misses * allowed) / (np.linalg.norm(target * allowed) or 1))
    return Fit(dict(zip(terms, factors.tolist(), strict=True)), (misses**2).mean(axis=0), left)


def before(table: Array) -> Array:
    """Each update's row of the update before."""
    return np.vstack([0 * table[:1], table[:-1]])


class Form(NamedTuple):
    """A rule whose factors are still to be found."""

    name: str
    terms: dict[str, Array]
    first: int = 0  # the first update that it can explain
    slack: Array | float = 0.0
    momentum: float = 0.0
    decay: float = 0.0

    def rule(self, factors: dict[str, float]) -> Rule | None:
        """None if the factors mean nothing."""
        momentum, rate = factors.get("momentum", self.momentum), factors["rate"]
        if self.name == "nesterov":
            rate /= 1 + momentum
            if not np.isclose(factors["earlier rate"], -rate * momentum, rtol=0.05):
                return None
        decay, l1 = (factors.get(name, 0.0) / (factors["rate"] or 1) for name in ("decay", "l1"))
        sensible = -1e-3 < momentum < MAX_MOMENTUM and min(decay, l1) > -1e-6
        return Rule(self.name, rate, momentum, decay + self.decay, l1) if sensible else None


def forms(updates: Updates, gradients: Array, thorough: bool) -> Iterator[Form]:
    """The simplest first. Unless it is thorough, only the usual ones."""
    extra = updates.terms()
    ways = [gradients, *[gradients * updates.sizes[:, None]] * bool(np.ptp(updates.sizes))]  # their mean, or their sum
    for decays, way in product(_DECAYS if thorough else _DECAYS[:3:2], ways):
        terms = {"rate": -way} | {name: -extra[name] for name in decays}
        yield Form("descent", terms)
        if len(gradients) > 2:
            terms = terms | {"momentum": before(updates.changes)}
            yield Form("momentum", terms, 1)
            if thorough:
                earlier = {f"earlier {name}": before(terms[name]) for name in ("rate", *decays)}
                yield Form("nesterov", terms | earlier, 1)
    for inside, (name, *memory), way in product(
        (0.0, 1e-8)[: 1 + thorough], ADAPTIVE if thorough else ADAPTIVE[:1], ways
    ):
        direction, slack = _adaptive(updates, way, memory[0], memory[1], bool(memory[2]), inside)
        for decays in _DECAYS[:3] if thorough else _DECAYS[:1]:
            yield Form(name, {"rate": -direction} | {one: -extra[one] for one in decays}, 0, slack, memory[0])


def _adaptive(
    updates: Updates, gradients: Array, first: float, second: float, corrected: bool, inside: float = 0.0
) -> tuple[Array, Array]:
    """Adam's kind of direction, and the room for an ε that is not ours, which matters where gradients are tiny.

    Some put their ε `inside` the root."""
    (m, v, done), means, squares = updates.adam, [], []
    for t, gradient in enumerate(gradients, done + 1):
        m, v = first * m + (1 - first) * gradient, second * v + ((1 - second) or 1) * gradient**2
        means.append(m / (1 - corrected * first**t))
        squares.append(v / (1 - corrected * second**t))
    roots = np.sqrt(np.array(squares) + inside) + 1e-8
    slack: Array = abs(updates.changes).max() * np.minimum(2, 4e-7 / roots + 2 * inside / roots**2) * np.sign(squares)
    return np.array(means) / roots, slack


def with_decay_inside(updates: Updates, gradients: Array) -> Iterator[Form]:
    """Adam on a gradient that holds the weight decay. That is no linear fit, so its strength is searched for."""
    extra = updates.terms()
    for pulled in (extra["decay"], extra["decay"] + extra["bias_decay"]):

        def form(power: float, pulled: Array = pulled) -> Form:
            direction, slack = _adaptive(updates, gradients + 10**power * pulled, *ADAPTIVE[0][1:])
            return Form("adam", {"rate": -direction}, 0, slack, ADAPTIVE[0][1], 10**power)

        def miss(power: float) -> float:
            direction = form(power).terms["rate"]
            return float(
                abs(updates.changes - direction * np.vdot(direction, updates.changes) / (direction**2).sum()).sum()
            )

        best = min(np.arange(-8, 1, 0.25), key=miss)
        for reach in 0.125 / 2 ** np.arange(20):
            best = min((best - reach, best, best + reach), key=miss)
        yield form(best)


def fitting(updates: Updates, candidates: Iterator[Form]) -> Rule | None:
    """The first rule that explains every block."""
    for form in candidates:
        fit = solve(updates, form.terms, slice(form.first, None), form.slack)
        if not fit.wrong(updates.blocks) and (rule := form.rule(fit.factors)):
            return rule
    return None


def scheduled(updates: Updates, candidates: Iterator[Form]) -> Rule | None:
    """The first that explains every update with a rate of its own, as under a schedule or a clipped gradient."""
    for form in (form for form in candidates if 3 * len(form.terms) <= len(updates.blocks)):
        rules = []
        for t in range(form.first, len(updates.changes)):
            fit = solve(updates, form.terms, slice(t, t + 1), form.slack)
            if fit.wrong(updates.blocks) or not (rule := form.rule(fit.factors)) or rule.rate < 0:
                break
            rules.append(rule)
        else:
            rates, momenta = [rule.rate for rule in rules], [rule.momentum for rule in rules]
            rule = rules[0]._replace(momentum=max(momenta), restarts=min(momenta) < 0.01 and max(momenta) > 0.3)
            return rule._replace(rates=(rates[0], rates[-1])) if np.ptp(rates) > 0.002 * max(rates) else rule
    return None
