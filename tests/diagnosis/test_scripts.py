"""Whole scripts, as a student runs them from a file or in a notebook: their verdicts, lines and findings."""

import linecache
import runpy
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import bpviz

START = """
import numpy as np, bpviz

def squash(z):
    return 1 / (1 + np.exp(-z))

def softmax(z, axis=1):
    return np.exp(z) / np.exp(z).sum(axis, keepdims=True)

random = np.random.default_rng(0)
x, y = random.normal(size=(12, 4)), np.eye(3)[np.arange(12) % 3]
W, b, V, c = (random.normal(size=shape) / 2 for shape in [(4, 5), 5, (5, 3), 3])
"""
FUNCTION = """
def mine(params, x, y):
    W, b, V, c = params
    z = x @ W + b
    h = np.maximum(z, 0)
    out = softmax(h @ V + c)
    cost = -(y * np.log(out)).sum() / len(x)
    top = (out - y) / len(x)
    back = top @ V.T
    low = back * (z > 0)
    db = low.sum(0)
    return cost, [x.T @ low, db, h.T @ top, top.sum(0)]

report = bpviz.diagnose(mine, [W, b, V, c], x, y)
"""
LOOP = """
recorder = bpviz.Recorder(x, y, activation="tanh")
rate, state = 0.05, {}
def change(name, gradient, t):
    return rate * gradient
for t in range(1, 33):
    rows = np.arange(12)
    xb, yb = x[rows], y[rows]
    recorder.log([W, b, V, c], xb, yb)
    h = np.tanh(xb @ W + b)
    out = squash(h @ V + c)
    top = (out - yb) * out * (1 - out)
    low = top @ V.T * (1 - h * h)
    W = W - change("W", xb.T @ low, t)
    b = b - change("b", low.sum(0), t)
    V = V - change("V", h.T @ top, t)
    c = c - change("c", top.sum(0), t)
report = recorder.diagnose()
"""
FOLDED_ADAM = """m, v = state.get(name, (0, 0))
    state[name] = m, v = 0.9 * m + 0.1 * gradient / 1e3, 0.999 * v + 0.001 * (gradient / 1e3) ** 2
    return rate * (1 - 0.999**t) ** 0.5 / (1 - 0.9**t) * m / (np.sqrt(v) + 1e-7)"""
NOT_LOGGED = ("c], xb, yb)", "c])")


@pytest.fixture
def run(tmp_path):
    """Runs a script from a file, with some pieces of its text replaced. Its `line` is where the first piece was."""

    def run(script, *changes):
        text = original = START + script
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        (path := tmp_path / "mine.py").write_text(text)
        return runpy.run_path(str(path)) | {
            "line": original[: original.index(changes[0][0]) if changes else 0].count("\n") + 1
        }

    return run


def words(report):
    return " ".join(str(report).split())


@pytest.mark.parametrize(
    ("old", "new", "mistakes"),
    [
        ("db = low.sum(0)", "db = back.sum(0)", ("bias_before_derivative",)),
        ("(out - y) /", "(softmax(out) - y) /", ("softmax_twice",)),
        ("(z > 0)", "(z < 0)", ("relu_mask_reversed",)),
        ("(z > 0)", "(z > 0.5)", ()),
    ],
)
def test_a_functions_mistake_has_its_line_with_or_without_a_name(run, old, new, mistakes):
    script = run(FUNCTION, (old, new))
    report = script["report"]
    assert (report.verdict, report.mistakes) == ("wrong", mistakes)
    assert (Path(report.file).name, report.line) == ("mine.py", script["line"])


@pytest.mark.usefixtures("short_search")
def test_a_softmax_over_the_examples_is_named(run):
    report = run(FUNCTION, ("V + c)", "V + c, axis=0)"))["report"]
    assert (report.verdict, report.mistakes) == ("wrong", ("softmax_wrong_axis",))


def test_an_error_that_skips_the_weights_is_named(run):
    assert run(LOOP, ("top @ V.T", "top.sum(1, keepdims=True)"))["report"].mistakes == ("error_skips_weights",)


