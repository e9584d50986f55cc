"""Finds the usual network and cost that a user's function computes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpviz.diagnosis import usual
from bpviz.diagnosis.gradient.differences import Derivatives, Sample
from bpviz.diagnosis.layouts import Layout
from bpviz.diagnosis.report import Block, say
from bpviz.engine.arrays import Array, Indices
from bpviz.engine.mistaken_backprop import NotApplicableError, Replacement
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.runs.size import work_per_row
from bpviz.text import Message

WORK = 2e10  # multiplications, for trying networks whose hidden layers differ
# The sets of penalties that are tried, by their index: L2 on weights, L2 on biases, L1 on weights, L1 on biases.
_PENALTIES = [(), (0,), (0, 1), (2,), (0, 2), (0, 1, 2, 3)]


class Cost(NamedTuple):
    """`scale` times the mean loss, plus `penalties`. `uncertainty` is how far those may be off, as a share."""

    layout: Layout
    nets: Sequence[Network]  # at the point of each sample
    x: Array
    y: Array
    loss: str
    broadcast: bool  # every output is compared with every target
    scale: float = 1.0
    penalties: Array = np.zeros(4)
    uncertainty: float = 0.0

    @property
    def summed(self) -> bool:
        """Whether it adds the rows up. A mean may still lack its half, or be over the outputs too."""
        means = np.outer([1, 2, 0.5], [1, 1 / self.y.shape[1]])
        return len(self.x) > 2 and not np.isclose(abs(self.scale), means, 0.02).any() and abs(self.scale) > 2

    def gradient(self, n: int, mistake: Replacement | None = None) -> Array:
        """The gradient of the mean loss at the point of sample `n`, in the network's order."""
        return usual.gradient(self.nets[n], (self.x, self.y), self.loss, mistake)

    def penalty_terms(self, n: int, entries: Indices | slice = slice(None)) -> Array:
        """The gradient of each kind of penalty at some entries of sample `n`, as four columns."""
        point, bias = self.nets[n].parameters[entries], self.nets[n].is_bias[entries]
        return np.column_stack([values * chosen for values in (point, np.sign(point)) for chosen in (~bias, bias)])

    def described(self, key: str) -> Block:
        """A sentence of the catalogue that describes it."""
        rows = Message(f"diagnose.described.{'sum' if self.summed else 'mean'}")
        penalty = Message(f"diagnose.described.{'penalty' if self.penalties.any() else 'no_penalty'}")
        network = usual.network_words(self.nets[0].kinds, self.loss)
        return say(f"described.{key}", network=network, rows=rows, penalty=penalty)


class Candidates:
    """The usual costs that fit the shapes of a user's parameters and data."""

    def __init__(self, layouts: Sequence[Layout], x: NDArray[Any], y: NDArray[Any], samples: Sequence[Sample]) -> None:
        self._x, self._y = x, y
        self._by_layout: list[tuple[Layout, list[Network], list[Indices]]] = []
        for layout in layouts:
            with suppress(InputError):  # a network past our limits gets its verdict, but no name
                blank, positions = layout.network(["linear"] * (len(layout.sizes) - 1)), layout.positions()
                nets = [blank.roll(layout.vector(sample.point)) for sample in samples]
                self._by_layout.append((layout, nets, [positions[sample.checked] for sample in samples]))

    def matching(self, derivatives: Sequence[Derivatives], mistake: Replacement | None = None) -> Cost | None:
        """The cost that has these derivatives at each sample's checked parameters, perhaps with a mistake."""
        for mixed, broadcast in ((False, False), (False, True), (True, False)):
            fits = []
            for layout, nets, entries in self._by_layout:
                for cost in self._costs(layout, nets, mixed, broadcast):
                    with suppress(NotApplicableError):
                        fits.append(_fitted(cost, entries, derivatives, mistake))
                if any(fits) and len(layout.places) > 20_000:  # chance fits need small layers
                    break
            if found := [fit for fit in fits if fit]:
                return min(found, key=lambda fit: (fit[0] + 0.01) * (1 + np.count_nonzero(fit[1].penalties)))[1]
        return None

    def _costs(self, layout: Layout, nets: Sequence[Network], mixed: bool, broadcast: bool) -> Iterator[Cost]:
        rows = layout.rows(self._x)
        targets, choices = layout.targets(self._y, len(rows)), usual.unit_choices(len(layout.sizes) - 2, mixed)
        if targets is None or (broadcast and (targets.shape[1] > 1 or not np.ptp(targets))):
            return
        if mixed and 20 * len(choices) * (len(rows) + 30) * work_per_row(nets[0]) > WORK:
            return
        targets = np.full_like(targets, targets.mean()) if broadcast else targets
        for hidden, (output, loss) in product(choices, usual.OUTPUTS_AND_LOSSES):
            if output != "softmax" or targets.shape[1] > 1:
                with_units = [usual.with_kinds(net, (*hidden, output)) for net in nets]
                yield Cost(layout, with_units, rows, targets, loss, broadcast)


def _fitted(
    cost: Cost, entries: Sequence[Indices], derivatives: Sequence[Derivatives], mistake: Replacement | None
) -> tuple[float, Cost] | None:
    """Fit the scale and the fewest penalties by least squares. The residual is in units of what is allowed."""
    terms, measured, allowed = [], [], []
    for n, found in enumerate(derivatives):
        terms.append(np.column_stack([cost.gradient(n, mistake)[entries[n]], cost.penalty_terms(n, entries[n])]))
        measured.append(found.value)
        allowed.append(2 * found.error + 2e-4 * abs(found.value) + 1e-6 * abs(found.value).max() + 1e-300)
        weights = 1 / np.concatenate(allowed)
        matrix, target = np.vstack(terms) * weights[:, None], np.concatenate(measured) * weights
        if not np.isfinite(matrix).all() or _least_squares(matrix, target, _PENALTIES[-1])[0] > 3:
            return None
    if np.count_nonzero(abs(target) > 10) < 3:
        return None
    for residual, factors in (_least_squares(matrix, target, chosen) for chosen in _PENALTIES):
        if residual < 1 and np.count_nonzero(factors) + 2 <= len(target) and abs(matrix[:, 0] * factors[0]).max() > 10:
            uncertainty = float(np.clip(1 / np.quantile(abs(target), 0.9), 2e-4, 0.01))
            return residual, cost._replace(scale=float(factors[0]), penalties=factors[1:], uncertainty=uncertainty)
    return None


def _least_squares(matrix: Array, target: Array, penalties: tuple[int, ...]) -> tuple[float, Array]:
    columns, factors = [0, *(n + 1 for n in penalties)], np.zeros(5)
    factors[columns] = np.linalg.lstsq(matrix[:, columns], target)[0]
    return float(np.quantile(abs(matrix @ factors - target), 0.95)), factors
