"""Any moment of a run comes back bit for bit."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import bpviz
from bpviz import Config, Descent
from bpviz.engine import backprop
from bpviz.runs.history import CHECKPOINT_BYTES, HISTORY_BYTES, SCORES, History
from bpviz.validation import MAX_EPOCHS, MAX_PARAMETERS
from tests.training import begin

EPOCHS = 45
MOONS = bpviz.load_dataset("moons", samples=80)  # 64 training rows, so the shuffle enters a new block at epoch 32
every_config = pytest.mark.parametrize(
    "config",
    [
        Config(hidden=(3, 2), l2=0.1),
        Config(hidden=(5,), activation="relu", loss="cross_entropy", train_biases=False, method=Descent(0.3, 7)),
        Config(hidden=(3,), activation="tanh", biases=False, method=Descent(0.01, None, "sum")),
        Config(hidden=(), shuffle=False, stop_change=1e-12, method=Descent(0.5, 10)),
    ],
    ids=["case", "batch", "epoch", "unshuffled"],
)


def bits(net):
    return net.unroll().tobytes()


def train_and_watch(training, epochs, monkeypatch):
    """The network after each update, as live training made it."""
    live, update = [bits(training.recording.start)], backprop.update

    def watched(net, change):
        update(net, change)
        live.append(bits(net))

    with monkeypatch.context() as patch:
        patch.setattr(backprop, "update", watched)
        training.advance(epochs)
    return bpviz.Run(training.recording, epochs), live


@every_config
@pytest.mark.parametrize("budget", [0, 3000, 5000])
def test_replay_equals_live_training_after_checkpoints_were_thinned(config, budget, monkeypatch):
    training = begin(MOONS, config, budget)
    run, live = train_and_watch(training, EPOCHS, monkeypatch)
    assert training.recording.history.stride > 1
    random, each = np.random.RandomState(0), run.updates_per_epoch
    for epoch in (EPOCHS, 1, 32, 33, *random.randint(1, EPOCHS, 6)):
        update = random.randint(each)
        step, done = run.step_at(epoch, update), (epoch - 1) * each + update
        assert [bits(step.before), bits(step.after)] == live[done : done + 2]
        assert list(map(bits, training.recording.replay(epoch)[:2])) == [live[(epoch - 1) * each], live[epoch * each]]
    assert [bits(run.network_at(epoch)) for epoch in range(EPOCHS + 1)] == live[::each]


def test_replay_is_exact_for_layers_so_large_that_numpy_reuses_its_temporaries(monkeypatch):
    config = Config(hidden=(200, 201), l2=0.1, method=Descent(0.1, 30))
    run, live = train_and_watch(begin(MOONS, config, 0), 4, monkeypatch)
    assert [bits(run.network_at(epoch)) for epoch in range(5)] == live[:: run.updates_per_epoch]


@every_config
def test_pausing_within_epochs_and_replaying_meanwhile_change_nothing(config):
    whole, paused = begin(MOONS, config), begin(MOONS, config)
    whole.advance(4)
    run, calls = bpviz.Run(paused.recording, 4), 0
    while run.stop_reason is None:
        paused.advance(4, deadline=-np.inf)  # always past, so each call makes one update
        run, calls = bpviz.Run(paused.recording, 4), calls + 1
        if run.epochs:
            assert bits(run.step_at(run.epochs).before) == bits(whole.recording.replay(run.epochs)[0])
    assert calls >= 4 * run.updates_per_epoch
    assert_array_equal(run.scores, whole.recording.history.scores(4))
    assert bits(run.network_at(4)) == bits(whole.recording.replay(4)[1])


def test_training_more_continues_the_same_run():
    training = begin(MOONS, Config())
    training.advance(3)
    training.advance(6)
    assert_array_equal(training.recording.history.scores(6), bpviz.train(MOONS, Config(epochs=6)).scores)


def test_a_caller_cannot_alter_the_history():
    run = bpviz.train(MOONS, Config(epochs=2))
    step = run.step_at(2, 1)
    for array in (run.cost, run.network_at(1).weights[0], step.before.biases[0], step.after.weights[0]):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


@pytest.mark.parametrize(
    ("epochs", "moment", "cause"),
    [
        (3, (0, 0), "epoch.* 1 to 3"),
        (3, (4, 0), "epoch.* 1 to 3"),
        (3, (1.5, 0), "epoch.*whole"),
        (3, (1, 64), "update.* 0 to 63"),
        (3, (1, -1), "update.* 0 to 63"),
        (0, (1, 0), "no updates"),
    ],
)
def test_a_moment_outside_the_run_is_refused(epochs, moment, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        bpviz.train(MOONS, Config(epochs=epochs)).step_at(*moment)


@pytest.mark.parametrize("parameters", [3, 500])
def test_checkpoints_stay_within_their_budget_and_nbytes_covers_the_real_memory(parameters):
    tracemalloc.start()
    history = History(parameters, budget=200_000)
    for epoch in range(3000):
        history.append((epoch, 0, 0, 0), np.full(parameters, float(epoch)), ())
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held - 5000 <= history.bytes_for(2999) <= 200_000 + 10_001 * 8 * len(SCORES)
    assert history.scores(2999)[:, 0].tolist() == list(range(3000))
    kept, before, after, _ = history.checkpoint(2000)
    assert (before[0], after[0]) == (kept - 1, kept)
    assert 0 <= 2000 - kept < history.stride


def test_the_budget_has_room_for_the_longest_run_and_for_the_largest_network():
    assert CHECKPOINT_BYTES + 1.1 * 8 * len(SCORES) * MAX_EPOCHS <= HISTORY_BYTES
    history, parameters = History(MAX_PARAMETERS), np.zeros(MAX_PARAMETERS)
    for _ in range(20):
        history.append((0, 0, 0, 0), parameters, ())
        assert history.bytes_for(20) <= CHECKPOINT_BYTES
