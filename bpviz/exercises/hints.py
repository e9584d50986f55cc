"""The worked solution for one result of a plain update, which a student can ask for."""

import operator
from functools import reduce

from bpviz.equations import equations
from bpviz.equations.formula import Folded, Pair, Term, equation
from bpviz.equations.working import Working
from bpviz.exercises.marking import result
from bpviz.exercises.recomputed import Slot


def hint(work: Working, slot: Slot) -> dict[str, str]:
    """A result's formula, the formula with its operands filled in, and its value."""
    return equation(result(work, slot), _unfolded(_formula(work, slot)))


def _formula(work: Working, slot: Slot) -> Term:
    if slot.kind != "new":
        line = {"I": equations.net_input, "O": equations.output, "Err": equations.error}[slot.kind]
        return line(work, slot.layer, slot.unit).formula
    place = slot.layer, slot.source, slot.unit
    old, change = work.parameter(place), equations.rate(work) * equations.direction(work, place).formula
    return old - change if work.subtracts else old + change


def _unfolded(term: Term) -> Term:
    """The same formula with every term of its sums written out."""
    if isinstance(term, Folded):
        return reduce(operator.add, map(term.term, sorted(term.hidden)))
    return Pair(_unfolded(term.left), term.sign, _unfolded(term.right)) if isinstance(term, Pair) else term
