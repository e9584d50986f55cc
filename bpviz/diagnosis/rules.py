"""Which update rule turns some gradients into the changes of a program or a loop, by least squares."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpviz.engine.arrays import Array
from bpviz.text import Message

MAX_MOMENTUM = 0.995  # nearer to 1, any slowly changing update would fit
MIN_MOMENTUM = 1e-3


class Adaptive(NamedTuple):
    """A method like Adam: the decay rates of its two moment estimates, and whether it corrects their bias."""

    name: str
    beta1: float
    beta2: float
    corrected: bool = False


ADAPTIVE = [
    *(Adaptive("adam", 0.9, beta2, corrected=True) for beta2 in (0.999, 0.99, 0.98, 0.95)),
    *(Adaptive("adam", beta1, 0.999, corrected=True) for beta1 in (0.5, 0.8, 0.85, 0.95)),
    Adaptive("uncorrected", 0.9, 0.999),
    *(Adaptive("rmsprop", 0.0, beta2) for beta2 in (0.99, 0.9, 0.999)),
    Adaptive("adagrad", 0.0, 1.0),
]
_PENALTIES = ("decay", "bias_decay", "l1")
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

    @property
    def is_unusual(self) -> bool:
        """Whether it may be meant, but may also come from a mistake in the optimiser."""
        return bool(self.rates) or self.name == "uncorrected"

    def words(self, scale: float = 1.0) -> Message:
        """Such as "gradient descent with learning rate 0.1 and momentum 0.9", for `scale` times our gradient."""
        words = Message(f"diagnose.rule.{self.name}", rate=abs(self.rate) / scale, momentum=self.momentum)
        for name, size in (("decay", self.decay), ("l1", self.l1)):
            if size > 0:
                words = Message(f"diagnose.rule.with_{name}", rule=words, size=size * scale)
        return Message("diagnose.rule.changing", rule=words, last=self.rates[-1] / scale) if self.rates else words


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

    def first(self, count: int) -> "Updates":
        """The first so many."""
        weights, changes, allowed = (table[:count] for table in self[:3])
        return Updates(weights, changes, allowed, self.blocks, self.sizes[:count], self.adam)

    def terms(self) -> dict[str, Array]:
        """What may be added to the gradient."""
        bias = np.char.startswith(self.blocks, "b")
        return {"decay": self.weights * ~bias, "bias_decay": self.weights * bias, "l1": np.sign(self.weights) * ~bias}


class Fit(NamedTuple):
    """`misfit` has each parameter's mean squared miss, in units of what is allowed."""

    factors: dict[str, float]
    misfit: Array
    unexplained: float = 0.0  # the residual as a share of the changes, whatever is allowed

    def wrong(self, blocks: NDArray[np.str_]) -> list[str]:
        """The blocks that it does not explain."""
        names = np.unique(blocks).tolist()
        return [name for name in names if not (self.unexplained < 0.2 and self.misfit[blocks == name].mean() <= 1)]


def solve(updates: Updates, terms: dict[str, Array], rows: slice = slice(None), slack: Array | float = 0.0) -> Fit:
    """The factors of the terms that come nearest to the changes of some updates."""
    allowed = (updates.allowed + slack)[rows]
    matrix = np.stack([term[rows] / allowed for term in terms.values()], axis=-1)
    matrix[~np.isfinite(matrix)] = 0
    target, flat = updates.changes[rows] / allowed, matrix.reshape(-1, len(terms))
    norms = np.linalg.norm(flat, axis=0).clip(1e-300, 1e300)
    factors = np.linalg.lstsq(flat / norms, target.ravel(), rcond=1e-12)[0] / norms
    residuals = matrix @ factors - target
    unexplained = float(np.linalg.norm(residuals * allowed) / (np.linalg.norm(target * allowed) or 1))
    found = dict(zip(terms, factors.tolist(), strict=True))
    for name, effect in zip(terms, abs(factors) * norms / len(flat) ** 0.5, strict=True):
        if name in _PENALTIES and effect < 1:  # it changes the fit by less than the rounding does
            found[name] = 0.0
    return Fit(found, (residuals**2).mean(axis=0), unexplained)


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
        sensible = -MIN_MOMENTUM < momentum < MAX_MOMENTUM and min(decay, l1) > -1e-6
        return Rule(self.name, rate, momentum, decay + self.decay, l1) if sensible else None


def forms(updates: Updates, gradients: Array, thorough: bool) -> Iterator[Form]:
    """The simplest first. Unless it is thorough, only the usual ones."""
    extra = updates.terms()
    ways = [gradients]
    if np.ptp(updates.sizes):  # then a sum over the batch is no constant multiple of its mean
        ways.append(gradients * updates.sizes[:, None])
    for decays, way in product(_DECAYS if thorough else _DECAYS[:3:2], ways):
        terms = {"rate": -way} | {name: -extra[name] for name in decays}
        yield Form("descent", terms)
        if len(gradients) > 2:
            terms = terms | {"momentum": before(updates.changes)}
            yield Form("momentum", terms, 1)
            if thorough:
                earlier = {f"earlier {name}": before(terms[name]) for name in ("rate", *decays)}
                yield Form("nesterov", terms | earlier, 1)
    for inside, method, way in product(
        (0.0, 1e-8) if thorough else (0.0,), ADAPTIVE if thorough else ADAPTIVE[:1], ways
    ):
        moments = _Moments(updates, way, method)
        direction, slack = moments.direction(inside), moments.slack(inside)
        for decays in _DECAYS[:3] if thorough else _DECAYS[:1]:
            yield Form(method.name, {"rate": -direction} | {one: -extra[one] for one in decays}, 0, slack, method.beta1)


