import re
from dataclasses import replace
from itertools import cycle, product

import numpy as np
import pytest

import bpviz
from bpviz.equations.display import Display
from bpviz.equations.notation import NOTATIONS
from bpviz.equations.source import tagged_lines
from bpviz.experiments.experiment import Experiment
from bpviz.views.common.drawing import Drawing, unit_drawing
from bpviz.views.step import Position, chain_packet, step_packet
from tests.driving import number
from tests.equations.reading import assert_holds, work_out
from tests.harness import ROOT
from tests.lessons.lesson_runs import LESSONS

ENGINE = ROOT / "bpviz/engine"
ENDS = [
    ("sigmoid", "squared"),
    ("sigmoid", "cross_entropy"),
    ("linear", "squared"),
    ("softmax", "squared"),
    ("softmax", "cross_entropy"),
]


def generated_run(seed):
    random = np.random.RandomState(seed)
    output, loss = ENDS[seed % 5]
    inputs, outputs = random.randint(1, 8), random.randint(2, 8)
    data = bpviz.Dataset(random.normal(size=(7, inputs)), np.eye(outputs)[random.randint(outputs, size=7)])
    config = bpviz.Config(
        hidden=tuple(random.choice([1, 2, 3, 7, 12], random.randint(3))),
        activation=("sigmoid", "tanh", "relu", "linear")[seed // 5 % 4],
        output=output,
        loss=loss,
        l2=random.choice([0, 0.7]),
        epochs=2,
        seed=seed,
        biases=random.rand() < 0.8,
        train_biases=random.rand() < 0.8,
        epsilon=(None, None, 2.0)[random.randint(3)] if output != "linear" else None,
        method=bpviz.Descent(0.02, (1, 3, None)[random.randint(3)], random.choice(["mean", "sum"])),
    )
    if seed >= 60:
        size, reduce = config.method.batch_size, config.method.reduce
        methods = [bpviz.Descent(0.02, size, reduce, 0.9), bpviz.Adam(0.02, size, reduce), config.method]
        methods.append(bpviz.RadialBasis((4, 3), rate=0.02, batch_size=size, momentum=0.5))
        layered = seed % 4 < 3
        config = replace(
            config,
            activation=tuple(random.choice(["leaky_relu", "tanh", "sigmoid", "linear"], len(config.hidden)).tolist()),
            loss=loss if layered else "squared",
            l1=random.choice([0, 0.4]),
            dropout=random.choice([0, 0.25, 0.3]) * bool(config.hidden) * layered,
            method=methods[seed % 4],
        )
    return bpviz.train(data, config)


def step_of(run, position, notation="han-kamber"):
    return step_packet(run, position, Display("en", notation), 4, False).header["step"]


def textbook():
    return Experiment(LESSONS["han-kamber"]["link"])


# The first 60 seeds have each output, loss and activation once in each notation. The others add the later methods.
@pytest.mark.parametrize(("seed", "notation"), [*zip(range(60), cycle(NOTATIONS)), *product(range(60, 92), NOTATIONS)])
def test_every_displayed_equation_gives_its_displayed_result(seed, notation):
    run = generated_run(seed)
    edges = len(Drawing(run.network_at(0).layers).edge_places())
    equations = []
    for position in (Position(1, 0, 0), Position(2, 0, -1), Position(2, -1, -1)):
        equations += [
            one for calculation in step_of(run, position, notation)["calculations"] for one in calculation["equations"]
        ]
        for edge in {0, edges // 2, edges - 1}:
            chain = chain_packet(run, position, Display("en", notation), edge).header
            equations += chain["equations"] + chain["further"]
    assert len(equations) > 30
    for equation in equations:
        assert_holds(equation)


@pytest.mark.parametrize("seed", range(20))
def test_the_chain_rule_gives_the_derivative_that_finite_differences_give(seed):
    run = generated_run(seed)
    step = run.step_at(1, 0)
    row = bpviz.Dataset(*run.data.row(int(step.rows[0])))

    def cost(nudge):
        weights = [matrix.copy() for matrix in step.before.weights]
        weights[0][0, 0] += nudge
        net = bpviz.Network(weights, step.before.biases, step.before.activation, step.before.output)
        return bpviz.cost_and_gradient(net, row, run.config.loss)[0]

    for notation in NOTATIONS:
        chain = chain_packet(run, Position(1, 0, 0), Display("en", notation), 0).header["equations"]
        shown = next(one["result"] for one in chain if re.match("∂[EL]/∂[wΘW]", one["left"]))
        assert work_out(shown) == pytest.approx((cost(1e-6) - cost(-1e-6)) / 2e-6, rel=1e-3, abs=1e-8)


def test_a_saturated_unit_gets_the_digits_that_its_error_needs():
    net = bpviz.Network([[[14.0]]], None)
    run = bpviz.train(bpviz.Dataset([[1]], [[0]]), bpviz.Config(epochs=1), start=net)
    (equation,) = step_of(run, Position(1, 0, 0))["calculations"][2]["equations"]
    assert "(1 − 0.99999916" in equation["numbers"]
    assert_holds(equation)


@pytest.mark.parametrize("notation", ["han-kamber", "ng"])
@pytest.mark.parametrize("dataset", ["xor", "circle", "iris"])
def test_late_in_a_run_the_digits_still_hold_and_every_change_can_be_seen(dataset, notation):
    experiment = Experiment({"dataset": dataset, "update": "case", "epochs": "60"})
    run, updates = bpviz.train(experiment.data(), experiment.config), 0
    for update in range(4):
        step = step_of(run, Position(60, update, -1), notation)
        for equation in (one for calculation in step["calculations"] for one in calculation["equations"]):
            assert_holds(equation)
            old, _, change = equation["numbers"].partition(" ")
            if "′" in equation["left"] and abs(work_out(change)) > 1e-10:
                assert work_out(old) != work_out(equation["result"]), equation
                updates += 1
        errors = [cell for table in step["tables"][2]["tables"] for row in table["rows"] for cell in row[1:]]
        assert all(work_out(cell["text"]) for cell in errors)
    assert updates > 20


def test_a_half_gets_one_more_digit_and_terms_that_cancel_give_zero():
    def net_input(weights):
        data = bpviz.Dataset([[1] * len(weights)], [[0]])
        run = bpviz.train(data, bpviz.Config(epochs=1), start=bpviz.Network([[[w] for w in weights]], None))
        return step_of(run, Position(1, 0, 0))["calculations"][1]["equations"][0]["result"]

    assert (net_input([1.2, 0.0345]), net_input([0.1, 0.2, -0.3])) == ("1.2345", "0")


@pytest.mark.parametrize("biases", ["trained", "frozen", "absent"])
def test_ngs_gradient_has_the_same_shape_in_the_working_and_in_the_table(biases):
    experiment = Experiment({"dataset": "xor", "hidden": "3", "update": "epoch", "epochs": "1", "biases": biases})
    step = step_of(bpviz.train(experiment.data(), experiment.config), Position(1, 0, -1), "ng")
    captions = dict(table["caption"].split() for table in step["tables"][3]["tables"])
    forms = [
        calculation["matrix"] for calculation in step["calculations"] if calculation["phase"] in ("sums", "update")
    ]
    assert len(forms) == 8
    for form in forms:
        assert re.search(r"\d+×\d+", form)[0] == captions[form.split()[0]]


def test_ngs_delta_is_minus_err_only_under_the_same_loss():
    def output_error(notation, **changes):
        experiment = Experiment(textbook().texts | changes)
        run = bpviz.train(experiment.data(), experiment.config, experiment.start)
        return step_of(run, Position(1, 0, 0), notation)["calculations"][4]["equations"][0]["result"]

    assert (output_error("han-kamber"), output_error("ng")) == ("0.1312", "−0.1312")
    assert output_error("ng", loss="cross_entropy") == "−0.5261"


def test_only_the_last_row_of_a_batch_moves_the_weights():
    run = bpviz.train(bpviz.load_dataset("xor"), bpviz.Config(epochs=1, method=bpviz.Descent(batch_size=None)))
    phases = [
        {calculation["phase"] for calculation in step_of(run, Position(1, 0, member))["calculations"]}
        for member in range(4)
    ]
    assert ["update" in found for found in phases] == [False, False, False, True]
    assert all("sums" in found for found in phases)


def test_each_code_tag_exists_once_and_its_place_holds_its_line():
    sources = {file.relative_to(ENGINE).as_posix(): file.read_text("utf-8") for file in ENGINE.rglob("*.py")}
    tags = re.findall(r"  # eq: ([\w-]+)$", "\n".join(sources.values()), re.MULTILINE)
    assert sorted(tags) == sorted(tagged_lines())
    for line in tagged_lines().values():
        name, number = line["place"].split(":")
        assert line["code"] in sources[name].splitlines()[int(number) - 1]


@pytest.mark.parametrize("batch_size", [1, 4])
def test_an_update_shows_the_code_of_its_gradients_penalties_and_change(batch_size):
    config = bpviz.Config(l2=0.1, l1=0.1, epochs=1, method=bpviz.Descent(batch_size=batch_size))
    update = step_of(bpviz.train(bpviz.load_dataset("xor"), config), Position(1, 0, -1))["calculations"][-1]
    tags = ["weight-sum", "bias-sum", "gradient", "l2", "l1", "change", "update"]
    assert update["code"] == [tagged_lines()[tag] for tag in tags]


@pytest.mark.parametrize("notation", ["han-kamber", "ng"])
@pytest.mark.parametrize("dataset", ["xor", "iris"])
@pytest.mark.parametrize(
    "settings",
    [
        {"method": "perceptron"},
        {"method": "perceptron", "dataset": "xor", "init": "typed", "w": "1,1;1,1|1;-1", "theta": "-0.5,-0.5|-0.5"},
        {"method": "rbf", "l2": "0.5"},
        {"method": "rbf", "biases": "absent", "update": "case"},
        {"method": "lbfgs", "l2": "0.5"},
        {"method": "cg", "biases": "frozen"},
        {"method": "annealing"},
    ],
)
def test_the_other_methods_equations_hold_too(settings, dataset, notation):
    experiment = Experiment({"dataset": dataset, "epochs": "2"} | settings)
    run = bpviz.train(experiment.data(), experiment.config, experiment.start)
    position, display = Position(2, 0, -1), Display("en", notation)
    step = step_of(run, position, notation)
    edges = len(Drawing(run.network_at(0).layers).edge_places())
    worked = [*step["calculations"], *(chain_packet(run, position, display, edge).header for edge in (0, edges - 1))]
    for equation in (one for part in worked for one in part["equations"]):
        assert_holds(equation)
    assert step["phases"][-1] == ("update" if settings["method"] in ("perceptron", "rbf") else "gradient")
    assert "nan" not in str(step["tables"])


def test_an_optimisers_step_shows_the_gradient_that_it_was_given():
    run = bpviz.train(bpviz.load_dataset("xor"), bpviz.Config((2,), l2=0.3, epochs=3, method=bpviz.LBFGS()))
    arrays = step_packet(run, Position(3, 0, -1), Display(), 4, False).arrays
    gradient = run.network_at(2).roll(bpviz.cost_and_gradient(run.network_at(2), run.data, l2=0.3)[1])
    np.testing.assert_allclose(arrays["gradient.weights"], np.concatenate(gradient.weights, axis=None))


@pytest.mark.parametrize("notation", ["han-kamber", "ng"])
def test_a_digits_drawn_pixels_have_ink_and_keep_their_own_numbers(notation):
    digits = bpviz.load_dataset("digits")
    run = bpviz.train(digits, bpviz.Config(hidden=(3,), epochs=1))
    drawing, step, display = unit_drawing(run), run.step_at(1, 7), Display("en", notation)
    pixels = [unit["number"] - 1 for unit in drawing.describe(step.before, digits, display)["units"][:10]]
    assert (digits.x[:, pixels].max(axis=1) > 0.3).mean() > 0.99
    packet = step_packet(run, Position(1, 7, 0), display, 4, False)
    assert np.array_equal(packet.arrays["outputs"][:10], digits.x[step.rows[0], pixels])
    assert np.array_equal(packet.arrays["after.weights"][:30], step.after.weights[0][pixels].ravel())
    symbol = display.names(step.before).parameter(1, pixels[4], 1)
    assert symbol in chain_packet(run, Position(1, 7, 0), display, 13).header["title"]
    given = packet.header["step"]["tables"][0]["tables"][0]
    cells = given["rows"][0][2:] if notation == "ng" else [row[1] for row in given["rows"][:10]]
    assert [number(cell["text"]) for cell in cells] == pytest.approx(digits.x[step.rows[0], pixels], abs=1e-4)
