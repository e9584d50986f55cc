"""Reads an equation off the page and works it out, as a student with a calculator would."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from functools import cache


def tanh(x):
    return 1 - 2 / ((2 * x).exp() + 1)


CALCULATOR = {"exp": Decimal.exp, "tanh": tanh, "max": max, "ln": Decimal.ln, "sqrt": Decimal.sqrt, "D": Decimal}
CALCULATOR |= {"sign": lambda v: Decimal((v > 0) - (v < 0)), "step": lambda v: Decimal(v >= -1e-9)}


@cache
def calculate(text):
    python = text.translate(str.maketrans({"−": "-", "·": "*", "[": "(", "]": ")", "^": "**", "{": "(", "}": ")"}))
    python = re.sub(r"[\d.]+(e-?\d+)?", r"D('\g<0>')", python).replace("²", "**2")
    with localcontext(Context(prec=60, traps=[])):
        return eval(python, dict(CALCULATOR))


def work_out(text):
    return float(calculate(text))


def shape_of(text):
    """The operators of a formula, in order."""
    return re.findall(r" [+−/] |·|exp|sqrt|tanh|max|sign|step|²", text)


def assert_holds(equation):
    """The displayed operands give the displayed result, in its last digit too, and to four digits at least."""
    result = calculate(equation["result"])
    digits = max(4, len(result.as_tuple().digits))
    assert Context(digits, ROUND_HALF_UP).plus(calculate(equation["numbers"])) == result, equation
    assert shape_of(equation["symbols"]) == shape_of(equation["numbers"]), equation
