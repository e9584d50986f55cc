"""The first chapter: its screens are short, and every number on them is the engine's."""

import math
import re

import pytest

from bpviz.experiments.experiment import Experiment
from bpviz.lessons.dragged_value import Dragging
from bpviz.lessons.library import built_in
from tests.lessons.lesson_runs import LESSONS, lesson_run

COURSE = built_in().chapters["start"]
DRAGGED = [name for name in COURSE if LESSONS[name]["page"] == "weight"]


def text_of(node):
    """Without what is said after an answer."""
    if isinstance(node, str):
        return node
    inner = "".join(map(text_of, node[2][:1] if node[0] == "choice" else node[2]))
    return f" {inner} " if node[0] in ("p", "li", "choice") else inner


def question_of(name, lang=""):
    (question,) = [node for node in LESSONS[name]["words"][lang]["body"] if node[0] == "question"]
    return question[2]


def numbers(name, value=None):
    dragging = Dragging(Experiment(LESSONS[name]["link"]).recording(), LESSONS[name]["drag"])
    return dragging.numbers(dragging.weight.value if value is None else value)


def right_answer(name):
    (right,) = [text_of(choice) for choice in question_of(name) if choice[1]["right"]]
    return float(right)


@pytest.mark.parametrize("name", COURSE)
def test_a_screen_has_at_most_80_words_and_each_answer_its_own_reply(name):
    text = "".join(map(text_of, LESSONS[name]["words"][""]["body"]))
    assert len([word for word in text.split() if re.search(r"\w", word)]) <= 80
    english, chinese = question_of(name), question_of(name, "zh")
    assert [choice[1] for choice in english] == [choice[1] for choice in chinese]
    for choices in (english, chinese):
        assert len({text_of(choice[2][1]) for choice in choices}) == 3


@pytest.mark.parametrize("lang", ["", "zh"])
@pytest.mark.parametrize("name", DRAGGED)
def test_each_line_of_working_is_true_wherever_the_hand_is(name, lang):
    for value in (0.1, 0.7, 1.3):
        known = numbers(name, value)
        for _, written in LESSONS[name]["words"][lang]["working"]:
            line = written.replace("e^{−I}", f"{math.exp(-known.get('I3', 0))}").replace("½", "0.5").replace("²", "**2")
            line = re.sub(r"(?<![_^])\{(\w+)\}", lambda blank, known=known: f"({known[blank[1]]:.12f})", line)
            *_, worked, result = line.replace("×", "*").replace("−", "-").split(" = ")
            assert eval(worked) == pytest.approx(eval(result), abs=1e-7), line


def test_the_right_answers_are_the_engines():
    assert numbers("one-weight", right_answer("one-weight"))["miss"] == 0
    assert (numbers("cost", 3)["O2"], numbers("cost", 3)["cost"]) == (6, right_answer("cost"))
    assert numbers("slope")["slope"] == -4
    assert lesson_run("steps", rate=0.25, epochs=1).cost[-1] == 0
    assert (costs := list(lesson_run("steps", rate=0.6, epochs=4).cost)) == sorted(costs)
    for name, number in {"chain": "effect", "paths": "effect", "blame": "Err2", "sigmoid": "I3"}.items():
        assert numbers(name)[number] == pytest.approx(right_answer(name))
    assert (numbers("blame")["Err3"], numbers("blame")["Err4"]) == (4, -2)
    assert lesson_run("steepness", w="1|0", epochs=1).step_at(1).errors[-1].item() == right_answer("steepness")
    step = lesson_run("whole-update", epochs=1).step_at(1)
    assert [net.predict([[1, 0, 1]]).item() for net in (step.before, step.after)] == pytest.approx(
        [0.474, 0.515], abs=5e-4
    )
    assert (step.after.weights[0][1] == step.before.weights[0][1]).all()


@pytest.mark.parametrize("lang", ["", "zh"])
@pytest.mark.parametrize(
    ("symbol", "screen"),
    [("Err", "blame"), ("θ", "sigmoid"), (r"\b[IO]\b", "sigmoid"), ("[ℓ′]", "gain"), (r"Δ|\bT\b|exp", "whole-update")],
)
def test_no_symbol_comes_before_its_screen(symbol, screen, lang):
    def shown(name):
        words = LESSONS[name]["words"][lang]
        return re.sub(r"\{\w+\}", "", " ".join(line for _, line in words["working"])) + str(words["body"])

    assert next(name for name in COURSE if re.search(symbol, shown(name))) == screen
