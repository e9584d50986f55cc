import numpy as np
import pytest

import bpviz
from benchmarks.diagnosis import function_report
from tests import programs

X, Y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0.0], [1], [1], [0]])


def start(dtype=np.float64):
    random = np.random.RandomState(0)
    return [array.astype(dtype) for array in (random.randn(2, 3), np.zeros(3), random.randn(3, 1), np.zeros(1))]


def squared(params, x, y):
    w1, b1, w2, b2 = params
    hidden = np.maximum(x @ w1 + b1, 0)
    miss = hidden @ w2 + b2 - y
    d2 = 2 * miss / miss.size
    d1 = d2.sum(axis=1, keepdims=True) @ w2.T * (hidden > 0)
    return np.mean(miss**2), [x.T @ d1, d1.sum(0), hidden.T @ d2.sum(axis=1, keepdims=True), d2.sum()]


@pytest.mark.parametrize("seed", [*range(24), 20371])
@pytest.mark.slow
def test_correct_code_passes(seed):
    report = function_report(seed)
    assert (report.ok, report.mistakes, report.wrong) == (True, (), ())


@pytest.mark.parametrize(("seed", "mistake"), list(enumerate(programs.MISTAKES)))
@pytest.mark.slow
@pytest.mark.usefixtures("short_search")
def test_a_mistake_is_named(seed, mistake):
    report = function_report(seed, mistake)
    assert (report.ok, report.mistakes) == (False, (mistake,))
    assert "Matches your numbers" in str(report)


@pytest.mark.parametrize("style", programs.STYLES)
@pytest.mark.slow
@pytest.mark.usefixtures("short_search")
def test_the_wrong_blocks_and_the_last_right_layer_are_the_same_in_every_style(style):
    program = programs.Program(
        [3, 4, 4, 2], ["tanh", "tanh", "softmax"], "cross_entropy", mistake="wrong_slope", where=[0]
    )
    report = bpviz.diagnose(
        *programs.as_function(program, style, *programs.numbers(program, np.random.RandomState(0), 4))
    )
    assert report.wrong == ("W1", "b1")
    assert "layer 2 is the last that is right" in str(report)
    assert "read as 3-4-4-2" in " ".join(str(report).split())


def test_units_that_start_on_their_kink_pass_and_the_arguments_stay_as_they_were():
    def careless(params, x, y):
        answer = squared(params, x, y)
        params[0] *= 0
        x += 1
        return answer

    params, x = start(np.float32), X.copy()
    assert bpviz.diagnose(careless, params, x, Y).ok
    assert params[0].all()
    assert (x == X).all()


def test_flat_targets_against_a_column_are_named_although_the_gradient_fits_the_cost():
    report = bpviz.diagnose(squared, start(), X, Y.ravel())
    assert (report.ok, report.mistakes, report.wrong) == (False, ("targets_broadcast",), ())


def test_a_cost_that_is_no_network_gets_its_verdict_by_its_own_names():
    def fit(params, x, y, factor=1):
        miss = params["height"] * np.sin(params["pitch"] * x) - y
        slope = factor * 2 * miss @ (params["height"] * x * np.cos(params["pitch"] * x))
        return miss @ miss, {"pitch": slope, "height": 2 * miss @ np.sin(params["pitch"] * x)}

    given = {"height": 1.5, "pitch": 0.7}, np.arange(9.0), np.cos(np.arange(9.0))
    assert bpviz.diagnose(fit, *given).ok
    report = bpviz.diagnose(lambda *arguments: fit(*arguments, factor=3), *given)
    assert (report.ok, report.mistakes, report.wrong) == (False, (), ("pitch",))
    assert "cannot recognise the cost" in str(report)


@pytest.mark.parametrize("key", ["{}", "d{}", "grad_{}", "{}_grad"])
@pytest.mark.parametrize("order", ["Aa", "aA"])
def test_parameters_whose_keys_differ_only_in_case_keep_their_own_gradients(key, order):
    def fit(params, x, y):
        residual = params["A"] * x**2 + params["a"] * x - y
        gradient = {"A": 2 * residual @ x**2, "a": 2 * residual @ x}
        return residual @ residual, {key.format(name): gradient[name] for name in order}

    assert bpviz.diagnose(fit, {"A": 1.5, "a": 0.7}, np.arange(9.0), np.cos(np.arange(9.0))).ok


@pytest.mark.parametrize(
    ("fn", "words"),
    [
        (lambda p, x, y: 1 / 0, "ZeroDivisionError"),
        (lambda p, x, y: (np.nan, p), "cost is NaN"),
        (lambda p, x, y: (1.0, [np.nan * one for one in p]), "holds NaN"),
        (lambda p, x, y: squared(p, x + np.random.default_rng().normal(size=x.shape), y), "two different results"),
        (lambda p, x, y: (1.0, [one.T for one in p]), "params[0] has the shape (3, 2)"),
        (lambda p, x, y: (1.0, p[:2]), "gradient has 2"),
        (lambda p, x, y: squared(p, x, y)[::-1], "gradient first"),
        (lambda p, x, y: squared(p, x, y)[0], "two things"),
        (lambda p, x, y: squared(start(), x, y), "did not change"),
    ],
    ids=range(9),
)
def test_a_function_that_cannot_be_judged_gets_the_reason(fn, words):
    report = bpviz.diagnose(fn, start(), X, Y)
    assert (report.ok, report.mistakes, report.wrong) == (False, (), ())
    assert words in " ".join(str(report).split())


@pytest.mark.usefixtures("short_search")
def test_two_matrices_without_biases_a_rounded_cost_and_a_vector_that_would_grow():
    def trask(params, x, y, cost=lambda miss: round(float((miss**2).sum() / 2), 4)):
        hidden = programs.sigmoid(x @ params[0])
        out = programs.sigmoid(hidden @ params[1])
        delta = (out - y) * out * (1 - out)
        return cost(out - y), [x.T @ (delta @ params[1].T * hidden * (1 - hidden)), (hidden.T @ delta).ravel()]

    params = start()[::2]
    rounded = bpviz.diagnose(trask, params, X, Y)
    assert rounded.wrong == ()
    assert "would make a larger array" in " ".join(str(rounded).split())
    assert bpviz.diagnose(lambda *given: trask(*given, cost=lambda miss: abs(miss).mean()), params, X, Y).wrong == (
        "W1",
        "W2",
    )


def test_of_two_mistakes_that_give_the_same_numbers_neither_is_named():
    report = function_report(10039, "bias_gradient_missing")  # a softmax's errors add up to 0
    assert (report.wrong, report.mistakes) == (("b3",), ())
    assert all(name in str(report) for name in ("bias_shared", "bias_gradient_missing"))