# A missing minus sign could be put back in two lines, so neither is named.
@pytest.mark.parametrize(("cost", "has_line"), [("-(y + np.log(out))", True), ("(y * np.log(out))", False)])
def test_the_cost_is_suspected_where_a_usual_network_explains_the_gradient(run, cost, has_line):
    script = run(FUNCTION, ("-(y * np.log(out))", cost))
    assert words(script["report"]).startswith("Your cost and your gradient disagree")
    assert (script["report"].verdict, script["report"].line) == ("wrong", script["line"] if has_line else None)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ([], "learning rate 0.05. That is the rate in your code. For the mean gradient"),
        (
            [
                ('"tanh"', '"tanh", output="tanh"'),
                ("out = squash", "out = np.tanh"),
                ("out * (1 - out)", "(1 - out**2)"),
            ],
            "0.05",
        ),
        ([("W + b)", "W - b)"), ("V + c)", "V - c)"), ("b = b -", "b = b +"), ("c = c -", "c = c +")], "subtracted"),
        (
            [
                ('"tanh"', '"tanh", loss="hinge"'),
                ("out = squash", "out = "),
                ("(out - yb) * out * (1 - out)", "-(2 * yb - 1) * ((2 * yb - 1) * out < 1)"),
            ],
            "0.05",
        ),
        ([("return rate * gradient", FOLDED_ADAM)], "Adam with learning rate 0.05."),
        (
            [("    h = np.tanh", '    W, b, V, c = (one.astype("f4") for one in (W, b, V, c))\n    h = np.tanh')],
            "0.05.",
        ),
        ([("rate * gradient", "rate * 0.9**t * gradient")], "the rate changes"),
        ([NOT_LOGGED, ("np.arange(12)\n", "random.permutation(12)[:4]\n")], "worked them out"),
        ([NOT_LOGGED, ("np.arange(12)\n", "[t % 12]\n")], "worked them out"),
    ],
    ids=["sum", "tanh", "thresholds", "hinge", "adam", "float32", "schedule", "batches", "rows"],
)
def test_a_correct_loop_is_right_with_no_momentum_or_decay_that_it_lacks(run, changes, said):
    report = run(LOOP, *changes)["report"]
    assert (report.verdict, report.line) == ("right", None)
    assert said in words(report)
    assert not any(word in words(report) for word in ("momentum", "decay"))


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ([NOT_LOGGED, ("np.arange(12)\n", "[t % 12]\n"), ("(1 - h * h)", "h")], "log(params, x_batch, y_batch)"),
        ([("np.tanh(xb @ W + b)", "np.sin(xb @ W + b)"), ("(1 - h * h)", "np.cos(xb @ W + b)")], "bpviz.debug"),
        ([("xb.T @ low", "(xb.T @ low).clip(-0.03, 0.03)")], "switch the clipping off"),
    ],
    ids=["batches", "activation", "clipped"],
)
def test_a_loop_that_cannot_be_judged_is_unknown_with_what_would_settle_it(run, changes, advice):
    report = run(LOOP, *changes)["report"]
    assert (report.verdict, report.ok) == ("unknown", False)
    assert advice in words(report)


@pytest.mark.parametrize("rate", ["rate * gradient", "gradient / 77"], ids=["typed", "not_typed"])
def test_the_rate_of_a_loop_mentions_squared_error_only_if_that_is_its_loss(run, rate):
    step = ("rate * gradient", rate)
    cross_entropy = [('"tanh"', '"tanh", loss="cross_entropy"'), (" * out * (1 - out)", "")]
    squared, other = (words(run(LOOP, step, *changes)["report"]) for changes in ([], cross_entropy))
    assert "mean gradient of a batch, with squared error" in squared
    assert "mean gradient of a batch" in other
    assert "squared error" not in other


@pytest.mark.parametrize(("beta1", "beta2", "steps"), [(0.6, 0.9, 0), (0.0, 0.97, 0), (0.9, 0.999, 7)])
def test_a_loop_with_correct_adam_is_never_wrong(run, beta1, beta2, steps):
    adam = FOLDED_ADAM.replace("0.999", "B2").replace("0.001", "(1 - B2)").replace("0.9", "B1")
    adam = f"B1, B2 = {beta1}, {beta2}; " + adam.replace("0.1 *", "(1 - B1) *")
    report = run(LOOP, ("return rate * gradient", adam), ("recorder.log", f"if t > {steps}: recorder.log"))["report"]
    assert (report.verdict != "wrong", report.line) == (True, None), report


