"""Works out which network and cost a user's function describes, and which slip then gives their gradient."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpviz.diagnosis import slips
from bpviz.diagnosis.factors import scale_slip
from bpviz.diagnosis.layouts import Layout
from bpviz.diagnosis.report import Block, say
from bpviz.diagnosis.slopes import Sample, Slopes
from bpviz.engine.arrays import Array
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.runs.size import work_per_row
from bpviz.text import Message

WORK = 2e10  # multiplications, for trying networks whose hidden layers differ
_PENALTIES = [(), (0,), (0, 1), (2,), (0, 2), (0, 1, 2, 3)]  # among: squared weights and biases, then their sizes


class Cost(NamedTuple):
    """`scale` times the mean loss, plus `penalties`. `blur` is how well those are known, as a share."""

    layout: Layout
    net: Network
    x: Array
    y: Array
    loss: str
    broadcast: bool  # every output is compared with every target
    scale: float = 1.0
    penalties: Array = np.zeros(4)
    blur: float = 0.0

    @property
    def summed(self) -> bool:
        """Whether it adds the rows up. A mean may still lack its half, or be over the outputs too."""
        usual = np.outer([1, 2, 0.5], [1, 1 / self.y.shape[1]])
        return len(self.x) > 2 and not np.isclose(abs(self.scale), usual, 0.02).any() and abs(self.scale) > 2

    def gradient(self, point: Array, slip: slips.Slip | None = None) -> Array:
        """That of the mean loss, at a point in the network's order."""
        return slips.gradient(self.net.roll(point), self.x, self.y, self.loss, slip)

    def penalty_terms(self, point: Array) -> Array:
        """A column for each of `penalties`."""
        bias = self.net.is_bias
        return np.column_stack([values * chosen for values in (point, np.sign(point)) for chosen in (~bias, bias)])

    def stated(self) -> Block:
        """In words."""
        rows = Message(f"diagnose.described.{'sum' if self.summed else 'mean'}")
        penalty = Message(f"diagnose.described.{'penalty' if self.penalties.any() else 'no_penalty'}")
        return say("described.cost", network=network_words(self.net.kinds, self.loss), rows=rows, penalty=penalty)


def network_words(kinds: Sequence[str], loss: str) -> Message:
    """Its units and its loss."""
    words = {"output": Message(f"table.kind.{kinds[-1]}"), "loss": Message(f"table.kind.{loss}")}
    hidden = kinds[:-1] if len(set(kinds[:-1])) > 1 else kinds[:-1][:1]
    return Message(f"diagnose.described.{'layers' if hidden else 'one_layer'}", hidden=", ".join(hidden), **words)


def unit_choices(layers: int, mixed: bool) -> list[tuple[str, ...]]:
    """The activations of so many hidden layers: all alike, or else not."""
    if not mixed:
        return list(dict.fromkeys((kind,) * layers for kind in slips.UNITS))
    return [kinds for kinds in product(slips.UNITS, repeat=layers) if len(set(kinds)) > 1] if layers <= 4 else []


def identify(
    layouts: Sequence[Layout], x: NDArray[Any], y: NDArray[Any], samples: Sequence[Sample], slopes: Sequence[Slopes]
) -> Cost | None:
    """The usual cost that has these measured slopes, if there is one."""
    for mixed, broadcast in ((False, False), (False, True), (True, False)):
        costs = (cost for layout in layouts for cost in _costs(layout, x, y, mixed, broadcast))
        if fits := [fit for cost in costs if (fit := _fitted(cost, samples, slopes))]:
            return min(fits, key=lambda fit: (fit[0] + 0.01) * (1 + np.count_nonzero(fit[1].penalties)))[1]
    return None


def _costs(layout: Layout, x: NDArray[Any], y: NDArray[Any], mixed: bool, broadcast: bool) -> Iterator[Cost]:
    rows = layout.rows(x)
    targets, choices = layout.targets(y, len(rows)), unit_choices(len(layout.sizes) - 2, mixed)
    if targets is None or (broadcast and (targets.shape[1] > 1 or not np.ptp(targets))):
        return
    targets = np.full_like(targets, targets.mean()) if broadcast else targets
    with suppress(InputError):  # a network past our limits gets its verdict, but no name
        for hidden, (output, loss) in product(choices, slips.ENDS):
            net = layout.network((*hidden, output))
            if mixed and 20 * len(choices) * len(rows) * work_per_row(net) > WORK:
                return
            if output != "softmax" or targets.shape[1] > 1:
                yield Cost(layout, net, rows, targets, loss, broadcast)


