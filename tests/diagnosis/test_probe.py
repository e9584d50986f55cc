import re
from itertools import combinations, count

import numpy as np
import pytest

import bpviz
from bpviz.diagnosis.exercise import probe
from bpviz.diagnosis.exercise.pasted_output import read_printed
from bpviz.diagnosis.exercise.verdict import judge
from tests.students import loop_style, matrix_style

HIDING = [  # pairs in which one mistake hides or undoes the other
    {"average_missing", "average_twice"},
    {"regularization_missing", "regularization_unscaled"},
    {"regularization_missing", "bias_regularized"},
    {"derivative_missing", "derivative_of_activation"},
    {"bias_regularized", "bias_gradient_missing"},
]
LISTED = [bugs for count in (0, 1, 2) for bugs in combinations(probe.NAMEABLE, count) if set(bugs) not in HIDING]
UNLISTED = ["zero_bias_unit", "tanh", "slope_of_z", "slope_plus", "last_row_only", "m_minus_one", "half_penalty"]
UNLISTED += ["penalty_subtracted", "one_penalty", "layers_swapped"]


def answer(*bugs):
    return matrix_style(*bugs)(probe.NET.unroll(), probe.LAYERS, probe.DATA.x, probe.DATA.y, probe.LAMBDA)


def rounded(fn, decimals):
    return lambda *given: [np.round(part, decimals) for part in fn(*given)]


@pytest.mark.parametrize("bugs", LISTED, ids="+".join)
def test_correct_code_passes_and_every_mistake_and_pair_is_named(bugs):
    single = matrix_style(*bugs, dtype=np.float32)
    for fn in (matrix_style(*bugs), loop_style(*bugs), single, rounded(single, 3), rounded(loop_style(*bugs), 4)):
        report = bpviz.diagnose(fn)
        assert (report.ok, report.mistakes) == (not bugs, bugs)
        assert all(bug in str(report) and bug in report._repr_html_() for bug in bugs)


@pytest.mark.parametrize("bug", UNLISTED)
@pytest.mark.parametrize("decimals", [2, 4, 12])
def test_an_unlisted_mistake_gets_no_name_alone_or_beside_a_listed_one(bug, decimals):
    for beside in ("", "sign_flipped", "unroll_order", "bias_regularized", "extra_output_derivative"):
        report = bpviz.diagnose(rounded(matrix_style(bug, beside), decimals))
        assert (report.ok, report.mistakes) == (False, ())
        assert "Entries that differ" in str(report)


def test_the_candidates_are_far_apart():
    assert min(abs(a.gradient - b.gradient).max() for a, b in combinations(probe.candidates(), 2)) > 5e-3


def test_numpys_own_order_throughout_is_named():
    report = bpviz.diagnose(matrix_style("reshape_by_rows", "unroll_order"))
    assert report.mistakes == ("unroll_order",)
    assert "read row by row as well" in str(report)


def test_a_function_may_spoil_its_arguments_and_return_columns():
    def fn(params, layers, x, y, lam):
        J, gradient = matrix_style()(params, layers, x, y, lam)
        params[:], x[:], y[:], layers[0] = 0, 0, 0, 0
        return np.array([[J]]), gradient[:, None]

    assert bpviz.diagnose(fn).ok
    assert bpviz.diagnose(fn).ok


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda J, grad: (J + 0.3 * (0.25 + 1 + 0.49 + 1.44 + 0.64 + 1), grad), "includes the biases"),
        (lambda J, grad: (J + 0.123, grad), "your cost is wrong"),
        (lambda _, grad: (np.nan, grad), "cost is NaN"),
        (lambda J, grad: (J, grad * np.inf), "entries are NaN or infinite"),
        (lambda J, grad: (J, grad * np.nan), "NaN or infinite"),
        (lambda J, grad: (J, grad * 0), "No known mistake"),
        (lambda J, grad: (J, grad[:20]), "(20,)"),
        (lambda J, grad: (J, [grad[:16].reshape(4, 4), grad[16:].reshape(2, 5)]), "Unroll each"),
        (lambda J, grad: (grad, J), "gradient first"),
        (lambda _, grad: (None, grad), "one real number"),
        (lambda _, grad: grad, "two things"),
        (lambda J, grad: J / len(grad[99]), "IndexError"),
    ],
)
def test_other_faults_are_explained_and_not_named(change, words):
    report = bpviz.diagnose(lambda *_: change(*answer()))
    assert (report.ok, report.mistakes) == (False, ())
    assert words in str(report)


