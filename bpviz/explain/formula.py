"""Formulas that can be written twice: with their symbols, and with a moment's numbers in their place."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from bpviz.engine.activations import step
from bpviz.text import t

RESULT_DIGITS = 4
MOST_TERMS = 5  # a longer sum shows its largest terms, and the rest as one number

_OPERATORS: dict[str, tuple[int, Callable[[Any, Any], Any]]] = {
    " + ": (1, operator.add),
    " − ": (1, operator.sub),
    "·": (2, operator.mul),
    " / ": (2, operator.truediv),
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "exp": np.exp,
    "tanh": np.tanh,
    "max": max,
    "sign": np.sign,
    "−": operator.neg,
    "²": np.square,
    "step": lambda value: step(np.array(value))[()],
}


def write(value: float, digits: int) -> str:
    """A number to that many significant digits."""
    mantissa, _, power = f"{value + 0.0:.{digits}g}".partition("e")
    return (f"{mantissa}e{int(power)}" if power else mantissa).replace("-", "−").replace("inf", "∞")


class Term:
    """A piece of a formula. Python's operators build larger ones."""

    rank = 3  # how tightly it binds; a looser term inside a tighter one gets brackets

    def text(self, digits: int | None) -> str:
        """With numbers of that many digits, or with symbols if None."""
        raise NotImplementedError

    def value(self, digits: int = 17) -> float:
        """What a reader gets who works it out from numbers of that many digits."""
        raise NotImplementedError

    def __add__(self, other: "Term") -> "Term":
        return Pair(self, " + ", other)

    def __sub__(self, other: "Term") -> "Term":
        return Pair(self, " − ", other)

    def __mul__(self, other: "Term") -> "Term":
        return Pair(self, "·", other)

    def __truediv__(self, other: "Term") -> "Term":
        return Pair(self, " / ", other)

    def __neg__(self) -> "Term":
        return Call("−", (self,))


@dataclass(frozen=True)
class Number(Term):
    """A number with its symbol."""

    symbol: str
    number: float

    def text(self, digits: int | None) -> str:
        if digits is None:
            return self.symbol
        written = write(self.number, digits)
        return f"({written})" if self.number < 0 else written

    def value(self, digits: int = 17) -> float:
        return np.float64(f"{self.number:.{digits}g}")  # NumPy's floats overflow to infinity, as the engine's do


@dataclass(frozen=True)
class Folded(Number):
    """The hidden terms of a long sum."""

    def text(self, digits: int | None) -> str:
        return f"[{self.symbol if digits is None else write(self.number, digits)}]"


@dataclass(frozen=True)
class Pair(Term):
    """Two terms and an operator."""

    left: Term
    sign: str
    right: Term

    def __post_init__(self) -> None:
        object.__setattr__(self, "rank", _OPERATORS[self.sign][0])

    def text(self, digits: int | None) -> str:
        strict = self.sign in (" − ", " / ")
        fraction = self.sign == "·" and isinstance(self.left, Pair) and self.left.sign == " / "  # (λ / m)·w
        return (
            _inside(self.left, self.rank + fraction, digits)
            + self.sign
            + _inside(self.right, self.rank + strict, digits)
        )

    def value(self, digits: int = 17) -> float:
        result: float = _OPERATORS[self.sign][1](self.left.value(digits), self.right.value(digits))
        return result


@dataclass(frozen=True)
class Call(Term):
    """A function of some terms, or the negative or the square of one."""

    name: str
    terms: tuple[Term, ...]

    def text(self, digits: int | None) -> str:
        if self.name == "−":
            return "−" + _inside(self.terms[0], 2, digits)
        if self.name == "²":
            return _inside(self.terms[0], 3, digits) + "²"
        parts = [_bare(term, digits) for term in self.terms]
        return f"{self.name}({', '.join(parts)})"

    def value(self, digits: int = 17) -> float:
        result: float = _FUNCTIONS[self.name](*(term.value(digits) for term in self.terms))
        return result


ZERO, ONE = Number("0", 0.0), Number("1", 1.0)


def _inside(term: Term, rank: int, digits: int | None) -> str:
    return f"({term.text(digits)})" if term.rank < rank else term.text(digits)


def _bare(term: Term, digits: int | None) -> str:
    return write(term.number, digits) if digits and type(term) is Number else term.text(digits)


def add_up(values: Iterable[float], term: Callable[[int], Term], lang: str, keep: int | None = None) -> Term:
    """The sum of `term(0)`, `term(1)`..., whose values are given, folded if it is long, but never `keep`."""
    sizes = np.fromiter(values, np.float64)
    if len(sizes) <= MOST_TERMS:
        return reduce(operator.add, map(term, range(len(sizes))))
    order = np.argsort(-np.where(np.arange(len(sizes)) == keep, np.inf, np.abs(sizes)), kind="stable")
    shown, hidden = sorted(order[: MOST_TERMS - 2].tolist()), order[MOST_TERMS - 2 :]
    rest = Folded(t("step.more_terms", lang, count=len(hidden)), float(sizes[hidden].sum()))
    return reduce(operator.add, map(term, shown)) + rest


def equation(result: Number, formula: Term, planted: bool = False) -> dict[str, str]:
    """An equation as the page shows it. The result is the engine's own; the formula only explains it.

    The operands get as many digits as a reader needs to arrive at the result: 1 − 0.99997 must not read 1 − 1.
    Where a planted mistake makes the result differ, `mistaken` holds it, beside the formula's own.
    """
    if planted and not np.isclose(formula.value(), result.number, rtol=1e-9, atol=1e-15):
        correct = equation(Number(result.symbol, formula.value()), formula)
        return correct | {"mistaken": write(result.number, RESULT_DIGITS)}
    shown = result.value(RESULT_DIGITS)
    last_place = 10.0 ** (np.floor(np.log10(abs(shown))) + 1 - RESULT_DIGITS) if shown else 0.0
    enough = (digits for digits in (4, 5, 6, 8, 10, 13, 17) if abs(formula.value(digits) - shown) <= last_place)
    return {
        "left": result.symbol,
        "symbols": formula.text(None),
        "numbers": _bare(formula, next(enough, 17)),
        "result": write(result.number, RESULT_DIGITS),
    }
