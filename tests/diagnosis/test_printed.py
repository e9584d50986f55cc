"""What the page's script prints, as it is pasted."""

import numpy as np
import pytest

import bpviz
from bpviz.diagnosis.printed import judge_printed, script
from tests import programs


def printed(capsys, slip="", rows=9, sizes=(3, 4, 2), dtype=np.float64):
    program = programs.Program(sizes, ["relu", "softmax"], "cross_entropy", slip=slip, where=[0])
    arrays = programs.numbers(program, np.random.RandomState(0), rows, dtype, size=0.1)
    fn, params, x, y = programs.as_function(program, "list", *arrays)
    exec(
        script("function", "zh"),
        dict(zip(["W1", "b1", "W2", "b2"], params, strict=True), x=x, y=y, cost_and_gradient=fn),
    )
    return capsys.readouterr().out


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("slip", ["", "derivative_missing", "bias_shared"])
def test_it_is_judged_even_where_a_terminal_broke_its_lines(capsys, slip, dtype):
    report = judge_printed(printed(capsys, slip, dtype=dtype).replace(" -", "\r\n-"))
    assert (report.ok, report.mistakes) == (not slip, (slip,) * bool(slip))


def test_any_part_of_it_and_a_large_network_are_refused(capsys):
    text = printed(capsys)
    for cut in np.random.RandomState(0).randint(20, len(text) - 20, 40):
        with pytest.raises(bpviz.InputError, match="missing"):
            judge_printed(text[:cut])
    with pytest.raises(bpviz.InputError, match="1,000,000"):
        judge_printed(printed(capsys, rows=1000, sizes=(3, 200, 2)))
