"""The order of turns, on a clock that the tests move."""

import threading
from types import SimpleNamespace

import pytest

from bpviz.app.turns import HANDICAP, LONGEST_TURN, SHORTEST_TURN, Turns
from tests.waiting import until


@pytest.fixture
def time():
    return SimpleNamespace(now=0.0)


@pytest.fixture
def turns(time):
    return Turns(lambda: time.now)


def serve(turns, time, arrivals):
    """Queue (seconds later, owner, long) behind a turn. Returns the owners as served, each with its allotted time."""
    served, threads = {}, []

    def work(owner, long):
        with turns.take(owner, long=long):
            served[owner] = turns.allot()

    with turns.take("first"):
        for later, *arguments in arrivals:
            time.now += later
            threads.append(threading.Thread(target=work, args=arguments))
            threads[-1].start()
            until(lambda: turns.waiting == len(threads))
    for thread in threads:
        thread.join()
    return served


def test_questions_go_ahead_of_training_and_each_keep_their_order(turns, time):
    arrivals = [(0, "train 1", True), (0, "train 2", True), (0.1, "ask 1", False), (0, "ask 2", False)]
    assert list(serve(turns, time, arrivals)) == ["ask 1", "ask 2", "train 1", "train 2"]


def test_training_does_not_starve(turns, time):
    assert list(serve(turns, time, [(0, "train", True), (2 * HANDICAP, "ask", False)])) == ["train", "ask"]


def test_a_question_that_used_up_its_turn_comes_back_as_training(turns, time):
    with turns.take("far epoch"):
        time.now += turns.allot()
    assert list(serve(turns, time, [(0, "far epoch", False), (0.1, "ask", False)])) == ["ask", "far epoch"]


def test_whoever_overran_waits_for_the_others(turns, time):
    with turns.take("huge"):
        time.now += 0.5
    assert list(serve(turns, time, [(0, "huge", True), (0.1, "small", True)])) == ["small", "huge"]


def test_turns_shrink_while_the_queue_is_long(turns, time):
    served = serve(turns, time, [(0, viewer, True) for viewer in range(30)])
    assert (served[0], served[29]) == (SHORTEST_TURN, LONGEST_TURN)
