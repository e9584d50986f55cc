import math
from random import Random

import pytest

import bpviz
from bpviz.equations.working import Working
from bpviz.exercises.marking import check_by_hand, slots, symbol
from bpviz.exercises.recomputed import Recomputed, Slot
from tests.driving import run_of
from tests.exercises.pencil import work_by_hand
from tests.lessons.lesson_runs import LESSONS, lesson_run

BOOK = {"I4": "−0.7", "O4": "0.332", "I5": "0.1", "O5": "0.525", "I6": "-0.105", "O6": "0,474", "Err6": "0.1311"}
BOOK |= {"Err4": "-0.0087", "Err5": "-0.0065", "w46": "-0.261", "w56": "-0.138", "θ6": "0.218", "w14": "0.192"}
BOOK |= {"w15": "-0.306", "w24": "0.4", "w25": "0.1", "w34": "-0.508", "w35": "0.194", "θ4": "-0.408", "θ5": "0.194"}


def check(typed, notation="han-kamber"):
    run = lesson_run("han-kamber")
    book, work = (Working(run, run.step_at(1, 0), 0, name) for name in ("han-kamber", notation))
    keys = {slot: symbol(book, slot).translate(dict.fromkeys(map(ord, "_{}′"))) for slot in slots(work, work.layers)}
    report, first = check_by_hand(work, {slot: typed.get(key, "") for slot, key in keys.items()})
    return report, keys.get(first)


def on_paper(mistake, decimals):
    """Example 9.1, with every result rounded before it is used."""
    v = {}

    def note(key, value):
        v[key] = round(value, decimals)
        return v[key]

    def unit(j, total, bias):
        net_input = note(f"I{j}", total + (0 if mistake == "bias_forgotten" else bias))
        return note(f"O{j}", 1 / (1 + math.exp(net_input if mistake == "exponent_sign" else -net_input)))

    o4, o5 = unit(4, 0.2 - 0.5, -0.4), unit(5, -0.3 + 0.2, 0.2)
    o6 = unit(6, -0.3 * o4 - 0.2 * o5, 0.1)
    miss = o6 - 1 if mistake == "sign_flipped" else 1 - o6
    e6 = note("Err6", miss * (1 if mistake == "output_derivative_missing" else o6 * (1 - o6)))
    rate = {"rate_missing": 1, "update_reversed": -0.9}.get(mistake, 0.9)
    note("θ6", 0.1 + (0 if mistake == "bias_gradient_missing" else rate * e6))
    for j, o, w, w1 in ((4, o4, -0.3, 0.2), (5, o5, -0.2, -0.3)):
        new = note(f"w{j}6", w + rate * e6 * o)
        s = 1 / (1 + math.exp(-o)) if mistake == "derivative_of_activation" else o
        slope = 1 if mistake == "derivative_missing" else s * (1 - s)
        note(f"w1{j}", w1 + rate * note(f"Err{j}", slope * e6 * (new if mistake == "updated_weights_used" else w)))
    return {key: f"{value:.{decimals}f}" for key, value in v.items()}


def test_a_change_in_place_of_the_new_weight_is_named():
    assert "That is only the change" in str(check({"w46": "0。039"})[0])


def test_the_books_values_pass_together_and_alone():
    assert len(BOOK) == len(LESSONS["han-kamber"]["printed"])
    assert "20 of 20" in str(check(BOOK)[0])
    assert all(check({key: text})[0].ok for key, text in BOOK.items())


@pytest.mark.parametrize("decimals", [2, 3, 4, 6, 12])
def test_rounding_as_one_goes_passes(decimals):
    assert check(on_paper("", decimals))[0].ok


@pytest.mark.parametrize("decimals", [4, 6])
@pytest.mark.parametrize(
    ("mistake", "where"),
    [
        ("bias_forgotten", "I4"),
        ("exponent_sign", "O4"),
        ("sign_flipped", "Err6"),
        ("output_derivative_missing", "Err6"),
        ("derivative_missing", "Err4"),
        ("derivative_of_activation", "Err4"),
        ("updated_weights_used", "Err4"),
        ("rate_missing", "w46"),
        ("update_reversed", "w46"),
        ("bias_gradient_missing", "θ6"),
    ],
)
def test_the_first_wrong_value_and_its_cause_are_found(mistake, where, decimals):
    report, first = check(on_paper(mistake, decimals))
    assert (report.ok, report.mistakes, first) == (False, (mistake,), where)
    assert "Likely cause" in str(report)


