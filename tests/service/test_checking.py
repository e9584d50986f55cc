import numpy as np
import pytest

import bpviz
from bpviz.explain.display import Display
from bpviz.service import checking


@pytest.fixture
def run():
    return bpviz.train(bpviz.load_dataset("circle"), bpviz.Config(hidden=(2,), epochs=3, l2=1.0))


def test_pieces_add_up_to_the_whole_check(run):
    check = bpviz.check_gradient(run.network_at(2), run.data, l2=1.0)
    pieces = [checking.check_packet(run, 2, start, Display(), deadline=-1).arrays for start in range(check.total)]
    assert np.concatenate([piece["numeric"] for piece in pieces]).tolist() == check.numeric.tolist()


def test_too_many_rows_are_sampled_and_counted(run, monkeypatch):
    monkeypatch.setattr(checking, "PASS_WORK", 3060)
    header = checking.check_packet(run, 2, 0, Display(), deadline=np.inf).header
    assert (header["rows"], header["allRows"]) == (10, len(run.data.x))
    assert not any(entry["wrong"] for entry in header["entries"])
