import pickle
import runpy
import sys
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

import bpviz
from tests.diagnosis import own_programs

RETURNS_VELOCITY = 'return net["velocity"][name]'


@pytest.fixture
def load(tmp_path):
    """Runs a program from a file, with one piece of its text replaced. Its `line` is where that piece was."""

    def load(style, old="", new=""):
        text = getattr(own_programs, style)
        assert not old or text.count(old) == 1
        path = tmp_path / "mine.py"
        path.write_text(text.replace(old, new) if old else text)
        return runpy.run_path(str(path)) | {"line": text[: text.index(old)].count("\n") + 1, "file": str(path)}

    return load


def debug(program, **options):
    arguments = {name: program[name] for name in ("net", "x", "y", "predict", "update")}
    return bpviz.debug(**arguments | options)


def words(report):
    return " ".join(str(report).split())


@pytest.mark.parametrize(
    ("style", "rate", "loss"),
    [
        ("MATRICES", 0.3 / 6, "squared error"),
        ("NEURONS", 0.5, "squared error"),
        ("LAYERS", 0.1, "softmax"),
        ("DICTIONARY", 1.2 / 200, "weight decay 20 on cross-entropy"),
        ("AUTOGRAD", 0.05, "hinge"),
        ("SCALARS", 0.2, "squared error"),
        ("CONVOLUTION", 0.1, "squared error"),
        ("OPTIMISER", 0.01, "momentum 0.9 on squared error"),
    ],
)
def test_a_right_program_is_right_in_any_style_and_its_rule_is_found(load, style, rate, loss):
    program = load(style)
    before = program["predict"](program["net"], program["x"])
    report = debug(program)
    assert (report.verdict, report.ok, report.wrong, report.line) == ("right", True, (), None), report
    assert report.rate == pytest.approx(rate, rel=1e-4)
    assert loss in words(report)
    after = program["predict"](program["net"], program["x"])
    assert np.array_equal(getattr(before, "data", before), getattr(after, "data", after))


@pytest.mark.parametrize(
    ("style", "old", "new", "quantity"),
    [
        ("MATRICES", "a * (1 - a)", "a * (1 + a)", "derivative g′ of the output layer"),
        ("MATRICES", "squash_prime(out)\n", "squash_prime(y)\n", "derivative g′ of the output layer"),
        ("MATRICES", "(out - y) *", "(out - y**2) *", "error Err of the output layer"),
        ("MATRICES", "top @ self.W2.T", "top @ abs(self.W2.T)", "errors that reaches the hidden layer"),
        ("MATRICES", "(1 - self.hidden**2)", "(1 - self.hidden) ** 2", "error Err of the hidden layer"),
        ("MATRICES", "(1 - self.hidden**2)", "(self.hidden**2 - 1)", "error Err of the hidden layer"),
        ("MATRICES", "back * (1 - self.hidden**2)", "back", "error Err of the hidden layer"),
        ("MATRICES", "x.T @ low /", "x.T @ back /", "gradient of the weights of the hidden layer"),
        ("MATRICES", "self.hidden.T @ top", "self.hidden.T**2 @ top", "gradient of the weights of the output"),
        ("MATRICES", "self.W1 -= 0.3", "self.W1 += 0.3", "new weights of the hidden layer"),
        ("MATRICES", "low.mean(axis=0)", "low.max(axis=0)", "new biases of the hidden layer"),
        ("NEURONS", "after.weights[j]", "after.weights[j - 1]", "errors that reaches the hidden layer"),
        ("NEURONS", "total += after", "total = after", "errors that reaches the hidden layer"),
        ("NEURONS", "total * neuron.derivative()", "total + neuron.derivative()", "Err of the hidden layer"),
        ("NEURONS", "(1 - self.output)", "(2 - self.output)", "derivative g′ of the output layer"),
        ("NEURONS", "neuron.error * value", "neuron.error * value**2", "new weights of the output layer"),
        ("LAYERS", "self.weights.T @ gradient", "self.weights.T**3 @ gradient", "reaches hidden layer 2"),
        ("LAYERS", "(self.x > 0)", "(self.x > 0.5)", "Err of hidden layer"),
        ("LAYERS", "shares.sum(axis=0)", "shares.sum()", "derivative of the loss"),
        ("DICTIONARY", "(1 - hidden**2)", "(1 - hidden**3)", "Err of the hidden layer"),
    ],
)
def test_the_changed_line_is_found_with_its_quantity(load, style, old, new, quantity):
    program = load(style, old, new)
    report = debug(program, loss="cross_entropy" if style in ("LAYERS", "DICTIONARY") else "squared")
    assert (report.verdict, report.file, report.line) == ("wrong", program["file"], program["line"]), report
    assert quantity in words(report).partition("This entry")[0]
    assert f"mine.py, line {report.line}" in words(report)
    assert program["file"] not in str(report) + str(report.as_plain())