@pytest.mark.parametrize(
    "changes",
    [
        [('b = b - change("b", low.sum(0), t)', 'db = low.max(0)\n    b = b - change("b", db, t)')],
        [('V - change("V", h.T @ top, t)', "V - rate * h.T @ (top - yb)")],
        [('W - change("W", xb.T @ low, t)', "W - rate * xb.T @ low * W"), ("0.05, {}", "1e-6, {}")],
    ],
    ids=["bias_from_one_example", "only_the_output_weights", "tiny_rate"],
)
def test_a_loops_line_is_found_after_its_errors_were_right(run, changes):
    script = run(LOOP, *changes)
    assert (script["report"].ok, script["report"].line) == (False, script["line"]), script["report"]


@pytest.mark.parametrize(
    ("old", "new"),
    [("xb @ W + b)", "xb @ W)"), ("tanh(xb @ W + b)", "tanh(xb @ W) + b"), ("1 / (1 + np.exp(-z))", "1 / (1 + 2**-z)")],
)
def test_a_loops_forward_pass_is_named_and_the_stated_network_gets_no_findings(run, old, new):
    script = run(LOOP, (old, new))
    report = script["report"]
    assert (report.verdict, report.line, report.findings) == ("unknown", script["line"], ()), report
    assert words(report).startswith("Your forward pass is not that of the network that you stated.")


def test_a_forward_pass_that_goes_wrong_in_one_of_two_lines_gets_no_line(run):
    report = run(LOOP, ("h = np.tanh(xb @ W + b)", "z = xb @ W - 2 * b; z = z + 0\n    h = np.tanh(z)"))["report"]
    assert report.line is None
    assert "is used as the output O of the hidden layer, but differs from it" in words(report)


LOG = "    recorder.log([W, b, V, c], xb, yb)\n"


@pytest.mark.parametrize(
    "changes",
    [
        [],
        [(LOG, ""), ("    W = W -", f"{LOG}    W = W -")],
        [("out = squash(h @ V + c)", "z = h @ V"), ("(out - yb) * out * (1 - out)", "slope(z + c, yb)")],
    ],
    ids=["plain", "logs_after_the_backward_pass", "output_never_named"],
)
def test_a_right_forward_pass_is_not_blamed_for_an_unusual_optimiser(run, changes):
    slope = "def slope(z, t):\n    return (1 / (1 + np.exp(-z)) - t) / (2 + 2 * np.cosh(z))\nrate, state"
    report = run(LOOP, ("rate * gradient", "rate * np.cbrt(gradient)"), ("rate, state", slope), *changes)["report"]
    assert words(report).startswith("bpviz cannot tell")
    assert report.line is None


def test_the_run_of_a_loop_that_follows_no_rule_has_the_rate_of_its_first_update(run):
    script = run(LOOP, ("return rate * gradient", "return rate * (gradient if t == 1 else np.cbrt(gradient))"))
    assert script["report"].verdict == "unknown"
    assert script["recorder"].run.config.method.rate == pytest.approx(0.05 * 12)


def test_saturated_outputs_raise_no_warning(run, recwarn):
    cross_entropy = [('"tanh"', '"tanh", loss="cross_entropy"'), (" * out * (1 - out)", "")]
    assert run(LOOP, ("rate, state =", "c = c + 50\nrate, state ="), *cross_entropy)["report"].ok
    assert not recwarn


def test_a_loops_line_is_found_and_its_file_holds_no_other_source_or_folder(run, tmp_path):
    script = run(LOOP, ("(1 - h * h)", "(1 - h * h * h)"))
    report = script["report"]
    assert (report.verdict, report.mistakes, report.line) == ("wrong", (), script["line"])
    assert "top the error Err of the output layer" in words(report)
    bpviz.save(script["recorder"].run, tmp_path / "run.npz")
    stored = zipfile.ZipFile(tmp_path / "run.npz").read("meta.npy").decode("latin-1")
    assert "low = top @ V.T" in stored
    assert not any(text in stored for text in ("squash", "xb.T", tmp_path.name))
    assert bpviz.load(tmp_path / "run.npz").recording.log.report["verdict"] == "wrong"


