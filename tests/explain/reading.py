"""Reads an equation off the page and works it out, as a student with a calculator would."""

import re

import numpy as np

CALCULATOR = {"exp": np.exp, "tanh": np.tanh, "max": max, "sign": np.sign, "step": lambda v: float(v >= -1e-9)}


def work_out(text):
    python = text.translate(str.maketrans({"−": "-", "·": "*", "[": "(", "]": ")", "²": "**2"}))
    with np.errstate(over="ignore"):
        return eval(python, dict(CALCULATOR))


def shape_of(text):
    """The operators of a formula, in order."""
    return re.findall(r" [+−/] |·|exp|tanh|max|sign|step|²", text)


def assert_holds(equation):
    """The displayed operands give the displayed result, to within its last digit."""
    result = work_out(equation["result"])
    last_digit = 10.0 ** (np.floor(np.log10(abs(result))) - 3) if result else 0
    assert abs(work_out(equation["numbers"]) - result) <= 1.001 * last_digit + 1e-14, equation
    assert shape_of(equation["symbols"]) == shape_of(equation["numbers"]), equation
