"""Names the mistake that turns the gradient of a user's cost into the gradient that they return."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from bpviz.diagnosis import usual
from bpviz.diagnosis.factors import scale_mistake
from bpviz.diagnosis.gradient.costs import Cost
from bpviz.diagnosis.gradient.differences import Sample
from bpviz.diagnosis.report import Block, say
from bpviz.engine.arrays import Array
from bpviz.engine.mistaken_backprop import NotApplicableError, Replacement

MAX_COMPARED = 2000  # entries of one block
MAX_PARAMETERS_AT_ALL_POINTS = 100_000  # a larger network has entries enough at one point


class Naming:
    """Each vector here has the compared entries of one sample after another, in the network's order."""

    def __init__(self, cost: Cost, samples: Sequence[Sample]) -> None:
        self.cost, layout, random = cost, cost.layout, np.random.RandomState(0)
        self._samples = range(len(samples) if len(layout.places) <= MAX_PARAMETERS_AT_ALL_POINTS else 1)
        chosen = {
            name: part.start + random.permutation(part.stop - part.start)[:MAX_COMPARED]
            for name, part in layout.slices().items()
        }
        self._entries = np.concatenate(list(chosen.values()))
        self.blocks = np.tile(np.repeat(list(chosen), list(map(len, chosen.values()))), len(self._samples))
        self.theirs = np.concatenate([layout.vector(samples[n].gradient)[self._entries] for n in self._samples])
        self.penalty_terms = np.vstack([cost.penalty_terms(n, self._entries) for n in self._samples])
        self.of_loss, self.of_penalty = self._gradient(), self.penalty_terms @ cost.penalties

    def mistakes(self) -> tuple[tuple[str, ...], list[Block]]:
        """One mistake that gives their whole gradient, or one together with a wrong scale, and any words on it."""
        cost, with_scale = self.cost, list[tuple[tuple[str, ...], list[Block]]]()
        for name, of_loss, of_penalty in self._variants():
            for scaled, fixed in ((of_loss, of_penalty), (of_loss + of_penalty, 0 * of_penalty)):
                off = self._factors(self.theirs, scaled, fixed, cost.uncertainty)
                if off == {} and name:
                    rivals = [names[0] for names, _ in with_scale if len(names) == 1]
                    if rivals and self._factors(of_loss + of_penalty, self.of_loss, self.of_penalty, 1e-6) is not None:
                        return (), [say("either"), *usual.explained([name, rivals[0]])]
                    return (name,), []
                scale, words = scale_mistake(off, len(cost.x), cost.layout.sizes, cost.summed) if off else ("", [])
                if scale and (not name or len(off or ()) == len(set(self.blocks))):
                    with_scale.append((tuple(filter(None, (name, scale))), words))
        return min(with_scale, key=lambda pair: len(pair[0]), default=((), []))

    def _gradient(self, mistake: Replacement | None = None) -> Array:
        means: Array = np.concatenate([self.cost.gradient(n, mistake)[self._entries] for n in self._samples])
        return self.cost.scale * means

    def _variants(self) -> Iterator[tuple[str, Array, Array]]:
        """The loss's part of the gradient and the penalty's: first without a mistake, and then with each."""
        cost, right, penalty, layers = self.cost, self.of_loss, self.of_penalty, len(self.cost.layout.sizes) - 1
        yield "", right, penalty
        factors = [("regularization_missing", 0.0), ("regularization_unscaled", len(cost.x))]
        factors += [("penalty_factor", factor) for factor in (2, 0.5, -1, 1 / len(cost.x))]
        by_layer = [np.isin(self.blocks, [f"W{layer}", f"b{layer}"]) for layer in range(1, layers + 1)]
        for here in (*by_layer, np.ones(len(right), bool)) if cost.penalties.any() else ():
            yield from ((name, right, np.where(here, factor * penalty, penalty)) for name, factor in factors)
            yield "bias_regularized", right, np.where(here, self.penalty_terms @ cost.penalties[[0, 0, 2, 2]], penalty)
        for name, mistake in usual.mistakes_in(layers):
            with suppress(NotApplicableError):
                yield name, self._gradient(mistake), penalty

    def _factors(self, wanted: Array, scaled: Array, fixed: Array, uncertainty: float) -> dict[str, float] | None:
        """Each block's factor, unless it is 1, for which factor × `scaled` + `fixed` is `wanted`. None if none fits."""
        off, norm, right = {}, np.linalg.norm, self.of_loss + self.of_penalty
        for name in dict.fromkeys(self.blocks.tolist()):
            here = self.blocks == name
            target, given = wanted[here] - fixed[here], scaled[here]
            allowed = 3 * uncertainty * max(norm(wanted[here]), norm(right[here])) + 1e-7 * norm(right)
            if norm(target - given) <= allowed:
                continue
            off[name] = factor = float(target @ given / (given @ given))
            if not norm(target - factor * given) <= allowed:
                return None
        return off
