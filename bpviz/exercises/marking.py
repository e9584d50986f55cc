"""Finds the first wrong value in an update that a student worked by hand, and its likely cause."""

import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cache, partial
from typing import NamedTuple

from bpviz.diagnosis.report import Block, Report, say
from bpviz.engine.arrays import allow_overflow
from bpviz.engine.mistakes import MISTAKES
from bpviz.equations.formula import Number, write
from bpviz.equations.working import Working
from bpviz.exercises.recomputed import Recomputed, Slot
from bpviz.exercises.rounding import Interval, Pencil
from bpviz.experiments.typed import plain_signs
from bpviz.text import Message

USUAL_DECIMALS = 3  # as the textbook keeps
_GROUPS = {"forward": ("I", "O"), "errors": ("Err",), "new": ("new",)}
_NUMBER = re.compile(r"[-+]?([0-9]{1,20}\.?[0-9]{0,20}|\.[0-9]{1,20})([eE][-+]?[0-9]{1,2})?")


class Entry(NamedTuple):
    """A typed value, and its number of decimals."""

    value: float
    decimals: int

    def is_rounded(self, number: float) -> bool:
        """Whether it is that number, to as many decimals as were typed."""
        return abs(self.value - number) <= 0.5 * 10.0**-self.decimals + 1e-12

    @property
    def margin(self) -> float:
        """Half of the last digit, taking 0.5 as 0.50 and 0 as 0.000. A fourth decimal may be cut off instead."""
        decimals = max(self.decimals, 2 if self.value else USUAL_DECIMALS)
        return (1.0 if decimals > USUAL_DECIMALS else 0.5) * 10.0**-decimals + 1e-7 * abs(self.value) + 1e-12


def slots(work: Working, shown: Sequence[int]) -> list[Slot]:
    """The results of the first `shown` units of each layer, in the order in which they are worked out."""
    layers = range(1, work.output_layer + 1)
    forward = [Slot(kind, layer, unit) for layer in layers for unit in range(shown[layer]) for kind in "IO"]
    errors = [Slot("Err", layer, unit) for layer in reversed(layers) for unit in range(shown[layer])]
    bias = [None] if work.trains_biases else []
    new = [
        Slot("new", layer, unit, source)
        for layer in reversed(layers)
        for source in (*range(shown[layer - 1]), *bias)
        for unit in range(shown[layer])
    ]
    return forward + errors + new


def groups(work: Working, shown: Sequence[int]) -> dict[str, list[Slot]]:
    """The same, by the tables that they stand in."""
    listed = slots(work, shown)
    return {group: [slot for slot in listed if slot.kind in kinds] for group, kinds in _GROUPS.items()}


def result(work: Working, slot: Slot) -> Number:
    """A result as the run computed it."""
    if slot.kind == "new":
        return work.new_parameter((slot.layer, slot.source, slot.unit))
    return {"I": work.net_input, "O": work.output, "Err": work.error}[slot.kind](slot.layer, slot.unit)


def symbol(work: Working, slot: Slot) -> str:
    """A result's symbol in the working's notation."""
    return result(work, slot).symbol


def _read(text: str) -> Entry | None:
    plain = plain_signs(text).strip().replace(",", ".").replace("。", ".")
    return Entry(float(plain), -int(Decimal(plain).as_tuple().exponent)) if _NUMBER.fullmatch(plain) else None


