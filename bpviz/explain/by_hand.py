"""Finds the first wrong value in an update that a student worked by hand, and its likely cause."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from bpviz.engine.arrays import allow_overflow
from bpviz.explain.formula import Number, write
from bpviz.explain.report import Block, Report, say
from bpviz.explain.rework import SLIPS, Rework, Slot
from bpviz.explain.working import Working
from bpviz.text import Message

COARSEST = 0.01  # or else a weight that was never updated would pass as a rounded one
_NUMBER = re.compile(r"[-+]?([0-9]{1,20}\.?[0-9]{0,20}|\.[0-9]{1,20})([eE][-+]?[0-9]{1,2})?")


class Entry(NamedTuple):
    """A typed value, and the size of its last digit."""

    value: float
    digit: float

    def fits(self, number: float, kind: str) -> bool:
        """A fourth decimal may be off by one, and so may the last digit of a sum of rounded products."""
        digit = min(self.digit, COARSEST if self.value else COARSEST / 10)
        loose = digit < 5e-4 or (kind == "I" and digit < 5e-3)
        return abs(self.value - number) <= digit * (1.01 if loose else 0.6) + 1e-7 * abs(number) + 1e-12


def slots(work: Working, shown: Sequence[int]) -> list[Slot]:
    """The results of the first `shown` units of each layer, in the order in which they are worked out."""
    layers = range(1, work.last + 1)
    forward = [Slot(kind, layer, unit) for layer in layers for unit in range(shown[layer]) for kind in "IO"]
    errors = [Slot("Err", layer, unit) for layer in reversed(layers) for unit in range(shown[layer])]
    new = [
        Slot("new", layer, unit, source)
        for layer in reversed(layers)
        for source in (*range(shown[layer - 1]), *[None] * work.biases_move)
        for unit in range(shown[layer])
    ]
    return forward + errors + new


def symbol(work: Working, slot: Slot) -> str:
    """A result's symbol in the working's notation."""
    if slot.kind == "new":
        return work.new_parameter((slot.layer, slot.source, slot.unit)).symbol
    number: Number = {"I": work.net_input, "O": work.output, "Err": work.error}[slot.kind](slot.layer, slot.unit)
    return number.symbol


def _read(text: str) -> Entry | None:
    plain = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("–", "-").replace(",", ".")
    if not _NUMBER.fullmatch(plain):
        return None
    return Entry(float(plain), 10.0 ** int(Decimal(plain).as_tuple().exponent))


def _misfits(work: Working, entries: Mapping[Slot, Entry], slip: str = "") -> list[Slot]:
    """The entries that neither exact arithmetic gives, nor the student's earlier values, rounded or not."""
    own = {slot: entry.value for slot, entry in entries.items()}
    ways = [Rework(work, {}, slip), *(Rework(work, own, slip, decimals) for decimals in (None, 3, 4))]
    return [slot for slot, entry in entries.items() if not any(entry.fits(way[slot], slot.kind) for way in ways)]


def _causes(work: Working, entries: Mapping[Slot, Entry], first: Slot) -> list[str]:
    """The slips that give every value up to the first wrong one, and the rest of its kind in its layer.

    Of several, those that leave the fewest of the later values unexplained."""
    order = list(entries)
    needed = {*order[: order.index(first)], *(slot for slot in order if slot[:2] == first[:2])}
    left = {slip: _misfits(work, entries, slip) for slip in SLIPS}
    possible = {slip: len(misfits) for slip, misfits in left.items() if needed.isdisjoint(misfits)}
    return [slip for slip, count in possible.items() if count == min(possible.values())]


@allow_overflow()
def check_by_hand(work: Working, texts: Mapping[Slot, str]) -> tuple[Report, Slot | None]:
    """The report on the typed values, which come in the order of `slots`, and the first that is wrong.

    Blanks are skipped. The standard is correct backpropagation, even if the run has a planted mistake."""
    entries = {}
    for slot, text in texts.items():
        if entry := _read(text):
            entries[slot] = entry
        elif text.strip():
            blocks = [say("hand.unreadable", "verdict", symbol=symbol(work, slot)), Block("quote", [[text]])]
            return Report(False, blocks), slot
    if not entries:
        return Report(False, [say("hand.empty")]), None
    misfits = _misfits(work, entries)
    if not misfits:
        counted = say("hand.counted", count=len(entries), total=len(texts))
        return Report(True, [say("hand.right", "verdict"), counted]), None
    first = misfits[0]
    entry, right, causes = entries[first], Rework(work, {})[first], _causes(work, entries, first)
    blocks = [
        say("hand.wrong", "verdict", symbol=symbol(work, first)),
        say("hand.values", yours=write(entry.value, 12), right=write(right, 6)),
    ]
    if abs(entry.value - right) <= entry.digit / 2:
        causes = []
        blocks.append(say("hand.coarse"))
    elif not causes:
        blocks.append(say("hand.unknown"))
    elif len(causes) > 1:
        blocks.append(say("hand.several"))
    blocks += [block for cause in causes for block in _explain(work, cause)]
    return Report(False, blocks, tuple(causes) if len(causes) == 1 else ()), first


def _explain(work: Working, slip: str) -> list[Block]:
    symbols = work.names.general | {"I": "z_{j}" if work.is_ng else "I_{j}"}
    title = Message(f"diagnose.slip.{slip}.title")
    return [say("hand.cause", "heading", title=title), say(f"slip.{slip}.what", **symbols)]