def test_the_report_has_the_users_value_the_right_one_and_their_names(load):
    program = load("MATRICES", "(1 - self.hidden**2)", "3 * (1 - self.hidden**2) ** 2")
    report = debug(program)
    assert report.wrong == ("W1", "b1")
    theirs, right, formula = next(block for block in report.blocks if block.kind == "table").cells()[1]
    ratio = float(theirs.replace("−", "-")) / float(right.replace("−", "-"))
    assert 0 < ratio <= 3
    assert formula == "Err_{j} = g′(I_{j}) Σ_{k} Err_{k} w_{jk}"


@pytest.mark.parametrize(
    ("style", "old", "new", "mistakes"),
    [
        ("MATRICES", "back * (1 - self.hidden**2)", "back", ("derivative_missing",)),
        ("MATRICES", "low.mean(axis=0)", "back.mean(axis=0)", ("bias_before_derivative",)),
        ("LAYERS", "(self.x > 0)", "(self.x < 0)", ("relu_mask_reversed",)),
        ("MATRICES", "(1 - self.hidden**2)", "(1 - self.hidden) ** 2", ()),
    ],
)
@pytest.mark.usefixtures("short_search")
def test_a_listed_mistake_is_named_and_no_other(load, style, old, new, mistakes):
    report = debug(load(style, old, new))
    assert (report.verdict, report.mistakes) == ("wrong", mistakes)


def test_the_variables_of_a_right_program_are_listed(load):
    variables = dict(debug(load("MATRICES")).blocks[-1].cells()[1:])
    assert variables == {
        "self.hidden": "the output O of the hidden layer",
        "out": "the output O of the output layer",
        "top": "the error Err of the output layer",
        "back": "the weighted sum of errors that reaches the hidden layer",
        "low": "the error Err of the hidden layer",
        "dW2": "the gradient of the weights of the output layer",
        "dW1": "the gradient of the weights of the hidden layer",
    }


@pytest.mark.parametrize(
    ("style", "old", "new", "wrong", "right"),
    [
        (
            "AUTOGRAD",
            "math.cos(self.data)",
            "math.cos(2 * self.data)",
            "net['hidden'][0][*].data",
            "math.cos(self.data)",
        ),
        ("SCALARS", "low * x[1]", "low * x[1] * h", "w2", "0.1 * low * x[1]"),
        ("CONVOLUTION", "(1 - hidden**2)", "(1 + hidden**2)", "net[0]", "1 - hidden ** 2"),
    ],
)
def test_any_kind_of_layer_gets_its_verdict_in_the_users_names_and_the_line_repaired(
    load, style, old, new, wrong, right
):
    report = debug(program := load(style, old, new))
    assert (report.verdict, report.wrong[0], report.line) == ("wrong", wrong, program["line"]), report
    assert report.blocks[[block.kind for block in report.blocks].index("quote", 3)].cells()[0][0].count(right)


def test_no_line_is_named_when_a_value_with_no_name_may_be_the_cause(load):
    report = debug(
        load("MATRICES", "low = back * (1 - self.hidden**2)", "c = np.cos(self.hidden)\n        low = back * (1 - c)")
    )
    assert (report.verdict, report.line) == ("wrong", None)


@pytest.mark.parametrize(
    ("style", "old", "new", "mistake"),
    [
        ("CONVOLUTION", "hidden @ weights - y", "y - hidden @ weights", "sign_flipped"),
        ("AUTOGRAD", "node.grad = 0.0", "pass", "gradients_not_cleared"),
    ],
)
@pytest.mark.usefixtures("short_search")
def test_a_flipped_sign_and_gradients_that_pile_up_are_named(load, style, old, new, mistake):
    report = debug(load(style, old, new))
    assert (report.verdict, report.mistakes) == ("wrong", (mistake,))