@pytest.mark.parametrize(("key", "text"), [("O5", "0.552"), ("O5", "0.5"), ("w14", "0.2"), ("I4", "nan")])
def test_a_stray_value_is_found_and_gets_no_name(key, text):
    report, first = check(BOOK | {key: text})
    assert (report.ok, report.mistakes, first) == (False, (), key)


def test_ngs_errors_have_the_other_sign():
    assert check(BOOK | {"Err6": "-0.1311", "Err4": "0.0087", "Err5": "0.0065"}, "ng")[0].ok
    assert check(BOOK, "ng")[0].mistakes == ("sign_flipped",)


@pytest.mark.parametrize(
    "changes",
    [{"update": "epoch", "l2": 0.5}, {"update": "epoch", "reduce": "sum", "biases": "frozen"}, {"biases": "absent"}],
)
def test_reworking_without_a_mistake_gives_the_runs_own_update(changes):
    run = lesson_run("xor", hidden="3,2", activation="tanh", epochs=2, **changes)
    step = run.step_at(2, 0)
    work = Working(run, step, len(step.rows) - 1)
    again, new = Recomputed(work, {}), [slot for slot in slots(work, work.layers) if slot.kind == "new"]
    own = [work.new_parameter((slot.layer, slot.source, slot.unit)).number for slot in new]
    assert [again[slot] for slot in new] == pytest.approx(own, abs=1e-12)


@pytest.mark.parametrize("decimals", [3, 4])
def test_givens_may_be_read_off_the_screen_rounded(decimals):
    run = lesson_run("xor", hidden="8", epochs=50)
    work = Working(run, run.step_at(50, 0), 0)
    weights, bias = work.net.weights[1][:, 0].round(decimals), work.net.biases[1][0].round(decimals)
    hidden = work.net.roll(work.net.unroll().round(decimals)).forward(work.batch_outputs[0]).outputs[1][0]
    total = hidden.round(decimals) @ weights + bias
    assert check_by_hand(work, {Slot("I", 2, 0): f"{total:.6f}"})[0].ok


def pencilled(dataset, batch, decimals, count):
    """Updates from all over a run, each with the sheet of a student who rounds."""
    data, random = bpviz.load_dataset(dataset), Random(decimals)
    run = bpviz.train(
        data, bpviz.Config(hidden=(7,) if dataset == "iris" else (4, 2), epochs=30, method=bpviz.Descent(0.9, batch))
    )
    for _ in range(count):
        step = run.step_at(random.randint(1, 30), random.randrange(run.updates_per_epoch))
        work, sheet = Working(run, step, len(step.rows) - 1), work_by_hand(step, run.data, 0.9, decimals, random)
        yield work, {slot: sheet[slot] for slot in slots(work, work.layers)}


@pytest.mark.parametrize("decimals", [3, 4])
@pytest.mark.parametrize(("dataset", "batch"), [("circle", 1), ("iris", 1), ("xor", 1), ("xor", 4)])
def test_a_student_who_rounds_every_product_is_right(dataset, batch, decimals):
    for work, sheet in pencilled(dataset, batch, decimals, 6):
        assert check_by_hand(work, sheet)[0].ok


@pytest.mark.parametrize("decimals", [3, 4])
def test_a_mistake_of_a_few_last_digits_is_still_found_among_rounded_values(decimals):
    for work, sheet in pencilled("circle", 1, decimals, 3):
        for slot in Random(0).sample(sorted(sheet, key=str), 4):
            slipped = f"{float(sheet[slot]) + 12 * 10**-decimals:.{decimals}f}"
            assert check_by_hand(work, sheet | {slot: slipped})[1] == slot


@pytest.mark.parametrize("others", [{}, BOOK], ids=["alone", "among the book's"])
@pytest.mark.parametrize("text", ["-0.3", "-0.30", "-0.300", "-0.3000"])
def test_a_weight_that_was_never_updated_is_not_right(text, others):
    report, first = check(others | {"w15": text})
    assert (report.ok, first) == (False, "w15")
    if text == "-0.3":
        assert "needs more digits" in str(report)
        assert "0.30" not in str(report)
    elif text != "-0.30":
        assert "has not been updated" in str(report)


