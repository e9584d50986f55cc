import pytest

from bpviz.app.workshop import GoneError, Workshop
from bpviz.runs.experiment import Experiment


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
    workshop = Workshop(budget=int(2.5 * experiments[0].begin().nbytes))
    tokens = [workshop.admit(experiment) for experiment in experiments[:2]]
    cost = train(workshop, tokens[1], 1).cost[1]
    train(workshop, tokens[0], 1)
    train(workshop, workshop.admit(experiments[2]), 1)
    assert train(workshop, tokens[0], 1).epochs == 1
    with pytest.raises(GoneError):
        train(workshop, tokens[1], 1)
    assert train(workshop, workshop.admit(experiments[1]), 1).cost[1] == cost