@pytest.mark.parametrize(
    ("style", "old", "new", "advice"),
    [
        ("CONVOLUTION", "top = hidden @ weights - y", "top = (hidden @ weights - y) ** 3", "pass loss="),
        ("MATRICES", "self.W1 -= 0.3", "self.W1 -= 0.9", "W1 at another rate than the rest: 3 times"),
        ("MATRICES", "self.b1 -= 0.3 * low.mean(axis=0)", "pass", "never change: b1"),
        ("MATRICES", "Net.forward, Net.train", "Net.forward, lambda *a: [Net.train(*a) for _ in range(3)]", "3 times"),
        ("MATRICES", "return squash(self.hidden @", "return squash(self.hidden * np.random.rand(4) @", "different"),
        ("MATRICES", "low = back *", "np.random.seed(1); low = (np.random.rand(4) > 0.3) * back *", "draws random"),
        ("MATRICES", "dW1 = x.T", "dW1 = x", "update raised an exception"),
        ("MATRICES", "Net.forward, Net.train", "lambda *a: Net.forward(*a).argmax(1), Net.train", "argmax"),
        ("OPTIMISER", RETURNS_VELOCITY, "net['velocity'][name] *= 0; return np.sign(gradient)", "only the gradient's"),
    ],
)
def test_what_may_be_meant_is_unknown_with_what_would_settle_it(load, style, old, new, advice):
    report = debug(load(style, old, new))
    assert (report.verdict, report.ok, report.line) == ("unknown", False, None), report
    assert advice in words(report)


def test_a_loss_of_the_users_own_settles_it(load):
    program = load("CONVOLUTION", "top = hidden @ weights - y", "top = (hidden @ weights - y) ** 3")
    assert debug(program, loss=lambda outputs, y: ((outputs - y) ** 4).sum()).verdict == "right"
    assert debug(program, loss="squared").verdict == "wrong"


def test_clipping_is_right(load):
    assert debug(load("OPTIMISER", RETURNS_VELOCITY, "return np.clip(gradient, -1, 1)")).verdict == "right"


def test_adam_is_right_and_is_named_with_its_rate(load):
    report = debug(load("ADAM"))
    assert report.verdict == "right"
    assert "Adam with learning rate 0.01 on squared error" in words(report)


@pytest.mark.parametrize(
    ("beta1", "beta2", "epsilon", "steps"),
    [(0.6, 0.9, 1e-8, 0), (0.0, 0.99, 1e-8, 0), (0.9, 0.999, 0.1, 0), (0.9, 0.999, 1e-8, 1), (0.9, 0.999, 1e-8, 300)],
)
def test_correct_adam_with_unusual_settings_or_earlier_steps_is_never_wrong(tmp_path, beta1, beta2, epsilon, steps):
    text = own_programs.ADAM.replace("0.999", "B2").replace("0.001", "(1 - B2)").replace("1e-8", str(epsilon))
    text = text.replace("0.9", "B1").replace("0.1 * gradient", "(1 - B1) * gradient")
    (path := tmp_path / "mine.py").write_text(f"B1, B2 = {beta1}, {beta2}{text}")
    program = runpy.run_path(str(path))
    for _ in range(steps):
        program["update"](program["net"], program["x"], program["y"])
    report = debug(program, loss="squared")
    assert (report.verdict != "wrong", report.line) == (True, None), report


@pytest.mark.parametrize(
    ("old", "new"),
    [("gradient**2", "abs(gradient)**3"), ("0.9 * m + ", "0.9 * m - -v * "), ('net["count"] += 1', 'net["count"] = 1')],
)
@pytest.mark.usefixtures("short_search")
def test_a_mistake_inside_adam_is_not_right(load, old, new):
    assert debug(load("ADAM", old, new)).verdict != "right"


@pytest.mark.parametrize(("old", "new"), [("0.999 * v + ", "0.999 * v * v + "), ("hidden**2)", "hidden**4)")])
def test_a_mistake_that_keeps_the_signs_of_adams_steps_is_found(load, old, new):
    report = debug(program := load("ADAM", old, new), loss="squared")
    assert not report.ok
    assert report.line == program["line"], report


@pytest.mark.parametrize(
    ("style", "old", "new"),
    [
        ("SCALARS", "top * h\n", "h * h\n"),
        ("CONVOLUTION", "np.outer(hidden, top)", "np.outer(hidden[::-1], top)"),
        ("CONVOLUTION", "weights @ top * (1 - hidden**2)", "weights @ top * (1 - hidden[::-1] ** 2)"),
        ("NEURONS", "neuron.bias += net.rate * neuron.error", "neuron.bias = net.rate * neuron.error"),
        ("SCALARS", "low * x[0]", "low * x[0] / h"),
        ("CONVOLUTION", "np.outer(hidden, top)", "np.outer(hidden, top + y)"),
        ("CONVOLUTION", "np.outer(hidden, top)", "np.add(hidden[:, None], top)"),
    ],
)
def test_no_other_line_than_the_changed_one_is_named(load, style, old, new):
    report = debug(program := load(style, old, new), loss="squared")
    assert (report.verdict, report.line) == ("wrong", program["line"]), report


