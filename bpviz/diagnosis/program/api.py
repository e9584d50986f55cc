"""`debug`: the report on a user's program as it stands."""

import io
import math
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import numpy as np

from bpviz.diagnosis import objects, usual
from bpviz.diagnosis.lines.conditions import REPEATABLE
from bpviz.diagnosis.lines.locate import Observed
from bpviz.diagnosis.lines.textbook import Textbook
from bpviz.diagnosis.lines.words import with_lines
from bpviz.diagnosis.program import losses
from bpviz.diagnosis.program.calls import Program, ReshapedError, as_numbers
from bpviz.diagnosis.program.doubts import is_repeatable, random_states, reason_for_doubt
from bpviz.diagnosis.program.fits import Fit
from bpviz.diagnosis.program.measurements import updates_of
from bpviz.diagnosis.program.naming import mistake_in
from bpviz.diagnosis.program.network import Equivalent, equivalent
from bpviz.diagnosis.program.rerun import ProgramRerun
from bpviz.diagnosis.program.verdict import Finding, Judge
from bpviz.diagnosis.report import Block, Report, Words, say
from bpviz.diagnosis.rules import Rule
from bpviz.diagnosis.trees import UnusableError, is_float32
from bpviz.engine.arrays import allow_overflow
from bpviz.equations.formula import write
from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import one_of


def debug(
    net: Any,
    x: Any,
    y: Any,
    predict: Callable[[Any, Any], Any],
    update: Callable[[Any, Any, Any], Any],
    loss: losses.Loss = None,
) -> Report:
    """Check that one update of a program follows the gradient of its own forward pass, and find the wrong line.

    Both functions are called on copies, so `net` is left as it was.

    Args:
        net: Any object, list or dict that holds the parameters.
        x, y: One example or one batch, in the form that the program takes.
        predict: `predict(net, x)` returns the outputs.
        update: `update(net, x, y)` makes one update, in place or by returning the new network.
        loss: What the program is meant to minimise: "squared", "cross_entropy", "hinge", "absolute", or a function
            `loss(outputs, y)`. Without it, any of those four is accepted.

    Returns:
        A `Report`. It also says so if a function raises or is random.

    Raises:
        InputError: If `predict` or `update` is not a function, `loss` is unknown, or the network has more than a
            million parameters.
    """
    for name, function in (("predict", predict), ("update", update)):
        if not callable(function):
            raise InputError("debug_function", name=name, kind=type(function).__name__)
    if loss is not None and not callable(loss):
        one_of("loss", loss, losses.NAMES)
    original = objects.numbers_in([net])
    with _undisturbed(), allow_overflow():
        try:
            report = _examine(Program(net, x, y, predict, update), loss)
        except UnusableError as error:
            report = Report("unknown", [say("program.unknown", "verdict"), *error.blocks])
        except ReshapedError as error:
            report = _reshaped(*error.args)
        finally:
            changed = objects.restore([net], original)
    return Report("unknown", [say("program.unknown", "verdict"), say("program.not_the_copy")]) if changed else report


def _reshaped(name: str, old: tuple[int, ...], new: tuple[int, ...]) -> Report:
    """An array that grows has been broadcast by mistake. One that shrinks may have had entries that are never used."""
    shapes = {"name": name, "old": old, "new": new}
    if math.prod(new) < math.prod(old):
        return Report("unknown", [say("program.unknown", "verdict"), say("program.shrunk", **shapes)])
    return Report("wrong", [say("program.wrong", "verdict"), say("program.reshaped", **shapes)], wrong=(name,))


@contextmanager
def _undisturbed() -> Iterator[None]:
    """The functions run thousands of times. What they print is dropped, and the random generators are put back."""
    states = random_states()
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002


