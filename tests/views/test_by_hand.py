"""Practice and one's own update, as any host gets them."""

import pytest

import bpviz
from bpviz.equations.notation import NOTATIONS
from bpviz.service.service import REQUESTS, Service
from bpviz.views.check.by_hand import ByHand
from bpviz.views.common.state import ExperimentState
from tests.equations.reading import work_out


class Page:
    def __init__(self, notation="han-kamber", **link):
        self.state, self.display = ExperimentState(Service()), {"lang": "en", "notation": notation}
        self.state.open({"part": "hand", **link})
        service, by_hand = self.state.service, ByHand(self.state)
        with service.request(service.open(self.state.experiment), 1, self.display) as request:
            self.scene, self.arrays = by_hand.scene(request)
        self.problem = self.scene["problem"]

    def ask(self, question, **query):
        query = {name: str(value) for name, value in (self.display | self.problem["position"] | query).items()}
        with self.state.service.request(self.problem["token"], self.scene["limit"], query) as request:
            return REQUESTS[question](request).header

    def mark(self, values, tell=0):
        count = sum(len(group["boxes"]) for group in self.problem["groups"])
        return self.ask("marking", values="\n".join([*values, *[""] * (count - len(values))]), tell=tell)


@pytest.mark.parametrize(
    ("link", "work"),
    [
        ({}, "practice"),
        ({"lang": "zh"}, "practice"),
        ({"dataset": "xor", "sheet": "7"}, "practice"),
        ({"dataset": "xor"}, "own"),
        ({"epoch": "2"}, "own"),
    ],
)
def test_a_link_says_what_is_worked_and_so_does_the_link_that_it_becomes(link, work):
    state = Page(**link).state
    assert state.moment["work"] == Page(**state.link()).state.moment["work"] == work


def test_a_lessons_link_leads_to_practice_and_leaves_the_experiment_alone():
    state = Page(dataset="xor").state
    state.take_over(state, {"link": {"part": "hand"}})
    assert (state.practising, state.experiment.texts["dataset"]) == (True, "xor")


@pytest.mark.parametrize("notation", NOTATIONS)
@pytest.mark.parametrize("size", ["2-2-1", "8-2-1", "2-2-2-2"])
def test_a_sheets_hints_hold_and_their_values_and_its_key_are_marked_right(size, notation):
    page, sheet = Page(notation, sheet="Ada", size=size), bpviz.worksheet("ada", size, notation=notation)
    assert page.arrays["weights"].tolist() == [value for layer in sheet.run.start.weights for value in layer.flat]
    key = [cell.split(" = ")[1].strip() for cell in sheet.markdown(True).split("## ", 2)[2].split("|") if "=" in cell]
    hints = [page.ask("hint", box=box) for box in range(len(key))]
    for hint, value in zip(hints, key, strict=True):
        assert "[" not in hint["numbers"]
        assert work_out(hint["numbers"]) == pytest.approx(work_out(value), abs=6e-4)
    for values in (key, [hint["result"] for hint in hints], [f"{work_out(value):.3f}" for value in key]):
        assert "the whole update" in page.mark(values)["blocks"][0]["rows"][0][0]


def test_practice_keeps_the_right_value_to_itself():
    page = Page()
    right = f"{bpviz.worksheet('1').run.step_at(1).outputs[0][0, 0]:.6f}"[:5]
    assert right not in str(page.scene["problem"])
    assert page.mark(["", "0.999"])["first"] == 1
    assert right not in str(page.mark(["", "0.999"])["blocks"])
    assert right in str(page.mark(["", "0.999"], tell=1)["blocks"])


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ({"sheet": " "}, "empty"),
        ({"size": "9-9"}, "one page"),
        ({"method": "adam"}, "has no such update"),
        ({"method": "rbf"}, "has no such update"),
        ({"epochs": "0"}, "has no such update"),
    ],
)
def test_where_there_is_no_problem_the_page_says_why(link, cause):
    page = Page(**link)
    assert page.problem is None
    assert cause in page.scene["notes"][0]
