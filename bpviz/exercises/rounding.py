"""How far rounding on paper can move a result, by interval arithmetic over the formulas that Step shows."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple, cast

from bpviz.caching import cached_property
from bpviz.equations import equations
from bpviz.equations.formula import RESULT_DIGITS, Call, Folded, Number, Pair, Term, function
from bpviz.equations.working import Param, Working, entry
from bpviz.exercises.recomputed import Slot

MAX_FOLLOWED = 12  # hidden terms of a sum that are followed one by one; of more, each may be off by half a digit
MAX_BATCH_PRODUCTS = 2000  # and likewise for the rows of a batch, counted as rows times parameters
MAX_CARRIED = 3  # updates before this one
_CARRIED = "wθΘWbΔv"  # the letters of what one update hands to the next
_ARITHMETIC = {" + ": operator.add, " − ": operator.sub, "·": operator.mul, " / ": operator.truediv}


class Interval(NamedTuple):
    """The least and the greatest value that a number may have."""

    low: float
    high: float


def _hull(values: Iterable[float]) -> Interval:
    ends = list(values)
    return Interval(min(ends), max(ends))


def _combine(left: Interval, sign: str, right: Interval) -> Interval:
    if sign == " / " and right.low <= 0 <= right.high:
        return Interval(math.nan, math.nan)
    return _hull(_ARITHMETIC[sign](a, b) for a in left for b in right)


def _factors(term: Term) -> list[Term]:
    return [*_factors(term.left), *_factors(term.right)] if isinstance(term, Pair) and term.sign == "·" else [term]


class Pencil:
    """The results that a student can get by multiplying in any order and rounding to `decimals` places or more.

    `own` has the intervals of the results that they wrote down, by symbol. If `copied` is given, the weights, the
    inputs and the results that were not written down may be rounded to that many places.
    """

    def __init__(self, work: Working, own: Mapping[str, Interval], decimals: int, copied: int | None) -> None:
        self.work, self.own, self.decimals, self.copied = work, own, decimals, copied
        self._results: dict[str, Interval] = {}
        self._lines: dict[str, Callable[[], equations.Line]] = {}
        results = {work.net_input: equations.net_input, work.output: equations.output, work.error: equations.error}
        for number, line in results.items():
            for layer in range(1, work.output_layer + 1):
                for unit in range(work.layers[layer]):
                    self._lines[number(layer, unit).symbol] = partial(line, work, layer, unit)

    def __getitem__(self, slot: Slot) -> Interval:
        """The interval of a result, before the result itself is rounded."""
        work = self.work
        if slot.kind != "new":
            line = {"I": equations.net_input, "O": equations.output, "Err": equations.error}[slot.kind]
            return self._of(line(work, slot.layer, slot.unit).formula)
        place = (slot.layer, slot.source, slot.unit)
        if work.batch_size > 1:
            self._results[work.names.total(*place)] = self._batch_sum(place)
        old, rate, way = work.parameter(place), equations.rate(work), equations.direction(work, place).formula
        plain = old - rate * way if work.subtracts else old + rate * way
        if not work.method.momentum:
            return self._of(plain)
        # Mitchell adds a share of the last change, and Step goes through the velocity.
        velocity, share = work.state("v", place), Number("μ", work.method.momentum, least=10)
        last = Number("Δ", -rate.number * velocity.number)
        through = old - rate * (share * velocity + way if work.subtracts else share * velocity - way)
        return _hull([*self._of(plain + share * last), *self._of(through)])

    @cached_property
    def _coarse(self) -> "Pencil":
        finer = self.copied is not None and self.copied < self.decimals
        return Pencil(self.work, self.own, self.copied, self.copied) if finer and self.copied else self

    @cached_property
    def _rows(self) -> list["Pencil"]:
        others = (self.work.of_row(member) for member in range(self.work.batch_size) if member != self.work.member)
        return [self, *(Pencil(work, {}, self._coarse.decimals, self.copied) for work in others)]

    def _batch_sum(self, place: Param) -> Interval:
        if self.work.batch_size * sum(weights.size for weights in self.work.net.weights) > MAX_BATCH_PRODUCTS:
            return self._around(entry(self.work.totals, place), self.work.batch_size)
        return self._sum(row._of(equations.row_term(row.work, place)) for row in self._rows)

    def _sum(self, parts: Iterable[Interval]) -> Interval:
        return Interval(*map(sum, zip(*map(self._rounded, parts), strict=True)))

    def _around(self, value: float, terms: int) -> Interval:
        room = terms * 10.0**-self.decimals / 2
        return Interval(value - room, value + room)

    def _rounded(self, value: Interval) -> Interval:
        ends = value.low - 1e-13, value.high + 1e-13  # so that a half goes both ways
        return _hull([*value, *(round(end, self.decimals + more) for end in ends for more in range(3))])

    def _of(self, term: Term) -> Interval:
        if isinstance(term, Folded):
            if len(term.hidden) > MAX_FOLLOWED:
                return self._around(term.number, len(term.hidden))
            return self._sum(self._of(term.term(index)) for index in term.hidden)
        if isinstance(term, Number):
            return self._number(term)
        if isinstance(term, Call):
            ends = zip(*map(self._operand, term.terms), strict=True)
            return _hull(float(function(term.name)(*end)) for end in ends)  # each of them only rises, or only falls
        term = cast(Pair, term)
        if term.sign == "·":
            return self._product([self._operand(factor) for factor in _factors(term)])
        return _combine(self._operand(term.left), term.sign, self._operand(term.right))

    def _operand(self, term: Term) -> Interval:
        return self._rounded(self._of(term))

    def _number(self, number: Number) -> Interval:
        if (known := self.own.get(number.symbol) or self._results.get(number.symbol)) is not None:
            return known
        if number.symbol not in self._lines:
            copy = self._copy(float(number.number), exact=number.least > RESULT_DIGITS)  # a setting has more digits
            return self._carried(copy) if number.symbol[0] in _CARRIED else copy
        if self._coarse is not self:
            return self._coarse._number(number)
        self._results[number.symbol] = self._operand(self._lines[number.symbol]().formula)
        return self._results[number.symbol]

    def _carried(self, copy: Interval) -> Interval:
        """Widen a weight's interval by a last digit: in the first updates, a student may reuse their own results."""
        step = self.work.step
        done = (step.epoch - 1) * self.work.run.updates_per_epoch + step.update
        room = 10.0**-self.decimals if self.copied == self.decimals and 0 < done <= MAX_CARRIED else 0.0
        return Interval(copy.low - room, copy.high + room)

    def _copy(self, given: float, exact: bool) -> Interval:
        """A value as copied from the screen, where small numbers have four decimals, and large ones three."""
        if exact or self.copied is None:
            return Interval(given, given)
        shown = 4 if abs(given) < 0.1 else 3 if abs(given) >= 1 else self.copied
        return _hull([round(given, self.copied), round(given, shown)])

    def _product(self, factors: list[Interval]) -> Interval:
        @cache
        def of(chosen: frozenset[int]) -> Interval:
            if len(chosen) == 1:
                return factors[min(chosen)]
            parts = (frozenset(part) for size in range(len(chosen) // 2) for part in combinations(chosen, size + 1))
            ways = (_combine(self._rounded(of(part)), "·", self._rounded(of(chosen - part))) for part in parts)
            return _hull(end for way in ways for end in way)

        return of(frozenset(range(len(factors))))
