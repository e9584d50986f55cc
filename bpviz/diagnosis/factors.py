"""Names the slip that multiplies some blocks of a gradient by constants."""

import math
from collections.abc import Iterable, Mapping, Sequence

from bpviz.diagnosis.report import Block, say

NEAR = 0.02


def in_order(blocks: Iterable[object]) -> tuple[str, ...]:
    """Blocks' names, each once: W1, b1, W2 and so on. Others stay as they come."""
    names = [str(name) for name in dict.fromkeys(blocks) if name]
    numbered = all(name[1:].isdigit() for name in names)
    return tuple(sorted(names, key=lambda name: (int(name[1:]), name[0])) if numbered else names)


def _all_near(factors: Mapping[str, float], wanted: float) -> bool:
    return all(math.isclose(factor, wanted, rel_tol=NEAR, abs_tol=1e-6) for factor in factors.values())


def scale_mistake(off: Mapping[str, float], rows: int, sizes: Sequence[int], summed: bool) -> tuple[str, list[Block]]:
    """From the factor of each block that is off. `summed` says whether the cost adds the rows up. "" if none fits."""
    factor, letters = next(iter(off.values())), {name[0] for name in off}
    # For a layer's gradient, the axis that is not the examples is its inputs or its units.
    axes = [{name: sizes[int(name[1:]) - side] for name in off} for side in (1, 0)]
    axes += [dict.fromkeys(off, size) for size in (sizes[0], sizes[-1])]
    by_axis = any(_all_near({name: off[name] * axis[name] for name in off}, rows) for axis in axes)
    if not _all_near(off, factor):
        simple = all(
            math.isclose(size := max(abs(one), 1 / (abs(one) or 1)), round(size), rel_tol=1e-3) for one in off.values()
        )
        return "wrong_axis" if by_axis else "constant_factor" if simple else "", []
    stated = [say("factor", blocks=", ".join(in_order(off)), factor=factor, rows=rows)]
    if _all_near(off, 0):
        return "bias_gradient_missing" if letters == {"b"} else "layer_never_moves", []
    if _all_near(off, -1):
        return "sign_flipped", stated
    if rows > 2 and _all_near(off, rows):
        return "biases_summed" if letters == {"b"} else "average_missing", stated
    if rows > 2 and _all_near(off, 1 / rows):
        return "average_twice" if not summed else "biases_summed" if letters == {"W"} else "average_extra", stated
    # Two examples to an input look just like a lost half, so a round factor is only called a factor.
    if by_axis and not any(_all_near(off, n) or _all_near(off, 1 / n) for n in (2, 3, 10)):
        return "wrong_axis", stated
    return "constant_factor", [*stated, say("or_axis")] if by_axis else stated
