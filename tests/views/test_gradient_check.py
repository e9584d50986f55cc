from functools import partial

import pytest

import bpviz
from bpviz.figures.options import Options
from bpviz.service.measurements import MeasurementCache
from bpviz.views.check import gradient as checking


@pytest.fixture
def run():
    return bpviz.train(bpviz.load_dataset("circle"), bpviz.Config(hidden=(2,), epochs=3, l2=1.0))


def test_a_check_that_takes_many_requests_is_the_whole_check(run):
    check = bpviz.check_gradient(run.network_at(2), run.data, l2=1.0)
    options = Options(measure=partial(MeasurementCache().measure, deadline=-1))
    *pieces, last = (checking.check_packet(run, 2, options) for _ in range(check.total))
    assert [piece.header["done"] for piece in pieces] == list(range(1, check.total))
    assert last.arrays["numeric"].tolist() == check.numeric.tolist()
    assert last.arrays["relative"].tolist() == [check.relative_difference]
    assert "entries" not in checking.check_packet(run, 1, options).header  # another epoch starts afresh


def test_too_many_rows_are_sampled_and_counted(run, monkeypatch):
    monkeypatch.setattr(checking, "PASS_WORK", 3060)
    header = checking.check_packet(run, 2, Options()).header
    assert (header["rows"], header["allRows"]) == (10, len(run.data.x))
    assert not any(entry["wrong"] for entry in header["entries"])