def test_a_helper_that_does_what_it_says_is_not_blamed_for_its_arguments(load):
    program = load("MATRICES", "x.T @ low / len(x)", "times(x.T @ low, self.W1) / len(x)")
    path = Path(program["file"])
    path.write_text(path.read_text() + "def times(a, b):\n    return a * b\n")
    report = debug(runpy.run_path(str(path)))
    assert report.verdict == "wrong"
    assert report.line in (None, program["line"])


def test_an_edit_that_only_hides_a_mistake_in_another_line_is_not_named(load):
    program = load("LAYERS", "passed = self.weights.T @ gradient", "rows = len(self.x.T)\n        passed = RETURNED")
    path = Path(program["file"])
    text = path.read_text().replace("RETURNED", "self.weights.T @ gradient / rows").replace("0.1 *", "0.1 / rows *")
    path.write_text(text)
    report = debug(runpy.run_path(str(path)))
    assert report.verdict == "wrong"
    assert report.line in (None, program["line"] + 1)


def test_the_update_is_not_blamed_for_a_gradient_that_is_one_examples(load):
    wrong = "db = low[np.ones(6).argmax()]\n        self.b1 -= 0.3 * db / 6"
    report = debug(program := load("MATRICES", "self.b1 -= 0.3 * low.mean(axis=0)", wrong))
    assert report.verdict == "wrong"
    assert report.line in (None, program["line"])


def test_an_edit_that_only_avoids_the_wrong_line_is_not_named(load):
    program = load("CONVOLUTION", "np.outer(hidden, top)", "table(hidden, top, True)")
    path = Path(program["file"])
    helper = "def table(a, b, fast):\n    if fast:\n        return np.sin(a)[:, None] * np.sin(b)\n"
    helper += "    return np.outer(a, b)"
    path.write_text(path.read_text() + helper)
    report = debug(runpy.run_path(str(path)))
    assert (report.verdict, report.line) == ("wrong", None)


def test_shuffling_the_rows_of_the_batch_does_not_hide_a_mistake(load):
    program = load("MATRICES", "(1 - self.hidden**2)", "(1 + self.hidden**2)")

    np.random.seed(0)  # noqa: NPY002

    def update(net, x, y):
        order = np.random.permutation(len(x))  # noqa: NPY002
        net.train(x[order], y[order])

    report = debug(program, update=update)
    assert (report.verdict, report.line) == ("wrong", program["line"])


@pytest.mark.usefixtures("short_search")
def test_a_mistake_is_named_in_a_network_that_is_a_pair_of_lists(load):
    program = load("MATRICES", "back * (1 - self.hidden**2)", "back")
    net = program["net"]

    def holding(pair):
        own = object.__new__(type(net))
        (own.W1, own.W2), (own.b1, own.b2) = pair
        return own

    pair = [net.W1, net.W2], [net.b1, net.b2]
    calls = {"predict": lambda pair, x: holding(pair).forward(x), "update": lambda pair, *xy: holding(pair).train(*xy)}
    assert debug(program, net=pair, **calls).mistakes == ("derivative_missing",)


def test_a_wrong_argument_to_a_helper_at_a_softmax_gets_a_report(load):
    program = load("MATRICES", "(out - y) * squash_prime(out)", "double(out - y**2)")
    path = Path(program["file"])
    text = path.read_text().replace("1 / (1 + np.exp(-z))", "np.exp(z) / np.exp(z).sum(axis=1, keepdims=True)")
    path.write_text(f"{text}y = y / y.sum(axis=1, keepdims=True)\ndef double(a):\n    return 2 * a\n")
    report = debug(runpy.run_path(str(path)), loss="cross_entropy")
    assert report.verdict == "wrong"
    assert report.line in (None, program["line"])


def test_the_search_for_an_edit_makes_the_same_updates_each_time(load):
    program, counts = load("CONVOLUTION", "weights -= 0.1 * np.outer(hidden, top)", "weights -= np.sin(top)"), []
    for _ in range(2):
        update = Mock(side_effect=program["update"])
        assert debug(program, update=update, loss="squared").verdict == "wrong"
        counts.append(update.call_count)
    assert 50 < counts[0] == counts[1] < 1500


