"""Formulas that can be written in two ways: with symbols, and with the numbers of one update in their place."""

import ast
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Context, Decimal
from functools import cache, reduce
from typing import Any

import numpy as np

from bpviz.engine.activations import step
from bpviz.text import t

RESULT_DIGITS = 4
MAX_TERMS = 5  # a longer sum shows its largest terms, and the rest as one number

_CALCULATOR = Context(prec=40, traps=[])  # decimal like a calculator: in binary, 0.1·0.3 is not 0.03
_OPERATORS = {
    " + ": (1, _CALCULATOR.add),
    " − ": (1, _CALCULATOR.subtract),
    "·": (2, _CALCULATOR.multiply),
    " / ": (2, _CALCULATOR.divide),
}
_SIGNS = {ast.Add: " + ", ast.Sub: " − ", ast.Mult: "·", ast.Div: " / "}
_FUNCTIONS = {"max": max, "ln": np.log, "−": operator.neg, "step": lambda value: step(np.array(value))[()]}


def function(name: str) -> Any:
    """The function that a name in a formula stands for: one of `_FUNCTIONS`, or else NumPy's."""
    return _FUNCTIONS.get(name) or getattr(np, name)


def write(value: float, digits: int) -> str:
    """A number as text, to that many significant digits."""
    mantissa, _, power = f"{value + 0.0:.{digits}g}".partition("e")
    return (f"{mantissa}e{int(power)}" if power else mantissa).replace("-", "−").replace("inf", "∞")


class Term:
    """A part of a formula. Python's arithmetic operators combine terms into larger ones."""

    rank = 3  # how tightly it binds; a looser term inside a tighter one gets brackets

    def text(self, digits: int | None) -> str:
        """The term as text: with numbers of that many digits, or with symbols if `digits` is None."""
        raise NotImplementedError

    def calculated(self, digits: int) -> Decimal:
        """The value that a reader gets with a calculator, from numbers of that many digits."""
        raise NotImplementedError

    def value(self) -> float:
        """The value at full precision."""
        return float(self.calculated(17))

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
    """A number with its symbol. It is never written with fewer digits than `least`."""

    symbol: str
    number: float
    least: int = RESULT_DIGITS

    def written(self, digits: int = 0) -> str:
        """The number as text, without its symbol or brackets."""
        return write(self.number, max(digits, self.least))

    def text(self, digits: int | None) -> str:
        if digits is None:
            return self.symbol
        return f"({self.written(digits)})" if self.number < 0 else self.written(digits)

    def calculated(self, digits: int) -> Decimal:
        return Decimal(f"{self.number:.{max(digits, self.least)}g}")


@dataclass(frozen=True, kw_only=True)
class Folded(Number):
    """The terms that a long sum leaves out, shown as one number. They are `term(i)` for each i in `hidden`."""

    term: Callable[[int], Term]
    hidden: list[int]

    def text(self, digits: int | None) -> str:
        return f"[{self.symbol if digits is None else self.written(digits)}]"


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
        left, right = _inside(self.left, self.rank + fraction, digits), _inside(self.right, self.rank + strict, digits)
        return left + self.sign + right

    def calculated(self, digits: int) -> Decimal:
        return _OPERATORS[self.sign][1](self.left.calculated(digits), self.right.calculated(digits))


@dataclass(frozen=True)
class Call(Term):
    """A function of some terms, or the negative, the square or a power of one."""

    name: str
    terms: tuple[Term, ...]

    def text(self, digits: int | None) -> str:
        if self.name == "−":
            return "−" + _inside(self.terms[0], 2, digits)
        if self.name == "²":
            return _inside(self.terms[0], 3, digits) + "²"
        if self.name == "power":
            return f"{_inside(self.terms[0], 3, digits)}^{{{self.terms[1].text(digits)}}}"
        parts = [_bare(term, digits) for term in self.terms]
        return f"{self.name}({', '.join(parts)})"

    def calculated(self, digits: int) -> Decimal:
        given = [term.calculated(digits) for term in self.terms]
        if self.name == "²":
            return _CALCULATOR.multiply(given[0], given[0])
        return Decimal(str(function(self.name)(*map(np.float64, given))))


ONE = Number("1", 1.0)