def _fitted(cost: Cost, samples: Sequence[Sample], slopes: Sequence[Slopes]) -> tuple[float, Cost] | None:
    """By least squares, with the fewest penalties that do. The misfit is in units of what is allowed."""
    back, terms, measured, allowed = np.argsort(cost.layout.places)[-len(samples[0].point) :], [], [], []
    for sample, found in zip(samples, slopes, strict=True):
        point = cost.layout.vector(sample.point)
        terms.append(np.column_stack([cost.gradient(point), cost.penalty_terms(point)])[back[sample.checked]])
        measured.append(found.slope)
        allowed.append(2 * found.error + 2e-4 * abs(found.slope) + 1e-6 * abs(found.slope).max() + 1e-300)
    weights = 1 / np.concatenate(allowed)
    matrix, target = np.vstack(terms) * weights[:, None], np.concatenate(measured) * weights
    if not np.isfinite(matrix).all() or np.count_nonzero(abs(target) > 10) < 3:
        return None

    def fit(chosen: tuple[int, ...]) -> tuple[float, Array]:
        columns, factors = [0, *(n + 1 for n in chosen)], np.zeros(5)
        factors[columns] = np.linalg.lstsq(matrix[:, columns], target)[0]
        return float(np.quantile(abs(matrix @ factors - target), 0.95)), factors

    if fit(_PENALTIES[-1])[0] > 3:
        return None
    for misfit, factors in map(fit, _PENALTIES):
        if misfit < 1 and np.count_nonzero(factors) + 2 <= len(target) and abs(matrix[:, 0] * factors[0]).max() > 10:
            blur = float(np.clip(1 / np.quantile(abs(target), 0.9), 2e-4, 0.01))
            return misfit, cost._replace(scale=float(factors[0]), penalties=factors[1:], blur=blur)
    return None


def name_slips(cost: Cost, samples: Sequence[Sample]) -> tuple[tuple[str, ...], list[Block]]:
    """One slip that gives the user's whole gradient, or one together with a wrong scale. Otherwise nothing."""
    points = [cost.layout.vector(sample.point) for sample in samples]
    theirs = np.concatenate([cost.layout.vector(sample.gradient) for sample in samples])
    blocks, terms = np.tile(cost.layout.blocks(), len(samples)), np.vstack(list(map(cost.penalty_terms, points)))
    right = cost.scale * np.concatenate(list(map(cost.gradient, points)))
    pairs: list[tuple[tuple[str, ...], list[Block]]] = []
    whole = right + terms @ cost.penalties
    for name, data, penalty in _variants(cost, points, right, terms, blocks):
        for scaled, fixed in ((data, penalty), (data + penalty, 0 * penalty)):
            off = _factors(theirs, scaled, fixed, whole, blocks, cost.blur)
            if off == {} and name:
                same = _factors(data + penalty, right, terms @ cost.penalties, whole, blocks, 1e-6) is not None
                rivals = [names[0] for names, _ in pairs if len(names) == 1 and same]
                return ((), [say("either"), *slips.explained([name, rivals[0]])]) if rivals else ((name,), [])
            scale, words = scale_slip(off, len(cost.x), cost.layout.sizes, cost.summed) if off else ("", [])
            if scale and (not name or len(off or ()) == len(set(blocks) - {""})):
                pairs.append((tuple(filter(None, (name, scale))), words))
    return min(pairs, key=lambda pair: len(pair[0]), default=((), []))


def _variants(
    cost: Cost, points: list[Array], right: Array, terms: Array, blocks: NDArray[np.str_]
) -> Iterator[tuple[str, Array, Array]]:
    """The loss's part of the gradient and the penalty's: right, and then with each slip."""
    penalty, count = terms @ cost.penalties, len(cost.net.weights)
    yield "", right, penalty
    factors = [("regularization_missing", 0.0), ("regularization_unscaled", len(cost.x))]
    factors += [("penalty_factor", factor) for factor in (2, 0.5, -1, 1 / len(cost.x))]
    for layer in (*map(str, range(1, count + 1)), "") if cost.penalties.any() else ():
        here = np.isin(blocks, [f"W{layer}", f"b{layer}"]) | (not layer)
        yield from ((name, right, np.where(here, factor * penalty, penalty)) for name, factor in factors)
        yield "bias_regularized", right, np.where(here, terms @ cost.penalties[[0, 0, 2, 2]], penalty)
    for slip in slips.placed(count):
        with suppress(ValueError):
            yield slip.name, cost.scale * np.concatenate([cost.gradient(point, slip) for point in points]), penalty


def _factors(
    theirs: Array, scaled: Array, fixed: Array, right: Array, blocks: NDArray[np.str_], blur: float
) -> dict[str, float] | None:
    """The factor other than 1 that each block of `scaled` needs to give theirs. None if no factors do."""
    off, norm = {}, np.linalg.norm
    for name in set(blocks) - {""}:
        here = blocks == name
        wanted, have = theirs[here] - fixed[here], scaled[here]
        allowed = 3 * blur * max(norm(theirs[here]), norm(right[here])) + 1e-7 * norm(right)
        if norm(wanted - have) <= allowed:
            continue
        off[str(name)] = factor = float(wanted @ have / (have @ have))
        if not norm(wanted - factor * have) <= allowed:
            return None
    return off