def test_a_mask_that_changes_nothing_does_not_put_the_blame_on_the_next_line(run):
    masked = ("low = top @ V.T * (1 - h * h)", "low = top @ V.T\n    low[h < 0] = 0\n    low = low.copy()")
    script = run(LOOP, masked, ('"tanh"', '"relu"'), ("np.tanh(xb @ W + b)", "np.maximum(xb @ W + b, 0)"))
    assert script["report"].mistakes == ("derivative_missing",)
    assert script["report"].line in (None, script["line"] + 1)


def test_a_notebooks_cell_has_its_line_and_under_a_debugger_only_the_line_is_missing():
    cell, name = START + LOOP.replace("(1 - h * h)", "h"), "<ipython-input-3-abc>"
    linecache.cache[name] = len(cell), None, cell.splitlines(True), name
    exec(compile(cell, name, "exec"), traced := {})
    assert "line 25 of its notebook cell: low = top @ V.T * h" in words(traced["report"])

    def debugger(*_):
        return None

    before = sys.gettrace()
    sys.settrace(debugger)
    try:
        exec(compile(cell, name, "exec"), debugged := {})
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(before)
    report = debugged["report"]
    assert (report.verdict, report.mistakes, report.line) == ("wrong", traced["report"].mistakes, None)


def test_of_two_mistakes_in_a_loop_one_is_named_and_the_other_is_described(run):
    first = ("    low = top", '    V = V - change("V", h.T @ top, t)\n    low = top')
    report = run(LOOP, ('    V = V - change("V", h.T @ top, t)\n', ""), first, (" * out * (1 - out)", ""))["report"]
    assert report.mistakes == ("updated_weights_used",)
    assert "missing the output activation's derivative" in words(report)


def test_right_updates_that_kill_every_relu_get_the_findings_and_held_out_scores():
    iris, random = bpviz.load_dataset("iris", scale=False), np.random.RandomState(0)
    start = bpviz.Network([random.rand(4, 6) / 9, random.randn(6, 3)], [np.zeros(6), np.zeros(3)], "relu", "softmax")
    config = bpviz.Config(loss="cross_entropy", epochs=40, method=bpviz.Adam(0.5, None))
    ours = bpviz.train(iris, config, start)
    recorder = bpviz.Recorder(
        iris.x, iris.y, "relu", "softmax", "cross_entropy", held_x=iris.held_x, held_y=iris.held_y
    )
    for net in map(ours.network_at, range(41)):
        recorder.log([*net.weights, *net.biases])
    report = recorder.diagnose()
    assert report.ok
    assert "dead" in [finding.name for finding in report.findings]
    assert "ReLU units are dead" in words(report)
    assert recorder.run.scores == pytest.approx(ours.scores)


@pytest.mark.slow
def test_a_tutorials_network_is_judged_saved_and_opened_and_a_larger_one_is_refused(tmp_path):
    random = np.random.RandomState(0)
    x, y = random.rand(6, 784), np.eye(10)[:6]
    w, v = random.randn(784, 600) / 28, random.randn(600, 10) / 25
    recorder = bpviz.Recorder(x, y, "tanh", "linear")
    for _ in range(6):
        recorder.log([w, v])
        h = np.tanh(x @ w)
        top = (h @ v - y) / 6
        w, v = w - 0.001 * x.T @ (top @ v.T), v - 0.001 * h.T @ top
    assert recorder.diagnose().mistakes == ("derivative_missing",)
    bpviz.save(recorder.run, tmp_path / "run.npz")
    assert bpviz.load(tmp_path / "run.npz").cost.tolist() == recorder.run.cost.tolist()
    assert len(bpviz.plot.cost(recorder.run).data[0].y) == 6
    with pytest.raises(bpviz.InputError, match="1,000,000"):
        bpviz.Recorder(x, y).log([np.zeros((784, 1300)), np.zeros((1300, 10))])


def test_a_loop_that_the_earlier_release_saved_opens_with_its_report():
    run = bpviz.load(Path(__file__).parents[1] / "saved/v2-loop.npz")
    assert (run.epochs, run.recording.log.report["verdict"]) == (5, "wrong")
    assert "derivative_missing" in str(run.recording.log.report["words"]["en"])
    assert "<html" in bpviz.to_html(run)