def parse(formula: str, names: Mapping[str, Term]) -> Term:
    """Parse a formula in Python's syntax, as activations and methods declare them. `names` has the variables."""

    def term(node: ast.expr) -> Term:
        match node:
            case ast.Name(name):
                return names[name]
            case ast.Constant(int() | float() as value):
                return Number(write(value, 10), value)
            case ast.UnaryOp(ast.USub(), operand):
                return -term(operand)
            case ast.BinOp(left, ast.Pow(), ast.Constant(2)):
                return Call("²", (term(left),))
            case ast.BinOp(left, ast.Pow(), right):
                return Call("power", (term(left), term(right)))
            case ast.BinOp(left, sign, right):
                return Pair(term(left), _SIGNS[type(sign)], term(right))
            case ast.Call(ast.Name(name), arguments):
                return Call(name, tuple(map(term, arguments)))
        raise SyntaxError(formula)

    return term(_tree(formula))


@cache
def _tree(formula: str) -> ast.expr:
    return ast.parse(formula, mode="eval").body


def _inside(term: Term, rank: int, digits: int | None) -> str:
    """A term's text as an operand, in brackets if it binds less tightly than `rank`."""
    derivative = digits is None and rank > 1 and isinstance(term, Number) and "/" in term.symbol
    return f"({term.text(digits)})" if term.rank < rank or derivative else term.text(digits)


def _bare(term: Term, digits: int | None) -> str:
    """A term's text, without the brackets that a negative number gets as an operand."""
    return term.written(digits) if digits and type(term) is Number else term.text(digits)


def add_up(values: Iterable[float], term: Callable[[int], Term], lang: str, keep: int | None = None) -> Term:
    """The sum of `term(0)`, `term(1)` and so on, whose `values` are given.

    A long sum shows only its largest terms and `term(keep)`, and the rest as one number.
    """
    sizes = np.fromiter(values, np.float64)
    if len(sizes) <= MAX_TERMS:
        return reduce(operator.add, map(term, range(len(sizes))))
    order = np.argsort(-np.where(np.arange(len(sizes)) == keep, np.inf, np.abs(sizes)), kind="stable")
    shown, hidden = sorted(order[: MAX_TERMS - 2].tolist()), order[MAX_TERMS - 2 :]
    name = t("step.more_terms", lang, count=len(hidden))
    rest = Folded(name, float(sizes[hidden].sum()), term=term, hidden=hidden.tolist())
    return reduce(operator.add, map(term, shown)) + rest


def showing_change(old: Number, new: Number) -> tuple[Number, Number]:
    """The two numbers with enough digits, at most 12, to show the first two digits of their difference."""
    sizes = max(abs(old.number), abs(new.number)), abs(new.number - old.number)
    if not 0 < sizes[1] < math.inf:
        return old, new
    whole, change = (math.floor(math.log10(size)) for size in sizes)
    least = min(max(RESULT_DIGITS, whole - change + 2), 12)
    return replace(old, least=least), replace(new, least=least)


def equation(result: Number, formula: Term, planted: bool = False) -> dict[str, str]:
    """An equation as the Step page shows it. The result is the engine's number; the formula only explains it.

    If a planted mistake makes the two differ, "result" is the formula's value and "mistaken" is the engine's.
    """
    if planted and not np.isclose(formula.value(), result.number, rtol=1e-9, atol=1e-15):
        return equation(replace(result, number=formula.value()), formula) | {"mistaken": result.written()}
    digits, shown = enough_digits(result, formula)
    return {"left": result.symbol, "symbols": formula.text(None), "numbers": _bare(formula, digits), "result": shown}


def enough_digits(result: Number, formula: Term) -> tuple[int, str]:
    """How many digits the operands need for a calculator to give the displayed result; and that result as text.

    A result that ends in an exact half gets one more digit, since readers round halves either way.
    """
    if not math.isfinite(result.number):
        return RESULT_DIGITS, result.written()
    for kept in (result.least, result.least + 1):
        roundings = [Context(kept, rounding, traps=[]) for rounding in (ROUND_HALF_UP, ROUND_HALF_DOWN)]
        for digits in (4, 5, 6, 7, 8, 10, 12, 15, 17):
            got = formula.calculated(digits)
            if all(context.plus(got) == result.calculated(kept) for context in roundings):
                return digits, result.written(kept)
    # Terms that cancel leave only floating-point error: on paper, 0.1 + 0.2 − 0.3 is 0 and not 6e-17.
    on_paper = float(formula.calculated(15))
    return 15, write(on_paper, result.least) if abs(on_paper - result.number) < 1e-9 else result.written()
