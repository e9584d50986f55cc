"""A calculator gives each result of the course from the numbers that its line shows."""

import re

import numpy as np
import pytest

from bpviz.lessons.rounding import digits_of
from bpviz.views.lessons.one_weight import dragged
from tests.lessons.lesson_runs import LESSONS, lesson_run


@pytest.mark.parametrize("name", ["slope", "steepness", "gain"])
def test_a_calculator_agrees_at_every_place_of_the_slider(name):
    lesson, run = LESSONS[name], lesson_run(name, epochs=0)
    lines = [line for _, line in lesson["words"][""]["working"]]
    for value in np.arange(lesson["range"][0], lesson["range"][1] + 0.05, 0.1).round(1):
        header, arrays = dragged(run, lesson["drag"], value, lines)
        numbers = dict(zip(header["names"], arrays["numbers"], strict=True))
        for line, (operands, result) in zip(lines, header["digits"], strict=True):
            *_, worked, last = (
                line.replace("×", "*").replace("−", "-").replace("½", "0.5").replace("²", "**2").split(" = ")
            )
            shown = {key: f"({number:.{operands}g})" for key, number in numbers.items()}
            calculated = eval(re.sub(r"\{(\w+)\}", lambda blank, shown=shown: shown[blank[1]], worked))
            answer = f"{numbers[last.strip('{}')]:.{result}g}"
            assert float(f"{calculated:.{result}g}") == float(answer), (value, line)
            assert name != "gain" or f"({answer})" != shown["w13"]


@pytest.mark.parametrize(
    "line", ["", "{a}", "x = {a} + = {b}", "x = import os = {b}", "x = {a}({a}) = {b}", "{z} = {b}"]
)
def test_a_line_that_is_no_calculation_gets_four_digits(line):
    assert digits_of(line, {"a": 1.0, "b": 2.0}) == (4, 4)