class _Marking:
    """Holds each entry against what follows from the student's own earlier ones, with room for rounding."""

    def __init__(self, work: Working, entries: Mapping[Slot, Entry]) -> None:
        self.work, self.entries, self.right = work, entries, Recomputed(work, {})
        self.own = {slot: entry.value for slot, entry in entries.items()}
        self.room: dict[Slot, list[Interval]] = {}
        written: dict[str, Interval] = {}
        as_typed = Pencil(work, {symbol(work, slot): Interval(v, v) for slot, v in self.own.items()}, 15, None)
        pencil = cache(partial(Pencil, work, written))
        for slot, entry in entries.items():
            decimals = entry.decimals if entry.decimals > 1 else USUAL_DECIMALS
            ways = [pencil(decimals, copied)[slot] for copied in (None, 3, 4)]
            ways = [way for way in ways if math.isfinite(way.high - way.low)]
            centre = as_typed[slot].low
            self.room[slot] = [Interval(0, 0), *(Interval(way.low - centre, way.high - centre) for way in ways)]
            # The calculator may have kept more digits than were written down.
            kept = [min(max(end, entry.value - entry.margin), entry.value + entry.margin) for w in ways for end in w]
            written[symbol(work, slot)] = Interval(min([entry.value, *kept]), max([entry.value, *kept]))

    def misfits(self, mistake: str = "") -> list[Slot]:
        """The entries that no arithmetic with this mistake gives."""
        ways = Recomputed(self.work, {}, mistake), Recomputed(self.work, self.own, mistake)

        def fits(slot: Slot, entry: Entry) -> bool:
            exact, off = (entry.value - way[slot] for way in ways)
            within = (room.low - entry.margin <= off <= room.high + entry.margin for room in self.room[slot])
            if (
                self.unchanged(slot) and entry.decimals >= USUAL_DECIMALS
            ):  # only a change that rounds to nothing excuses that
                half, room = 0.5 * 10.0**-entry.decimals + 1e-12, self.room[slot][:2][-1]
                return abs(exact) <= half or room.low - half <= off <= room.high + half
            return abs(exact) <= entry.margin or any(within)

        return [slot for slot, entry in self.entries.items() if not fits(slot, entry)]

    def causes(self, first: Slot) -> list[str]:
        """The mistakes that give every value up to the first wrong one, and the rest of its kind in its layer.

        Of several, those that leave the fewest of the later values unexplained."""
        order = list(self.entries)
        needed = {*order[: order.index(first)], *(slot for slot in order if slot[:2] == first[:2])}
        names = [name for name, mistake in MISTAKES.items() if mistake.by_hand]
        misfits = {name: self.misfits(name) for name in (["bias_gradient_missing"] if self.unchanged(first) else names)}
        possible = {name: len(slots) for name, slots in misfits.items() if needed.isdisjoint(slots)}
        return [name for name, count in possible.items() if count == min(possible.values())]

    def unchanged(self, slot: Slot) -> bool:
        """Whether the entry is the old value of a parameter that the update moves."""
        if slot.kind != "new":
            return False
        old = self.work.parameter((slot.layer, slot.source, slot.unit)).number
        return self.entries[slot].is_rounded(old) and self.right[slot] != old

    def change(self, slot: Slot) -> float:
        """How far the update moves a parameter."""
        return self.right[slot] - self.work.parameter((slot.layer, slot.source, slot.unit)).number

    def undecided(self, slot: Slot) -> bool:
        """Whether an unchanged entry hides a move that more digits, or the student's own error, would settle."""
        entry = self.entries[slot]
        if entry.decimals >= USUAL_DECIMALS and Slot("Err", slot.layer, slot.unit) in self.entries:
            return False
        finer = entry._replace(decimals=max(entry.decimals, USUAL_DECIMALS))
        return self.unchanged(slot) and not finer.is_rounded(self.right[slot])


@allow_overflow()
def check_by_hand(work: Working, texts: Mapping[Slot, str], tell: bool = True) -> tuple[Report, Slot | None]:
    """The report on the typed values, which come in the order of `slots`, and the first that is not right.

    Blanks are skipped. The standard is correct backpropagation, even if the run has a planted mistake.
    Without `tell`, the report keeps the right value to itself."""
    entries = {}
    for slot, text in texts.items():
        if entry := _read(text):
            entries[slot] = entry
        elif text.strip():
            blocks = [say("hand.unreadable", "verdict", symbol=symbol(work, slot)), Block("quote", [[text]])]
            return Report("unknown", blocks), slot
    if not entries:
        return Report("unknown", [say("hand.empty")]), None
    marking = _Marking(work, entries)
    misfits = marking.misfits()
    first = next((slot for slot in entries if slot in misfits or marking.undecided(slot)), None)
    if first is None:
        unseen = [symbol(work, slot) for slot in entries if marking.unchanged(slot)]
        verdict = "hand.complete" if len(entries) == len(texts) else "hand.right"
        blocks = [say(verdict, "verdict"), say("hand.counted", count=len(entries), total=len(texts))]
        if unseen:
            blocks.append(say("hand.unseen", symbols=", ".join([*unseen[:5], "…"] if len(unseen) > 5 else unseen)))
        return Report("right", blocks), None
    return _fault(marking, first, first in misfits, tell), first


def _fault(marking: _Marking, first: Slot, misfit: bool, tell: bool) -> Report:
    work, entry, right, unchanged = marking.work, marking.entries[first], marking.right[first], marking.unchanged(first)
    if not misfit or entry.is_rounded(right):
        why = say("hand.same_as_old") if unchanged else say("hand.coarse")
        return Report("unknown", [say("hand.more_digits", "verdict", symbol=symbol(work, first)), why])
    causes = marking.causes(first)
    blocks = [say("hand.wrong", "verdict", symbol=symbol(work, first))]
    if tell:
        blocks.append(say("hand.values", yours=write(entry.value, 12), right=write(right, max(6, entry.decimals + 2))))
    if unchanged:
        blocks.append(say("hand.not_updated"))
    elif not causes and first.kind == "new" and abs(entry.value - marking.change(first)) <= 2 * entry.margin:
        blocks.append(say("hand.only_change"))
    elif not causes:
        unknown = "hand.unknown" if tell else "hand.try_hint"
        blocks.append(say("hand.sign" if abs(entry.value + right) <= 2 * entry.margin else unknown))
    if len(causes) > 1:
        blocks.append(say("hand.several"))
    blocks += [block for cause in causes for block in _explain(work, cause)]
    return Report("wrong", blocks, tuple(causes) if len(causes) == 1 else ())


def _explain(work: Working, name: str) -> list[Block]:
    what = Block("sentence", [[Message(f"mistake.{name}.what", **work.names.general)]])
    return [say("hand.cause", "heading", title=Message(f"mistake.{name}.title")), what]