def test_a_batch_too_long_to_follow_row_by_row_is_checked_too():
    run = bpviz.train(bpviz.load_dataset("circle"), bpviz.Config(epochs=1, method=bpviz.Descent(3, None)))
    work = Working(run, run.step_at(1), 0)
    for slot in (Slot("new", 1, 0), Slot("new", 1, 0, 1)):
        new = work.new_parameter((1, slot.source, 0)).number
        assert [check_by_hand(work, {slot: f"{new + off:.6f}"})[0].ok for off in (0, 0.02)] == [True, False]


def test_a_change_below_the_last_digit_passes_with_a_word_on_it():
    net, data = bpviz.Network([[[6.4]]], None), bpviz.Dataset([[1]], [[1]])
    run = bpviz.train(data, bpviz.Config(epochs=1), start=net)
    report, _ = check_by_hand(Working(run, run.step_at(1), 0), {Slot("new", 1, 0, 0): "6.400"})
    assert report.ok
    assert "less than your last digit" in str(report)


def on_xor(epoch, typed):
    run = run_of(dataset="xor", epochs=epoch)
    work = Working(run, run.step_at(epoch), 0)
    return check_by_hand(work, typed)[0]


def test_weights_may_be_read_off_the_graph_with_its_mix_of_decimals():
    assert on_xor(1, {Slot("I", 1, 2): "-0.3435"}).ok  # w15 = −0.0805 and θ5 = −0.263


def test_a_small_update_that_was_skipped_is_wrong_and_gets_no_false_cause():
    for typed in ({Slot("Err", 2, 0): "-0.0052", Slot("new", 2, 0, 3): "4.4638"}, {Slot("new", 2, 0, 0): "4.792"}):
        report = on_xor(590, typed)
        assert (report.ok, report.mistakes) == (False, ())
        assert "has not been updated" in str(report)


def mitchell(decimals, momentum=0.9):
    """Exercise 4.7 of Mitchell's Machine Learning, in his form Δw = η δ x + α Δw. Yields each update's new weights."""
    w = dict.fromkeys(["ca", "cb", "c0", "dc", "d0"], 0.1)
    last = dict.fromkeys(w, 0.0)
    for a, b, target in [(1, 0, 1), (0, 1, 0)] * 2:
        c = round(1 / (1 + math.exp(-(w["ca"] * a + w["cb"] * b + w["c0"]))), decimals)
        d = round(1 / (1 + math.exp(-(w["dc"] * c + w["d0"]))), decimals)
        out = round(d * (1 - d) * (target - d), decimals)
        hidden = round(c * (1 - c) * w["dc"] * out, decimals)
        shares = {"ca": hidden * a, "cb": hidden * b, "c0": hidden, "dc": out * c, "d0": out}
        last = {name: round(0.3 * shares[name], decimals) + round(momentum * last[name], decimals) for name in w}
        w = {name: w[name] + last[name] for name in w}
        places = [(1, 0, 0), (1, 0, 1), (1, 0), (2, 0, 0), (2, 0)]
        yield {Slot("new", *place): f"{value:.{decimals}f}" for place, value in zip(places, w.values(), strict=True)}


@pytest.mark.parametrize("notation", ["han-kamber", "ng", "modern"])
@pytest.mark.parametrize("decimals", [3, 4, 5])
def test_mitchells_exercise_with_momentum_is_right_and_without_it_is_named(decimals, notation):
    start = bpviz.Network([[[0.1], [0.1]], [[0.1]]], [[0.1], [0.1]])
    config = bpviz.Config(epochs=1, shuffle=False, method=bpviz.Descent(0.3, momentum=0.9))
    run = bpviz.train(bpviz.Dataset([[1, 0], [0, 1]], [1, 0]), config, start)
    for update, sheet in zip(range(2), mitchell(decimals), strict=False):
        work = Working(run, run.step_at(1, update), 0, notation)
        report, _ = check_by_hand(work, {slot: sheet.get(slot, "") for slot in slots(work, work.layers)})
        assert report.ok or (decimals == 3 and "needs more digits" in str(report))  # the hidden unit moves by 0.0004
    sheet = list(mitchell(decimals, momentum=0))[1]
    report, _ = check_by_hand(work, {slot: sheet.get(slot, "") for slot in slots(work, work.layers)})
    assert report.mistakes == ("momentum_missing",)


def test_a_hidden_error_with_the_wrong_sign_is_told_so():
    assert "the wrong sign" in str(check({"Err6": "0.1311", "Err4": "0.0087"})[0])