def _examine(program: Program, loss: losses.Loss) -> Report:
    judge = Judge(program, updates_of(program), loss)
    if not is_repeatable(program):
        return _unrepeatable(judge)
    found = judge.finding()
    if not judge.measured:
        return _report(judge, found)
    measured = judge.measured[0]
    if found.verdict != "right" and (doubt := reason_for_doubt(program, judge.updates)):
        return _report(judge, Finding("unknown", [doubt]))
    ours = equivalent(program, measured)
    target = ours and ours.layout.targets(as_numbers(program.y), len(ours.x))
    if ours and target is not None and found.verdict == "wrong" and not found.mistakes:
        names = [judge.losses[n].loss for n in found.candidates]
        found = found._replace(mistakes=mistake_in(ours, target, judge.updates, names))
    ways = [_beside(judge, found, loss, ours) for loss in found.candidates] if ours else []
    with_frozen = bool(judge.frozen) and found.verdict == "unknown"
    whole = Judge(program, judge.updates, loss, with_frozen=True) if with_frozen else judge
    rerun = ProgramRerun(whole, found)
    return with_lines(_report(judge, found), rerun.trace(), ways, rerun, found.condition)


def _unrepeatable(judge: Judge) -> Report:
    found = Finding("unknown", [say("program.random", function="update")])
    report = Report("unknown", [say("program.unknown", "verdict"), *found.words])
    if not judge.measured:
        return report
    rerun = ProgramRerun(judge, found)
    return with_lines(report, rerun.trace(), [], rerun, REPEATABLE)


def _beside(judge: Judge, found: Finding, loss: int, ours: Equivalent) -> tuple[Textbook, Observed]:
    """The textbook's update under one of the losses, and the program's."""
    measured, layout, fit = judge.measured[0], ours.layout, found.fit
    point, change, _ = measured.update
    derivative = losses.output_errors(judge.loss, measured.outputs, judge.program.y)[loss][1]
    target = layout.targets(as_numbers(judge.program.y), len(ours.x))
    book = Textbook(ours.net, ours.x, np.zeros(ours.order.shape) if target is None else target, -derivative[ours.order])
    without_decay = layout.vector(change)
    if fit and fit.decay:
        weights = np.where(np.char.startswith(layout.blocks(), "W"), ours.net.parameters, 0)
        without_decay += fit.decay * (np.sign(weights) if fit.l1 else weights)
    tolerance = 1e-3 if is_float32(point + change) else 3e-6
    return book, Observed(without_decay, fit.rate if fit else None, layout.vector(point + change), tolerance)


def _report(judge: Judge, found: Finding) -> Report:
    program, fit = judge.program, found.fit
    blocks = [say(f"program.{found.verdict}", "verdict")]
    if found.wrong:
        blocks.append(say("blocks_wrong", blocks=judge.named(found.wrong)))
    blocks += [*usual.explained(found.mistakes), *found.words]
    if fit and found.wrong and fit.wrong_blocks:
        blocks.append(_table(program, fit))
    if fit and fit.rate > 0:
        decay, l1 = (0.0, fit.decay / fit.rate) if fit.l1 else (fit.decay / fit.rate, 0.0)
        rule = Rule("momentum" if found.momentum else "descent", fit.rate, found.momentum or 0.0, decay, l1).words()
        loss = Message(f"diagnose.loss.{fit.entries.loss}")
        blocks.append(say(f"program.{'does' if found.verdict == 'right' else 'rest_does'}", rule=rule, loss=loss))
    if judge.measured:
        checked = len({int(place) for one in judge.measured for place in one.checked})
        blocks.append(say("program.checked", count=checked, size=program.parameters.size, sets=len(judge.measured)))
    wrong = tuple(program.names[block] for block in found.wrong)
    return Report(
        found.verdict, blocks, found.mistakes, wrong, rate=abs(fit.rate) if fit else None, momentum=found.momentum
    )


def _table(program: Program, fit: Fit) -> Block:
    """The worst change of each wrong block, beside the right one."""
    entries, right = fit.entries, -fit.rate * fit.entries.gradient
    rows: list[list[Words]] = [
        [Message(f"diagnose.column.{name}") for name in ("parameter", "your_change", "right_change")]
    ]
    for block in fit.wrong_blocks[:8]:
        worst = np.where((entries.block == block) & ~fit.agrees, abs(entries.change - right), -1).argmax()
        rows.append([program.names[block], write(entries.change[worst], 4), write(right[worst], 4)])
    return Block("table", rows)
