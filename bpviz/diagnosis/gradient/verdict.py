"""The report on a gradient function, from its results at some points."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpviz.diagnosis import usual
from bpviz.diagnosis.factors import in_order
from bpviz.diagnosis.gradient.costs import Candidates, Cost
from bpviz.diagnosis.gradient.differences import Derivatives, Sample, measure
from bpviz.diagnosis.gradient.naming import Naming
from bpviz.diagnosis.layouts import Layout, layouts
from bpviz.diagnosis.report import Block, Report, Words, say
from bpviz.diagnosis.trees import Path, name_of
from bpviz.engine.arrays import allow_overflow
from bpviz.engine.mistakes import MISTAKES
from bpviz.equations.formula import write
from bpviz.errors import InputError
from bpviz.text import Message

Shapes = dict[Path, tuple[int, ...]]


def block_names(shapes: Shapes, layout: Layout | None) -> NDArray[np.str_]:
    """The name of the block of each of the user's numbers. Arrays that are not layers keep their own names."""
    if layout:
        return layout.blocks()[layout.positions()]
    return np.repeat(list(map(name_of, shapes)), [int(np.prod(shape)) for shape in shapes.values()])


class Judgement(NamedTuple):
    """A report, with the block of each parameter and the usual cost that the function computes, if any."""

    report: Report
    names: NDArray[np.str_]
    cost: Cost | None = None
    cost_is_suspect: bool = False  # a usual network explains the gradient, but not the cost


class _Explanation(NamedTuple):
    """The key of a report's first sentence, and what follows it."""

    headline: str
    mistakes: tuple[str, ...] = ()
    words: Sequence[Block] = ()


@allow_overflow()
def judge(shapes: Shapes, x: NDArray[Any], y: NDArray[Any], samples: Sequence[Sample]) -> Judgement:
    """Finite differences of the user's own cost give the verdict. Our networks only supply the words for it."""
    own_names = block_names(shapes, None)
    if all((sample.costs == sample.cost).all() for sample in samples):
        return Judgement(Report("unknown", [say("unmeasured", "verdict"), say("flat")]), own_names)
    ways, by_sample = layouts(shapes, x, y), [measure(sample, own_names) for sample in samples]
    candidates = Candidates(ways, x, y, samples)
    cost = candidates.matching(by_sample)
    layout = cost.layout if cost else next(iter(ways), None) if 2 in map(len, shapes.values()) else None
    names, checked = block_names(shapes, layout), np.concatenate([sample.checked for sample in samples])
    found = Derivatives(*map(np.concatenate, zip(*by_sample, strict=True)))
    wrong, measured = in_order(names[checked[found.wrong]]), set(names[checked[found.wrong | found.right]])

    why = _why_wrong(cost, candidates, samples, layout, wrong) if wrong else _Explanation("own_right")
    if cost and cost.broadcast:
        why = _Explanation(why.headline if wrong else "cost_wrong", (*why.mistakes, "targets_broadcast"), why.words)
        why = why._replace(words=[*why.words, *usual.explained(["targets_broadcast"])])
    elif not measured:
        why = _Explanation("unmeasured")
    blocks = [say(why.headline, "verdict"), *why.words]
    if wrong:
        claimed = np.concatenate([sample.gradient[sample.checked] for sample in samples])
        blocks.append(_table(wrong, names[checked], found, claimed))
    elif measured:
        blocks.append(say("agree", count=len(set(checked[found.right])), size=len(names)))
    if unmeasured := in_order(name for name in names[checked] if name not in measured):
        blocks.append(say("blocks_unmeasured", blocks=", ".join(unmeasured)))
    if why.headline not in ("cost_suspect", "forward_wrong"):
        blocks.append(cost.described("cost") if cost else say("unusual" if layout else "no_layout"))
    if layout:
        blocks.append(layout.stated())
    verdict = {"own_right": "right", "unmeasured": "unknown"}.get(why.headline, "wrong")
    drawn = _drawn(layout, samples[0], checked[found.wrong]) if layout else {}
    report = Report(verdict, blocks, why.mistakes, wrong, **drawn)
    return Judgement(report, names, cost, why.headline == "cost_suspect")


def _why_wrong(
    cost: Cost | None, candidates: Candidates, samples: Sequence[Sample], layout: Layout | None, wrong: Sequence[str]
) -> _Explanation:
    """A mistake in the gradient of a usual cost or, if the gradient itself is that of a usual cost, in the cost."""
    where = usual.where_wrong(wrong, len(layout.sizes) - 1 if layout else None)
    if not cost or cost.scale < 0:
        claimed = [Derivatives.claimed(sample) for sample in samples]
        if (meant := candidates.matching(claimed)) and meant.scale > 0:
            return _Explanation("cost_suspect", words=[meant.described("gradient"), say("check_cost")])
        for form in MISTAKES["softmax_wrong_axis"].forms if layout else ():
            if candidates.matching(claimed, form._replace(layers=range(99))):
                return _Explanation("forward_wrong", ("softmax_wrong_axis",), usual.explained(["softmax_wrong_axis"]))
    if not cost:
        return _Explanation("gradient_wrong", words=where)
    mistakes, words = Naming(cost, samples).mistakes()
    return _Explanation("gradient_wrong", mistakes, where + ([*usual.explained(mistakes), *words] or [say("no_name")]))


def _table(wrong: Sequence[str], names: NDArray[np.str_], found: Derivatives, claimed: NDArray[Any]) -> Block:
    """Each wrong block's worst entry."""
    rows: list[list[Words]] = [[Message(f"diagnose.column.{name}") for name in ("block", "numerical", "yours")]]
    for name in wrong:
        worst = np.where(found.wrong & (names == name), abs(found.value - claimed), -1).argmax()
        rows.append([name, write(found.value[worst], 4), write(claimed[worst], 4)])
    return Block("table", rows)


def _drawn(layout: Layout, sample: Sample, wrong: NDArray[Any]) -> dict[str, Any]:
    """What the Check page draws: the user's gradient as a network, and its wrong entries."""
    try:
        net = layout.network(["linear"] * (len(layout.sizes) - 1))
    except InputError:
        return {}
    return {"gradient": net.roll(layout.vector(sample.gradient)), "places": layout.positions()[np.unique(wrong)]}