class _Moments:
    """The two moment estimates of a method like Adam, with a row for each update.

    Some put their ε `inside` the root. Some have the bias corrections `folded` into the rate, which magnifies their ε.
    """

    def __init__(self, updates: Updates, gradients: Array, method: Adaptive) -> None:
        (m, v, done), (_, beta1, beta2, corrected) = updates.adam, method
        moments = np.stack([(1 - beta1) * gradients, ((1 - beta2) or 1) * gradients**2], axis=1)
        betas, previous = np.array([[beta1], [beta2]]), np.array([m, v])
        for both in moments:
            previous = np.add(betas * previous, both, out=both)
        steps = np.arange(done + 1, done + 1 + len(gradients))[:, None]
        first_share, self._second_share = (1 - beta**steps if corrected else 1.0 for beta in (beta1, beta2))
        self._means, self._squares = moments[:, 0] / first_share, moments[:, 1] / self._second_share
        self._changes = updates.changes

    def direction(self, inside: float = 0.0, epsilon: float = 1e-8, folded: bool = False) -> Array:
        """What the method multiplies by its rate."""
        direction: Array = self._means / self._roots(inside, epsilon, folded)
        return direction

    def slack(self, inside: float = 0.0, epsilon: float = 1e-8, folded: bool = False) -> Array:
        """How far another ε than ours may change an update, where gradients are tiny."""
        roots = self._roots(inside, epsilon, folded)
        shares = np.minimum(2, np.maximum(4e-7, 1.5e-7 / np.sqrt(self._second_share)) / roots + 2 * inside / roots**2)
        slack: Array = abs(self._changes).max() * shares * np.sign(self._squares)
        return slack

    def _roots(self, inside: float, epsilon: float, folded: bool) -> Array:
        roots: Array = np.sqrt(self._squares + inside) + epsilon / np.sqrt(self._second_share if folded else 1.0)
        return roots


def searched_adam(updates: Updates, gradients: Array) -> Iterator[Form]:
    """Adam with a large ε, or with weight decay inside its gradient. Those are no linear fits, and need a search."""
    adam, extra = ADAPTIVE[0], updates.terms()
    moments = _Moments(updates, gradients, adam)
    for folded in (True, False):
        epsilon = _best_setting(updates, partial(moments.direction, 0.0, folded=folded), 0)
        direction, slack = moments.direction(0.0, epsilon, folded), moments.slack(0.0, epsilon, folded)
        yield Form("adam", {"rate": -direction}, 0, slack, adam.beta1)

    def with_decay(decayed: Array, decay: float) -> Array:
        return _Moments(updates, gradients + decay * decayed, adam).direction()

    for decayed in (extra["decay"], extra["decay"] + extra["bias_decay"]):
        decay = _best_setting(updates, partial(with_decay, decayed), 1)
        moments = _Moments(updates, gradients + decay * decayed, adam)
        yield Form("adam", {"rate": -moments.direction()}, 0, moments.slack(), adam.beta1, decay)


def _best_setting(updates: Updates, direction_with: Callable[[float], Array], max_power: int) -> float:
    """The setting, from 1e-8 to 10 ** `max_power`, whose direction comes nearest to the changes."""

    @cache
    def residual(power: float) -> float:
        direction = direction_with(10**power)
        rate = np.vdot(direction, updates.changes) / (direction**2).sum()
        return float(abs(updates.changes - rate * direction).sum())

    best: float = min(np.arange(-8, max_power, 0.25), key=residual)
    for reach in 0.125 / 2 ** np.arange(20):
        best = min((best - reach, best, best + reach), key=residual)
    return 10**best


def fitting(updates: Updates, candidates: Iterator[Form]) -> Rule | None:
    """The first rule that explains every block."""
    for form in candidates:
        fit = solve(updates, form.terms, slice(form.first, None), form.slack)
        if not fit.wrong(updates.blocks) and (rule := form.rule(fit.factors)) and not _lacks_its_momentum(rule):
            return rule
    return None


def _lacks_its_momentum(rule: Rule) -> bool:
    """Such a rule fits only because it says nothing of the first update."""
    return rule.name in ("momentum", "nesterov") and rule.momentum < MIN_MOMENTUM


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
            if _lacks_its_momentum(rule):
                continue
            return rule._replace(rates=(rates[0], rates[-1])) if np.ptp(rates) > 0.002 * max(rates) else rule
    return None
