"""What the page's script prints, as it is pasted."""

import numpy as np
import pytest

import bpviz
from bpviz.diagnosis.gradient.printed import judge_printed, script
from tests import programs


def run_script(capsys, fn, params, x, y):
    """Runs the page's script after a user's code, and returns what it printed and the names that it set."""
    names = dict(zip(["W1", "b1", "W2", "b2"], params, strict=True), x=x, y=y, cost_and_gradient=fn)
    exec(script("function", "zh"), names)
    return capsys.readouterr().out, names


def printed(capsys, mistake="", rows=9, sizes=(3, 4, 2), dtype=np.float64):
    program = programs.Program(sizes, ["relu", "softmax"], "cross_entropy", mistake=mistake, where=[0])
    arrays = programs.numbers(program, np.random.RandomState(0), rows, dtype, size=0.1)
    return run_script(capsys, *programs.as_function(program, "list", *arrays))[0]


def assert_same_as_diagnose(capsys, given, verdict, mistakes):
    text, names = run_script(capsys, *given)
    one_line = bpviz.diagnose(*(names[name] for name in ("fn", "params", "inputs", "targets")))
    for report in (judge_printed(text), one_line):
        assert (report.verdict, report.mistakes) == (verdict, mistakes)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("mask", [True, False])
@pytest.mark.usefixtures("short_search")
def test_the_verdict_is_that_of_diagnose_on_unscaled_inputs_and_positive_weights(capsys, seed, mask):
    def mine(params, x, y):
        w1, b1, w2, b2 = params
        hidden = np.maximum(x @ w1 + b1, 0)
        shares = programs.softmax(hidden @ w2 + b2)
        top = (shares - y) / len(x)
        low = top @ w2.T * (hidden > 0 if mask else 1)
        return -(y * np.log(shares + 1e-8)).sum() / len(x), [x.T @ low, low.sum(0), hidden.T @ top, top.sum(0)]

    iris, random = bpviz.load_dataset("iris", scale=False), np.random.RandomState(seed)
    weights = [
        random.randn(*shape) * (2 / shape[0]) ** 0.5 if mask else random.rand(*shape) for shape in [(4, 8), (8, 3)]
    ]
    rows = random.permutation(len(iris.x))[: 10 + 20 * seed]
    given = mine, [weights[0], np.zeros(8), weights[1], np.zeros(3)], iris.x[rows], iris.y[rows]
    assert_same_as_diagnose(capsys, given, "right" if mask else "wrong", () if mask else ("derivative_missing",))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.usefixtures("short_search")
def test_the_verdict_is_that_of_diagnose_for_random_programs(capsys, seed):
    random = np.random.RandomState(seed)
    output, loss = programs.ENDS[seed % 5]
    mistake = ("", "derivative_missing", "slope_of_net_input")[seed % 3]
    kinds = [str(random.choice(["sigmoid", "tanh", "relu"])), output]
    program = programs.Program([3, 5, 3], kinds, loss, mean=seed % 2, mistake=mistake, where=[0])
    weights, biases, x, y = programs.numbers(program, random, 11)
    given = programs.as_function(program, "list", weights, biases, x * random.choice([0.1, 1, 100]), y)
    assert_same_as_diagnose(capsys, given, "wrong" if mistake else "right", (mistake,) if mistake else ())


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("mistake", ["", "derivative_missing", "bias_shared"])
def test_it_is_judged_even_where_a_terminal_broke_its_lines(capsys, mistake, dtype):
    report = judge_printed(printed(capsys, mistake, dtype=dtype).replace(" -", "\r\n-"))
    assert (report.ok, report.mistakes) == (not mistake, (mistake,) * bool(mistake))


def test_any_part_of_it_and_a_large_network_are_refused(capsys):
    text = printed(capsys)
    for cut in np.random.RandomState(0).randint(20, len(text) - 20, 40):
        with pytest.raises(bpviz.InputError, match="missing"):
            judge_printed(text[:cut])
    with pytest.raises(bpviz.InputError, match="1,000,000"):
        judge_printed(printed(capsys, rows=100, sizes=(50, 200, 2)))
