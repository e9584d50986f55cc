"""Names the mistakes in a student's gradient, by comparing it with what each known mistake would have given."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from bpviz.diagnosis.exercise import probe
from bpviz.diagnosis.report import Block, Report, Words, quoted, say
from bpviz.diagnosis.usual import explained
from bpviz.engine.arrays import Array
from bpviz.equations.formula import write
from bpviz.equations.notation import Ng
from bpviz.equations.working import Param
from bpviz.text import Message

TOLERANCE = 2e-4  # for float32, and for values that were rounded to four decimals on the way
COST_TOLERANCE = 1e-3  # a logarithm magnifies the rounding of a small output
COARSEST = 0.01  # a shorter number, such as 0, is taken to mean this many decimals
MAX_LISTED = 4
PLACES: list[Param] = [  # in the order of the unrolled vector
    (layer, source, unit)
    for layer in (1, 2)
    for source in (None, *range(probe.LAYERS[layer - 1]))
    for unit in range(probe.LAYERS[layer])
]


def diagnose_exercise(fn: Callable[..., Any]) -> Report:
    """Try `fn(params, layers, x, y, lam) -> (J, unrolled gradient)` on a small probe, in Ng's conventions.

    The units are sigmoids, the cost is cross-entropy, each Θ is unrolled column by column, and `y` is one-hot.
    """
    try:
        result = fn(probe.NET.unroll(), list(probe.LAYERS), probe.DATA.x.copy(), probe.DATA.y.copy(), probe.LAMBDA)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - whatever the student's code raises is the finding
        return _unusable(say("raised"), quoted(error))
    if not isinstance(result, tuple | list) or len(result) != 2:
        return _unusable(say("not_a_pair"))
    cost, gradient = map(_numbers, result)
    if cost is None or cost.size != 1:
        swapped = gradient is not None and gradient.size == 1 and cost is not None
        return _unusable(say("swapped" if swapped else "cost_shape"))
    if gradient is None:
        return _unusable(say("not_unrolled"))
    if gradient.squeeze().shape != (probe.SIZE,):
        return _unusable(say("gradient_shape", shape=gradient.shape, size=probe.SIZE))
    return judge(cost.item(), gradient.ravel())


def _numbers(value: Any) -> Array | None:
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError):
        return None
    # By way of text, so that a float32 that was rounded still shows how far.
    return array.astype(str).astype(np.float64) if array.dtype.kind in "fiu" else None


def _unusable(*why: Block) -> Report:
    return Report("unknown", [say("unusable", "verdict"), *why, say("contract", size=probe.SIZE)])


def _rounding(values: Array) -> Array:
    """How far rounding may have moved each value, whether they share their decimals or their significant digits."""
    written = [Decimal(repr(value)).normalize() for value in values[np.isfinite(values)].tolist()] or [Decimal(0)]
    last = min(int(number.as_tuple().exponent) for number in written)
    digits = max(len(number.as_tuple().digits) for number in written)
    first = np.floor(np.log10(np.clip(np.abs(np.nan_to_num(values)), 1e-30, 1e30)))
    half: Array = np.minimum(10.0 ** np.maximum(last, first + 1 - digits), COARSEST) / 2
    return half


def judge(cost: float | None, gradient: Array) -> Report:
    """The report on a program's result to the probe. Without a cost, it is about the gradient alone."""
    tolerance = TOLERANCE + _rounding(gradient)
    right = probe.candidates()[0].gradient
    matches = [one for one in probe.candidates() if (abs(gradient - one.gradient) <= tolerance).all()]
    # Backpropagation reaches the output layer first, and whatever is wrong there spoils the layer before it.
    wrong = sorted(np.flatnonzero(~(abs(gradient - right) <= tolerance)).tolist(), key=lambda n: -PLACES[n][0])
    match = matches[0] if wrong and len(matches) == 1 else None
    cost_ok, about_cost = _judge_cost(cost, bool(match and match.read_by_rows))
    verdict = "gradient_wrong" if wrong else "cost_wrong" if not cost_ok else "right"
    blocks = [say("gradient_right" if cost is None and not wrong else verdict, "verdict")]
    if match:
        blocks.append(say("explained_by_two" if len(match.mistakes) > 1 else "explained_by_one"))
        blocks += explained(match.mistakes)
        if match.read_by_rows:
            blocks.append(say("read_by_rows"))
    elif wrong:
        blocks.append(say("not_finite" if not np.isfinite(gradient).all() else "coarse" if matches else "unknown"))
    blocks += _differences(gradient, right, wrong) if wrong else [say("all_agree", size=probe.SIZE)]
    names = tuple(
        sorted({f"{'b' if PLACES[n][1] is None else 'W'}{PLACES[n][0]}" for n in wrong}, key=lambda name: name[::-1])
    )
    return Report(
        "right" if cost_ok and not wrong else "wrong",
        blocks + about_cost,
        match.mistakes if match else (),
        names,
        wrong,
    )


def _differences(gradient: Array, right: Array, wrong: list[int]) -> list[Block]:
    def symbol(n: int) -> str:
        return "D" + Ng(probe.NET).parameter(*PLACES[n])[1:]

    rows: list[list[Words]] = [[Message(f"diagnose.column.{name}") for name in ("entry", "place", "right", "yours")]]
    rows += [[symbol(n), str(n + 1), write(right[n], 5), write(gradient[n], 5)] for n in wrong[:MAX_LISTED]]
    blocks = [say("differ", count=len(wrong), size=probe.SIZE, symbol=symbol(wrong[0]))]
    patterns = {
        "only_hidden": all(PLACES[n][0] == 1 for n in wrong),
        "only_biases": all(PLACES[n][1] is None for n in wrong),
        "only_weights": all(PLACES[n][1] is not None for n in wrong),
    }
    blocks += [say(key) for key, holds in patterns.items() if holds]
    return [*blocks, Block("table", rows)]


def _judge_cost(cost: float | None, read_by_rows: bool) -> tuple[bool, list[Block]]:
    if cost is None:
        return True, [say("cost.absent")]
    if not np.isfinite(cost):
        return False, [say("cost.not_finite")]
    right, tolerance = probe.costs()[()], COST_TOLERANCE + _rounding(np.array([cost]))[0]
    if abs(cost - right) <= tolerance:
        return True, [say("cost.right", right=write(right, 6))]
    blocks = [say("cost.wrong", right=write(right, 6), yours=write(cost, 6))]
    causes = [names for names, value in probe.costs(read_by_rows).items() if abs(cost - value) <= tolerance]
    if len(causes) == 1:
        blocks += [say(f"cost.{name}") for name in (("by_rows", *causes[0]) if read_by_rows else causes[0])]
    return False, blocks
