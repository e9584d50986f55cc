"""One row's way through an update as a list of calculations: one for each unit in each phase."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bpviz.equations import equations
from bpviz.equations.equations import Line
from bpviz.equations.formula import Pair, equation
from bpviz.equations.matrices import FORMS
from bpviz.equations.source import tagged_lines
from bpviz.equations.working import Place, Working
from bpviz.text import Message, t

MAX_WEIGHTS = 3  # a calculation writes out this many of a unit's weights; the others are a click away


class Calculation(NamedTuple):
    """What is computed at one unit, and a sentence on it."""

    phase: str
    layer: int
    unit: int
    lines: Sequence[Line]
    sentence: str


def phases(work: Working) -> list[str]:
    """The phases of this update, in order."""
    hidden, batch = ["hidden_errors"] * (work.last > work.first), ["sums"] * (work.size > 1)
    return ["inputs", "forward", "output_error", *hidden, *batch, "update" if work.by_rows else "gradient"]


def calculations(work: Working, drawn: Sequence[range]) -> Iterator[Calculation]:
    """The calculations of the `drawn` units of each layer. Only a batch's last row goes on to the update."""
    forwards = [(layer, unit) for layer in range(1, work.last + 1) for unit in drawn[layer]]
    backwards = sorted((place for place in forwards if place[0] >= work.first), key=lambda place: -place[0])
    opening = "inputs_whole" if not work.by_rows else "inputs_batch" if work.size > 1 else "inputs"
    yield Calculation("inputs", 0, drawn[0][0], [], _say(work, opening))
    for layer, unit in forwards:
        lines = [equations.net_input(work, layer, unit), equations.output(work, layer, unit)]
        start = _say(work, "net_input" + "_bias" * work.has_biases, then=Message(f"say.{work.kind(layer)}"))
        sentence = _say(work, "gaussian") if layer < work.first else start + _dropout(work, layer, unit, "")
        yield Calculation("forward", layer, unit, lines, sentence)
    for layer, unit in backwards:
        phase = "output_error" if layer == work.last else "hidden_errors"
        sentence = _say(work, _error_sentence(work, layer)) + _dropout(work, layer, unit, "_error")
        yield Calculation(phase, layer, unit, [equations.error(work, layer, unit)], sentence)
    if work.size > 1:
        for layer, unit in backwards:
            lines = [equations.running_sum(work, place) for place in _written(work, drawn, layer, unit)]
            yield Calculation("sums", layer, unit, lines, _say(work, "sums") + _others(work, layer))
    if work.member == work.size - 1:
        for layer, unit in backwards:
            most = 1 if work.method.formulas else MAX_WEIGHTS  # each then takes several lines
            places = _written(work, drawn, layer, unit, most)
            lines = [line for place in places for line in closing_lines(work, place)]
            sentence = _update_sentence(work) + _others(work, layer, most)
            yield Calculation(phases(work)[-1], layer, unit, lines, sentence)


def closing_lines(work: Working, place: Place) -> list[Line]:
    """A parameter's update, or its gradient if the method has no updates by row."""
    return equations.update(work, place) if work.by_rows else [equations.gradient(work, place)]


def describe(work: Working, calculation: Calculation) -> dict[str, object]:
    """A calculation as the page shows it."""
    phase, layer, unit, lines, sentence = calculation
    title = work.names.title(layer, unit).render(work.lang) if layer else ""
    matrix = FORMS[work.notation](work, phase, layer) if work.notation in FORMS and layer else ""
    return {"phase": phase, "title": title, "matrix": matrix, **worked(work, lines, sentence)}


def worked(work: Working, lines: Sequence[Line], sentence: str) -> dict[str, object]:
    """Equations with their numbers, a sentence, and the lines of the engine that computed them."""
    tags = dict.fromkeys(tag for line in lines for tag in line.tags)
    return {
        "equations": [_written_out(work, line) for line in lines],
        "sentence": sentence,
        "code": [tagged_lines()[tag] for tag in tags],
    }


def _written_out(work: Working, line: Line) -> Mapping[str, object]:
    """A user's own loop has its new weight beside the right one."""
    if not work.run.recording.log or "update" not in line.tags or not isinstance(line.formula, Pair):
        return equation(line.result, line.formula, work.method.has_mistake)
    right, theirs = line.formula.value(), line.result
    differs = abs(theirs.number - right) > 0.005 * abs(line.formula.right.value()) + 2e-7 * abs(right)
    shown = equation(replace(theirs, number=right), line.formula)
    return {**shown, "logged": {"value": theirs.written(), "differs": bool(differs)}}


def _say(work: Working, key: str, **params: object) -> str:
    return t(f"say.{key}", work.lang, member=work.member + 1, size=work.size, **params)


def _written(work: Working, drawn: Sequence[range], layer: int, unit: int, most: int = MAX_WEIGHTS) -> list[Place]:
    return [(layer, source, unit) for source in (*drawn[layer - 1][:most], *[None] * work.biases_move)]


def _dropout(work: Working, layer: int, unit: int, phase: str) -> str:
    mask = work.mask(layer, unit)
    return " " + _say(work, ("kept" if mask.number else "dropped") + phase) if mask else ""


def _others(work: Working, layer: int, most: int = MAX_WEIGHTS) -> str:
    return " " + _say(work, "others") if work.layers[layer - 1] > most else ""


def _error_sentence(work: Working, layer: int) -> str:
    if layer < work.last:
        return "hidden_step" if work.kind(layer) == "step" else "hidden_error"
    kind = equations.output_error_kind(work)
    return f"{work.net.output}-error" if work.net.output in ("linear", "step") else kind


def _update_sentence(work: Working) -> str:
    if not work.by_rows:
        return _say(work, "gradient" if work.run.config.method.uses_gradient else "gradient_unused")
    if work.net.output == "step":
        return _say(work, "perceptron")
    parts = [
        work.method.rule if work.method.formulas else "update" if work.size == 1 else f"update_{work.method.reduce}"
    ]
    if work.penalty:
        parts.append("penalty")
    if work.has_biases and not work.biases_move:
        parts.append("frozen")
    if work.run.recording.log:
        parts.append("logged")
    return " ".join(_say(work, part) for part in parts)
