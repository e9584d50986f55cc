"""The report on a gradient function, from its answers at some points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpviz.diagnosis.costs import identify, name_slips
from bpviz.diagnosis.factors import in_order
from bpviz.diagnosis.layouts import Layout, layouts
from bpviz.diagnosis.report import Block, Report, Words, say
from bpviz.diagnosis.slips import explained
from bpviz.diagnosis.slopes import Sample, Slopes, measure
from bpviz.diagnosis.trees import Path, name_of
from bpviz.engine.arrays import allow_overflow
from bpviz.equations.formula import write
from bpviz.errors import InputError
from bpviz.text import Message

Shapes = dict[Path, tuple[int, ...]]


def block_names(shapes: Shapes, layout: Layout | None) -> NDArray[np.str_]:
    """For each of the user's numbers. Arrays that are no layers keep their own names."""
    if layout:
        return layout.blocks()[np.argsort(layout.places)][np.count_nonzero(layout.places < 0) :]
    return np.repeat(list(map(name_of, shapes)), [int(np.prod(shape)) for shape in shapes.values()])


def where_wrong(wrong: Sequence[str], layout: Layout | None) -> list[Block]:
    """Which blocks, and the last layer that is right on the way back from the output."""
    blocks = [say("blocks_wrong", blocks=", ".join(wrong))]
    if not layout:
        return blocks
    first, last = max(int(name[1:]) for name in wrong), len(layout.sizes) - 1
    return [*blocks, say("from_output") if first == last else say("last_right", layer=first + 1, wrong=first)]


@allow_overflow()
def judge(shapes: Shapes, x: NDArray[Any], y: NDArray[Any], samples: Sequence[Sample]) -> Report:
    """Differences of their own cost give the verdict. Our networks only give the words for it."""
    ways = layouts(shapes, x, y)
    slopes = [measure(sample, block_names(shapes, None)) for sample in samples]
    if all((sample.costs == sample.cost).all() for sample in samples):
        return Report(False, [say("unmeasured", "verdict"), say("flat")])
    cost = identify(ways, x, y, samples, slopes)
    layout = cost.layout if cost else next(iter(ways), None) if 2 in map(len, shapes.values()) else None
    names = block_names(shapes, layout)
    checked = np.concatenate([sample.checked for sample in samples])
    found = Slopes(*map(np.concatenate, zip(*slopes, strict=True)))
    wrong, measured = in_order(names[checked[found.wrong]]), set(names[checked[found.wrong | found.right]])
    mistakes, words = name_slips(cost, samples) if cost and wrong else ((), [])
    mistakes += ("targets_broadcast",) * bool(cost and cost.broadcast)
    verdict = "gradient_wrong" if wrong else "cost_wrong" if mistakes else "own_right" if measured else "unmeasured"
    blocks = [say(verdict, "verdict"), *(where_wrong(wrong, layout) if wrong else ()), *explained(mistakes), *words]
    if wrong:
        claimed = np.concatenate([sample.gradient[sample.checked] for sample in samples])
        blocks += [say("no_name")] * (bool(cost) and not mistakes and not words) + [
            _table(wrong, names[checked], found, claimed)
        ]
    elif measured:
        blocks.append(say("agree", count=len(set(checked[found.right])), size=len(names)))
    if unmeasured := in_order(name for name in names if name not in measured):
        blocks.append(say("blocks_unmeasured", blocks=", ".join(unmeasured)))
    blocks += [
        cost.stated() if cost else say("unusual" if layout else "no_layout"),
        *([layout.stated()] if layout else ()),
    ]
    drawn = _drawn(layout, samples[0], checked[found.wrong]) if layout else {}
    return Report(verdict == "own_right", blocks, mistakes, wrong, **drawn)


def _table(wrong: Sequence[str], names: NDArray[np.str_], found: Slopes, claimed: NDArray[Any]) -> Block:
    """Each wrong block's worst entry."""
    rows: list[list[Words]] = [[Message(f"diagnose.column.{name}") for name in ("block", "slope", "yours")]]
    for name in wrong:
        worst = np.where(found.wrong & (names == name), abs(found.slope - claimed), -1).argmax()
        rows.append([name, write(found.slope[worst], 4), write(claimed[worst], 4)])
    return Block("table", rows)


def _drawn(layout: Layout, sample: Sample, wrong: NDArray[Any]) -> dict[str, Any]:
    try:
        net = layout.network(["linear"] * (len(layout.sizes) - 1))
    except InputError:
        return {}
    return {
        "gradient": net.roll(layout.vector(sample.gradient)),
        "places": np.flatnonzero(np.isin(layout.places, wrong)),
    }
