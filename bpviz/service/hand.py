"""What the player gets for an update that a student works by hand: the problem, its marking, and hints."""

from collections.abc import Iterable

import numpy as np

from bpviz.engine.arrays import allow_overflow
from bpviz.engine.methods.planted import mistaken_errors
from bpviz.explain.display import Display
from bpviz.explain.grading.by_hand import check_by_hand, groups, slots, symbol
from bpviz.explain.grading.hints import hint
from bpviz.explain.grading.recomputed import Slot
from bpviz.explain.notation import in_unicode
from bpviz.explain.step import equations
from bpviz.explain.step.conditions import conditions
from bpviz.explain.step.formula import Number, write
from bpviz.explain.step.working import Place, Working, entry
from bpviz.service.drawing import MOST_DRAWN, Drawing
from bpviz.service.packet import Packet
from bpviz.service.reports import drawn_parameters, verdict
from bpviz.service.steps import Position
from bpviz.text import t

MOST_BOXES = 150


def listed_units(work: Working) -> list[int]:
    """How many units of each layer get boxes to type in: all that are drawn, unless that takes too many."""
    choices = ([min(size, most) for size in work.layers] for most in range(MOST_DRAWN, 0, -1))
    return next(shown for shown in choices if len(slots(work, shown)) <= MOST_BOXES)


@allow_overflow()
def problem_packet(work: Working, name: str, token: str) -> Packet:
    """The givens of an update and a box for each result, but none of the results."""
    drawing, shown = Drawing(work.layers), listed_units(work)
    edges = {place: n for n, place in enumerate(drawing.edge_places())}

    def box(slot: Slot) -> dict[str, object]:
        layer, source, unit = slot.layer, slot.source, slot.unit
        return {
            "name": ".".join(map(str, slot)),
            "symbol": symbol(work, slot),
            "label": in_unicode(symbol(work, slot)),
            "part": f"u{drawing.unit_index(layer, unit)}" if source is None else f"e{edges[layer, source, unit]}",
            "sign": work.names.error_sign if slot.kind == "Err" else 1,
        }

    problem = {
        "name": name,
        "token": token,
        "position": Position(work.step.epoch, work.step.update, work.member)._asdict(),
        "conditions": " ".join([conditions(work), *[t("diagnose.page.other_rows", work.lang)] * (work.size > 1)]),
        "givens": [f"{number.symbol} = {write(number.number, 7)}" for number in _givens(work, shown)],
        "groups": [
            {"title": t(f"table.{group}", work.lang), "boxes": list(map(box, members))}
            for group, members in groups(work, shown).items()
        ],
    }
    outputs = drawing.units([work.outputs[0], *(np.full(size, np.nan) for size in work.layers[1:])])
    arrays = drawn_parameters(work.net, drawing) | {"outputs": outputs, "targets": drawing.units([work.targets])}
    return Packet({"problem": problem}, arrays)


def marking_packet(work: Working, display: Display, values: str, tell: bool) -> Packet:
    """The verdict on what is typed, which has a line for each box."""
    listed = slots(work, listed_units(work))
    report, first = check_by_hand(work, dict(zip(listed, values.split("\n"), strict=True)), tell)
    marked = verdict(report, Drawing(work.layers), [(first.layer, first.source, first.unit)] if first else [], display)
    return Packet(marked | {"first": listed.index(first) if first else None}, {})


@allow_overflow()
def hint_packet(work: Working, box: int) -> Packet:
    """The working of one box."""
    return Packet(hint(work, slots(work, listed_units(work))[box]), {})


def _givens(work: Working, shown: list[int]) -> list[Number]:
    moving = (slot for slot in slots(work, shown) if slot.kind == "new")
    places = [(slot.layer, slot.source, slot.unit) for slot in sorted(moving, key=lambda slot: slot.layer)]
    return [
        *(work.output(0, unit) for unit in range(shown[0])),
        *map(work.target, range(shown[-1])),
        equations.rate(work),
        *map(work.parameter, places),
        *filter(None, (work.mask(layer, unit) for layer, units in enumerate(shown) for unit in range(units))),
        *(work.state(name, place) for name in work.method.state_names for place in places),
        *(_other_rows(work, places) if work.size > 1 else ()),
    ]


def _other_rows(work: Working, places: Iterable[Place]) -> list[Number]:
    """What the rest of the batch adds to each parameter's sum, by correct backpropagation, in the notation's sign."""
    signals, targets = work.at_work.forward(work.batch_outputs[0]), work.run.data.y[work.step.rows]
    errors = mistaken_errors(work.at_work, signals, targets, work.run.objective.loss, ())
    others = np.arange(work.size) != work.member
    pairs = [(outputs[others], error[others]) for outputs, error in zip(signals.outputs, errors, strict=False)]
    sums = [np.empty(0), *(work.names.error_sign * np.vstack([e.sum(axis=0), o.T @ e]) for o, e in pairs)]
    return [Number(f"R({work.names.parameter(*place)})", entry(sums, place)) for place in places]