def test_a_network_that_has_been_trained_is_right_and_is_left_as_it_was(load):
    program = load("OPTIMISER")
    for _ in range(20):
        program["update"](program["net"], program["x"], program["y"])
    before, state = pickle.dumps([program[name] for name in ("net", "x", "y")]), np.random.get_state()[1].copy()  # noqa: NPY002
    assert debug(program).momentum == 0.9
    assert pickle.dumps([program[name] for name in ("net", "x", "y")]) == before
    assert np.array_equal(np.random.get_state()[1], state)  # noqa: NPY002


def test_an_update_of_the_original_is_undone_and_reported(load):
    program = load("MATRICES")
    net = program["net"]
    before = net.W1.copy()
    report = debug(program, update=lambda _copy, x, y: net.train(x, y))
    assert report.verdict == "unknown"
    assert "changed the original" in words(report)
    assert np.array_equal(net.W1, before)


def test_trying_edits_leaves_the_programs_functions_and_global_arrays_as_they_were(load):
    wrong = "top = hidden @ weights - TARGET\n    top *= np.cos(top)"
    program = load("CONVOLUTION", "top = hidden @ weights - y", wrong)
    update = program["update"]
    target, code = update.__globals__.setdefault("TARGET", program["y"].copy()), update.__code__
    assert debug(program, loss="squared").verdict == "wrong"
    assert np.array_equal(target, program["y"])
    assert update.__code__ is code


def test_an_edit_that_makes_a_loop_endless_is_given_up(load):
    counting = "n = 0.0\n        while n < 2:\n            n += 1.0\n        low = np.sin(back * n)"
    assert debug(load("MATRICES", "low = back", counting)).verdict == "wrong"


def test_a_loop_that_skips_a_layer_is_found_if_that_is_meant_to_learn(load):
    program = load("LAYERS", "reversed(layers)", "reversed(layers[1:])")
    report = debug(program)
    assert (report.verdict, report.line) == ("unknown", program["line"])
    assert "If all parameters are meant to learn" in words(report)


def test_a_bias_that_changes_its_shape_is_wrong(load):
    report = debug(load("LAYERS", "gradient.sum(axis=1, keepdims=True)", "gradient"))
    assert (report.verdict, report.wrong) == ("wrong", ("net[0].bias",))
    assert "from (6, 1) to (6, 7)" in words(report)


def test_without_source_the_verdict_is_the_same_and_there_is_no_line():
    exec(own_programs.MATRICES.replace("(1 - self.hidden**2)", "(1 - self.hidden)"), program := {})
    report = debug(program)
    assert (report.verdict, report.wrong, report.file, report.line) == ("wrong", ("W1", "b1"), None, None)


def test_a_debuggers_trace_function_is_put_back(load):
    program, before = load("MATRICES", "(1 - self.hidden**2)", "(1 - self.hidden)"), sys.gettrace()
    sys.settrace(tracer := lambda *_: None)
    try:
        report = debug(program)
        assert sys.gettrace() is tracer
    finally:
        sys.settrace(before)
    assert report.line == program["line"]


def test_bad_arguments_are_refused_by_name(load):
    program = load("SCALARS")
    with pytest.raises(bpviz.InputError, match="predict must be a function"):
        debug(program, predict=3)
    with pytest.raises(bpviz.InputError, match="loss"):
        debug(program, loss="mse")
    with pytest.raises(bpviz.InputError, match="1,000,000"):
        bpviz.debug([np.ones(1_000_001)], 1.0, 1.0, lambda net, x: net[0].sum() / 7.3, lambda net, x, y: None)


@pytest.mark.parametrize(
    ("error", "verdict"),
    [
        (lambda z, y: 1 / (1 + np.exp(-z)) - y, "right"),
        (lambda z, y: np.exp(z) / np.exp(z).sum(axis=1, keepdims=True) - y, "wrong"),
        (lambda z, y: np.exp(z) / np.exp(z).sum(axis=0) - y, "wrong"),
    ],
    ids=["sigmoid", "softmax_of_one_unit", "softmax_over_the_examples"],
)
def test_a_softmax_is_a_usual_loss_only_over_the_classes(error, verdict):
    def update(net, x, y):
        net["W"] -= 0.1 * x.T @ error(x @ net["W"], y)

    random = np.random.default_rng(0)
    net, x, y = {"W": random.normal(size=(4, 1))}, random.normal(size=(6, 4)), np.arange(6.0)[:, None] % 2
    assert bpviz.debug(net, x, y, lambda net, x: x @ net["W"], update, "cross_entropy").verdict == verdict
