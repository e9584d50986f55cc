"""What each lesson says is true of its run."""

import pytest

import bpviz
from bpviz.explain.lessons import LESSONS, mean_absolute_error
from bpviz.explain.tables import Tables, Value
from bpviz.explain.working import Working
from bpviz.text import catalogue
from tests.explain.lesson_runs import lesson_run


def first_update(name):
    run = lesson_run(name, epochs=1)
    tables = [table for section in Tables(Working(run, run.step_at(1), 0)).sections().values() for table in section]
    return {cell.key: cell.number for table in tables for row in table.rows for cell in row if isinstance(cell, Value)}


def differing(name):
    """The keys whose computed value does not round to the printed one."""
    computed = first_update(name)
    printed = {key: text.replace("−", "-") for key, text in LESSONS[name].printed.items()}
    return [key for key, text in printed.items() if round(computed[key], len(text.split(".")[1])) != float(text)]


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_has_its_words(name):
    parts = [
        "title",
        "text",
        "more",
        *(f"{one}.{part}" for one in LESSONS[name].variants for part in ("label", "text")),
    ]
    assert {f"lesson.{name}.{part}" for part in parts} <= catalogue().keys()


def test_only_err6_differs_from_the_book_and_rounding_explains_it():
    assert (len(LESSONS["han-kamber"].printed), differing("han-kamber")) == (20, ["Err6"])
    computed = first_update("han-kamber")
    assert (round(computed["O6"], 6), round(computed["Err6"], 6)) == (0.473889, 0.131169)
    assert round(0.474 * 0.526 * 0.526, 4) == 0.1311
    assert computed["w24"] == 0.4


def test_mazurs_values_agree_and_his_cost_falls_as_said():
    assert differing("mazur") == []
    run = lesson_run("mazur")
    assert (round(run.cost[0], 3), round(run.cost[-1], 7)) == (0.298, 0.0000351)
    assert round(bpviz.cost_and_gradient(run.network_at(0), run.data)[1][8], 4) == 0.0822


def test_trasks_printed_errors_are_those_of_the_run():
    run = lesson_run("trask")
    for epoch, printed in LESSONS["trask"].printed_errors.items():
        assert mean_absolute_error(run, int(epoch)) == pytest.approx(float(printed), rel=1e-9)


@pytest.mark.parametrize("change", [{"biases": "trained"}, {"rate": "2"}, {"l2": "0.01"}, {"update": "case"}])
def test_each_of_trasks_switches_changes_the_run(change):
    assert lesson_run("trask", epochs=20, **change).cost[-1] != lesson_run("trask", epochs=20).cost[-1]


@pytest.mark.parametrize("seed", range(5))
def test_xor_needs_a_hidden_layer_that_bends(seed):
    flat, linear = lesson_run("xor", "flat", seed=seed), lesson_run("xor", "linear", seed=seed)
    assert max(flat.accuracy.max(), linear.accuracy.max()) < 1
    assert flat.cost[-1] == pytest.approx(0.125, abs=0.002)
    assert lesson_run("xor", "hidden", seed=seed).accuracy[-1] == 1


def test_each_stop_rule_ends_its_run_as_described():
    limit, errors, settled, plateau = (lesson_run("stopping", one) for one in LESSONS["stopping"].variants)
    assert (limit.stop_reason, limit.cost[-1] < 0.95 * limit.cost[-20]) == ("max_epochs", True)
    assert (errors.stop_reason, errors.accuracy[-1], errors.cost[-1] > 0.05) == ("error_rate", 1, True)
    assert (settled.stop_reason, settled.accuracy[-1], settled.cost[-1] < 0.005) == ("weights_settled", 1, True)
    assert (plateau.stop_reason, plateau.cost[-1] > 0.12) == ("weights_settled", True)
    assert lesson_run("stopping", "plateau", stop_change="").accuracy[-1] == 1
