import pytest

from bpviz.engine.mistakes import PLANTABLE
from bpviz.figures.options import Options
from bpviz.views.check.gradient import check_packet
from tests.lessons.lesson_runs import lesson_run


@pytest.mark.parametrize("mistake", ["none", *PLANTABLE])
def test_the_gradient_check_fails_exactly_when_a_mistake_is_planted(mistake):
    run = lesson_run("xor", hidden="3", update="epoch", loss="cross_entropy", l2=0.5, epochs=1, mistake=mistake)
    entries = check_packet(run, 0, Options()).header["entries"]
    assert any(entry["wrong"] for entry in entries) == (mistake != "none")