def test_an_exceptions_text_stays_text():
    def fn(*_):
        raise ValueError("<b>x_{1}</b>")

    assert "ValueError: &lt;b&gt;x_{1}&lt;/b&gt;" in bpviz.diagnose(fn)._repr_html_()


def test_a_result_in_place_of_the_function_is_refused():
    with pytest.raises(bpviz.InputError, match="function itself"):
        bpviz.diagnose(answer())


def in_columns(J, grad, scale=1, form="10.4f"):
    text = f"J = {J:.4f}\ngrad =\n\n" + (f"   {scale:.1e} *\n\n" if scale != 1 else "")
    for start in range(0, 26, 8):
        text += f" Columns {start + 1} through {start + 8}:\n\n" if start < 24 else " Columns 25 and 26:\n\n"
        text += "".join(f"{value / scale:{form}}" for value in grad[start : start + 8]) + "\n\n"
    return text


@pytest.mark.parametrize(
    "printing",
    [
        lambda J, grad: f"J = {J}\ngrad = {grad}",
        lambda J, grad: f"Out[3]: {(J, grad.astype(np.float32))!r}",
        lambda J, grad: repr((J, list(grad))),
        lambda J, grad: f"grad: {grad.round(4)[:, None]}\ncost: {J:.4f}",
        lambda _, grad: repr(grad),
        in_columns,
        lambda J, grad: "octave:12> " + in_columns(J, grad, 10),
        lambda J, grad: in_columns(J, grad, form="13.4e"),
        lambda J, grad: f"J = {J}\ngrad = {grad}".replace("-", "–"),
        lambda J, grad: f"/usr/bin/python3.11 /ex4/2.py\nJ = {J}\ngrad = {grad}\n\nProcess finished with exit code 0\n",
        lambda _, grad: f"{grad}\n进程已结束，退出代码为 0",
        lambda _, grad: f"grad = {grad}\nElapsed time is 0.0132 seconds.",
        lambda J, grad: f"J = {J}\ngrad = {grad}\n\n[Done] exited with code=0 in 0.412 seconds",
        lambda J, grad: re.sub(r"Columns (\d+) \w+ (\d+):", r"列 \1 至 \2", in_columns(J, grad)),
        lambda J, grad: re.sub(r"Columns (\d+) \w+ (\d+):", r"\1 至 \2 列", in_columns(J, grad, 10)),
        lambda J, grad: re.sub(r"Columns (\d+) \w+ (\d+):", r"Spalten \1 bis \2:", in_columns(J, grad, 10)),
        lambda J, grad: " ".join(in_columns(J, grad).split()),
    ],
    ids=count(),
)
@pytest.mark.parametrize("bugs", [(), ("average_missing", "derivative_of_activation")])
def test_output_is_read_as_it_comes(printing, bugs):
    report = judge(*read_printed(printing(*answer(*bugs)), 26))
    assert (report.ok, report.mistakes) == (not bugs, bugs)
    assert "should be J" not in str(report)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("J = 1\ngrad = " + "1 " * 25, "gives 25"),
        ("hello", "gives 0"),
        ("error: x", "stopped"),
        ("1" * 30000, "longer"),
    ],
    ids=["short", "words", "error", "long"],
)
def test_unusable_output_is_refused(text, words):
    with pytest.raises(bpviz.InputError, match=words):
        read_printed(text, 26)


def test_the_python_script_prints_what_can_be_pasted(capsys):
    exec(probe.python_text(), {"cost_and_gradient": loop_style()})
    assert judge(*read_printed(capsys.readouterr().out, 26)).ok
