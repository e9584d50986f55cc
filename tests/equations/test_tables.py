import csv
import io

import pytest

import bpviz
from bpviz.equations.conditions import conditions
from bpviz.equations.table_files import FORMATS, to_csv, to_latex, to_markdown
from bpviz.equations.tables import Tables
from bpviz.equations.working import Working
from bpviz.experiments.experiment import Experiment
from tests.lessons.lesson_runs import LESSONS


def textbook_tables(notation="han-kamber"):
    experiment = Experiment(LESSONS["han-kamber"]["link"] | {"epochs": "1"})
    run = bpviz.train(experiment.data(), experiment.config, experiment.start)
    return Tables(Working(run, run.step_at(1), 0, notation))


def test_csv_has_the_books_rows_as_plain_numbers():
    rows = list(csv.reader(io.StringIO(to_csv(textbook_tables(), 3, blank=False))))
    assert ["4", "-0.700", "0.332"] in rows
    assert ["w46", "-0.3"] in rows
    assert ["w46", "0.039", "-0.261"] in rows


@pytest.mark.parametrize("notation", ["han-kamber", "ng"])
@pytest.mark.parametrize("write", FORMATS.values())
def test_decimals_round_no_given(write, notation):
    net, data = bpviz.Network([[[0.125]]], [[-0.0625]]), bpviz.Dataset([[0.375]], [[0.995]])
    run = bpviz.train(data, bpviz.Config(epochs=1, method=bpviz.Descent(0.1234567)), start=net)
    sheet = write(Tables(Working(run, run.step_at(1), 0, notation)), 2, True)
    assert all(given in sheet for given in ("0.125", "-0.0625", "0.375", "0.995", "0.1234567"))


@pytest.mark.parametrize("notation", ["han-kamber", "ng"])
@pytest.mark.parametrize("write", FORMATS.values())
def test_an_exercise_keeps_the_givens_and_no_result(write, notation):
    filled, blank = (write(textbook_tables(notation), 4, blank) for blank in (False, True))
    for result in ("0.3318", "0.1312", "0.2608"):
        assert result in filled
        assert result not in blank
    assert "-0.5" in blank
    assert "Learning rate 0.9" in blank


def test_ngs_theta_has_a_row_for_each_unit_and_its_bias_first():
    assert "Θ<sup>(1)</sup>  2×4\n\n|  | 0 | 1 | 2 | 3 |" in (text := to_markdown(textbook_tables("ng"), 4, False))
    assert "| 1 | -0.4 | 0.2 | 0.4 | -0.5 |" in text


@pytest.mark.parametrize("notation", ["han-kamber", "ng"])
def test_latex_is_plain_ascii_with_balanced_maths(notation):
    text = to_latex(textbook_tables(notation), 4, False)
    assert text.isascii()
    assert text.count("{") == text.count("}")
    assert all(line.count("$") % 2 == 0 for line in text.splitlines())


@pytest.mark.parametrize("notation", ["han-kamber", "ng", "modern"])
@pytest.mark.parametrize("method", [bpviz.Adam(0.1, 1), bpviz.Descent(momentum=0.5)], ids=["adam", "momentum"])
def test_an_exercise_gives_the_methods_old_state_and_asks_for_the_new(method, notation):
    run = bpviz.train(bpviz.load_dataset("xor"), bpviz.Config(hidden=(3,), epochs=2, dropout=0.3, method=method))
    tables = Tables(Working(run, step := run.step_at(2, 1), 0, notation))
    given, new = (
        {cell.number: cell.key for table in tables.sections()[name] for row in table.rows for cell in row[1:]}
        for name in ("given", "new")
    )
    assert all(given[number] == "" for number in step.states[0][:2].ravel())
    assert all(new[number] for number in step.states[1][:2].ravel())
    assert ("update number 6" in conditions(tables.work)) == (method.name == "adam")
    assert to_latex(tables, 4, True).isascii()
