import gc
import threading
import weakref

import numpy as np
import pytest

import bpviz
from bpviz.app.footprint import holdings, total_bytes
from bpviz.app.workshop import AbandonedError, GoneError, Workshop
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.uploaded_run import UploadedRun
from bpviz.experiments.uploads import Upload
from bpviz.exports import csv_files, page
from bpviz.runs.run import Run
from tests.waiting import until


def train(workshop, token, epochs):
    return workshop.submit(token, epochs, lambda run: run.training.advance(epochs) or run).result()


def test_a_longer_run_continues_the_shorter_one_and_leaves_it_as_it_was():
    workshop = Workshop()
    token = workshop.admit(Experiment({"dataset": "xor", "epochs": "10"}))
    short = train(workshop, token, 10)
    assert workshop.admit(Experiment({"dataset": "xor", "epochs": "30"})) == token
    long = train(workshop, token, 30)
    assert (short.epochs, short.stop_reason, long.epochs) == (10, "max_epochs", 30)
    assert list(long.cost[:11]) == list(short.cost)


def test_the_least_recently_used_training_makes_room_and_can_begin_again():
    experiments = [Experiment({"dataset": "xor", "seed": str(seed)}) for seed in range(3)]
    workshop = Workshop(budget=int(2.5 * total_bytes([experiments[0].begin()], [])))
    tokens = [workshop.admit(experiment) for experiment in experiments[:2]]
    cost = train(workshop, tokens[1], 1).cost[1]
    train(workshop, tokens[0], 1)
    train(workshop, workshop.admit(experiments[2]), 1)
    assert train(workshop, tokens[0], 1).epochs == 1
    with pytest.raises(GoneError):
        train(workshop, tokens[1], 1)
    assert train(workshop, workshop.admit(experiments[1]), 1).cost[1] == cost


def opened(rows):
    data = bpviz.Dataset(np.ones((rows, 50)), np.ones((rows, 1)))
    return Experiment((own := UploadedRun(bpviz.train(data, bpviz.Config(hidden=(), epochs=1)))).settings), own


def test_shared_data_counts_once():
    workshop = Workshop()
    workshop.admit(Experiment({"dataset": "digits", "method": "descent"}))
    first = workshop.nbytes
    workshop.admit(Experiment({"dataset": "digits", "method": "descent", "seed": "1"}))
    assert first > 16_000_000 > 4 * (workshop.nbytes - first) > 0


def test_the_cells_of_a_table_count():
    own = Upload()
    own.cells = [[f"{row} {column}" for row in range(5000)] for column in range(4)]
    assert holdings(own).loose_bytes == pytest.approx(20_000 * 63, rel=0.2)


def test_own_data_pushes_trainings_out_and_is_refused_when_there_is_no_room_until_its_viewer_leaves():
    workshop = Workshop(budget=2_000_000)
    tokens = [workshop.admit(Experiment({"dataset": "xor", "seed": str(seed)})) for seed in range(40)]
    assert train(workshop, tokens[0], 1).epochs == 1
    first, second = opened(2500), opened(2500)
    workshop.admit(first[0])
    with pytest.raises(GoneError):
        train(workshop, tokens[1], 1)
    with pytest.raises(bpviz.InputError, match="at most 1 MB"):
        workshop.admit(second[0])
    del first
    assert train(workshop, workshop.admit(second[0]), 1).epochs == 1
    assert workshop.nbytes <= 2_000_000


@pytest.mark.parametrize("method", ["descent", "lbfgs", "annealing"])
def test_a_training_that_is_dropped_within_an_epoch_is_freed_without_a_collection(method):
    def begin_an_epoch(run):
        run.training.advance(5, deadline=0)
        return weakref.ref(run.training)

    workshop, before = Workshop(budget=1), set(threading.enumerate())
    gc.disable()
    try:
        training = workshop.ask(Experiment({"method": method}), begin_an_epoch)
        threads = set(threading.enumerate()) - before
        assert training()
        assert len(threads) == (method == "lbfgs")
        workshop.admit(Experiment({"dataset": "xor"}))
        assert training() is None
        until(lambda: not any(thread.is_alive() for thread in threads))
    finally:
        gc.enable()


def test_a_job_whose_viewer_left_while_it_waited_is_not_done():
    workshop, left, done = Workshop(), threading.Event(), []
    token = workshop.admit(Experiment({}))
    with workshop.turns.take("someone"):
        job = workshop.submit(token, 1, done.append, left=left)
        left.set()
    assert isinstance(job.exception(), AbandonedError)
    assert done == []


@pytest.mark.parametrize("work", [lambda run: run.network_at(3), csv_files.curves_csv, page.to_html, Run.step_at])
def test_long_work_lets_a_question_pass_and_ends_when_its_viewer_leaves(work):
    def endless(run):
        started.set()
        while True:
            work(run, 2) if work is Run.step_at else work(run)

    workshop, left, started = Workshop(), threading.Event(), threading.Event()
    token = workshop.admit(Experiment({"dataset": "xor"}))
    train(workshop, token, 5)
    job = workshop.submit(token, 5, endless, left=left)
    started.wait()
    try:
        assert workshop.submit(token, 5, lambda run: run.epochs).result(timeout=60) == 5
    finally:
        left.set()
    assert isinstance(job.exception(timeout=60), AbandonedError)
