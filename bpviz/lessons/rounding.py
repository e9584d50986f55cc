"""The digits of a lesson's line of working, by Step's rule: a calculator gives the result from the numbers shown."""

import re
from collections.abc import Mapping
from dataclasses import replace

from bpviz.equations.formula import RESULT_DIGITS, Number, Pair, enough_digits, parse, showing_change

MAX_LENGTH = 200  # of a calculation
_PLACEHOLDER = re.compile(r"(?<![_^])\{(\w+)\}")
_AS_PYTHON = str.maketrans({"×": "*", "·": "*", "−": "-", "½": "0.5", "²": "**2"})


def digits_of(line: str, numbers: Mapping[str, float]) -> tuple[int, int]:
    """The significant digits of a line's operands, and of its result.

    They are the usual four unless the line ends in arithmetic on placeholders, an equals sign and a placeholder.
    """
    *_, worked, last = ["", *line.split(" = ")]
    result_name, formula = _PLACEHOLDER.fullmatch(last.strip()), _PLACEHOLDER.sub(r"\1", worked).translate(_AS_PYTHON)
    is_arithmetic = re.fullmatch(r"[-+*/(). 0-9]*", _PLACEHOLDER.sub("", worked).translate(_AS_PYTHON))
    if not result_name or not is_arithmetic or len(worked) > MAX_LENGTH or re.search(r"\*\*|\} *\(", worked):
        return RESULT_DIGITS, RESULT_DIGITS
    named = {name: Number(name, value) for name, value in numbers.items()}
    try:
        term, result = parse(formula.strip(), named), named[result_name[1]]
    except (SyntaxError, KeyError):  # the line is the lecturer's own text
        return RESULT_DIGITS, RESULT_DIGITS
    if isinstance(term, Pair) and term.sign in (" + ", " − ") and isinstance(term.left, Number):
        result = showing_change(term.left, result)[1]
        term = parse(formula.strip(), {name: replace(one, least=result.least) for name, one in named.items()})
    digits, shown = enough_digits(result, term)
    return max(digits, result.least), result.least + (shown != result.written())
