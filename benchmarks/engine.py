"""Training speed beside scikit-learn's MLPClassifier, and what a long run's history costs.

Run `python -m benchmarks.engine` from the repository's root. It exits with 1 if a target is missed.
It takes about five minutes, most of them spent training under tracemalloc.

Both sides train the same layers of sigmoid units on the same rows with cross-entropy, by plain descent: no momentum,
no penalty and no early stop, on one BLAS thread. Under epoch update neither shuffles. The last races are L-BFGS,
with the same penalty, and Adam, on both sides. bpviz records its history and
scores every epoch, as it always does.
"""

import sys
import tracemalloc
import warnings
from statistics import median
from time import perf_counter, process_time
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

import bpviz
from bpviz.equations.display import Display
from bpviz.runs.history import HISTORY_BYTES, History
from bpviz.validation import MAX_EPOCHS
from bpviz.views.step import Position, step_packet

REPEATS = 9
RATE, ADAM_RATE = 0.5, 0.01
MB = 1e6


class Race(NamedTuple):
    name: str
    data: bpviz.Dataset
    hidden: tuple[int, ...]
    batch_size: int
    epochs: int
    target: float  # the least ratio of bpviz's speed to scikit-learn's
    output: str = "sigmoid"
    lbfgs: bool = False
    adam: bool = False


def races():
    circle = bpviz.load_dataset("circle", samples=250, test_share=0)
    random = np.random.RandomState(0)
    wide = bpviz.Dataset(random.uniform(0, 1, (5000, 400)), np.eye(10)[np.arange(5000) % 10])
    plain = [
        Race("XOR 2-4-1, case update", bpviz.load_dataset("xor"), (4,), 1, 1000, 4),
        Race("2-4-2-1, 250 rows in batches of 10", circle, (4, 2), 10, 150, 4),
        Race("six layers of eight, the same rows", circle, (8,) * 6, 10, 80, 3),
        Race("400-25-10, 5,000 rows, epoch update", wide, (25,), 5000, 50, 1),
        Race("the same, with a softmax output", wide, (25,), 5000, 50, 0.9, "softmax"),
        Race("the digits by L-BFGS, λ = 1", bpviz.load_dataset("digits"), (25,), 5000, 50, 0.9, lbfgs=True),
    ]
    return plain + [race._replace(name=f"Adam: {race.name}", adam=True, target=3) for race in plain[:3]]


def train_bpviz(race):
    descent = bpviz.Adam(ADAM_RATE, race.batch_size) if race.adam else bpviz.Descent(RATE, race.batch_size)
    method = bpviz.LBFGS() if race.lbfgs else descent
    config = bpviz.Config(
        race.hidden, output=race.output, l2=float(race.lbfgs), loss="cross_entropy", epochs=race.epochs, method=method
    )
    return bpviz.train(race.data, config).epochs


def train_sklearn(race):
    x, y = race.data.x, race.data.y
    model = MLPClassifier(
        race.hidden,
        activation="logistic",
        solver="lbfgs" if race.lbfgs else "adam" if race.adam else "sgd",
        alpha=float(race.lbfgs),
        batch_size=race.batch_size,
        learning_rate_init=ADAM_RATE if race.adam else RATE,
        momentum=0,
        nesterovs_momentum=False,
        shuffle=race.batch_size < len(x),
        max_iter=race.epochs,
        n_iter_no_change=race.epochs,
        random_state=0,
    )
    # scikit-learn picks its output units by the targets' form: a softmax for class numbers, and otherwise sigmoids.
    target = y.argmax(axis=1) if race.output == "softmax" else y.squeeze().astype(int)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(x, target)
    assert model.out_activation_ == {"sigmoid": "logistic", "softmax": "softmax"}[race.output]
    return model.n_iter_


def epochs_per_second(train, race):
    """By processor time, which other programs disturb less than the clock."""
    began = process_time()
    epochs = train(race)
    return epochs / (process_time() - began)


def report_speed(race):
    """The two sides take turns, so that a busy moment slows both."""
    pairs = [(epochs_per_second(train_bpviz, race), epochs_per_second(train_sklearn, race)) for _ in range(REPEATS)]
    ours, theirs = map(median, zip(*pairs, strict=True))
    ratios = [one / other for one, other in pairs]
    print(
        f"{race.name:42}{ours:8,.0f}{theirs:14,.0f}{median(ratios):8.2f}x"
        f"  ({min(ratios):.2f} to {max(ratios):.2f}; target {race.target}x)"
    )
    return median(ratios) >= race.target


def report_memory(name, build):
    """`build` returns a history. Its peak counts too, since the table of scores is copied when it grows."""
    tracemalloc.start()
    history = build()
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    estimate = history.bytes_for(history.last.epoch)
    print(f"{name:38}{estimate / MB:8.1f}{held / MB:14.1f}{peak / MB:9.1f}  (limit {HISTORY_BYTES / MB:.0f})")
    return max(estimate, peak) <= HISTORY_BYTES


def xor_run(epochs):
    return bpviz.train(bpviz.load_dataset("xor"), bpviz.Config(epochs=epochs))


def longest_history():
    """A history's size does not depend on its numbers, so the longest one needs no training."""
    parameters = xor_run(0).network_at(0).unroll()
    history = History(parameters.size)
    for _ in range(MAX_EPOCHS + 1):
        history.append((0.0, 0.0, 0.0, 0.0), parameters, ())
    return history


def report_seek(epochs):
    """Random jumps, each to an epoch's last update, with all the equations and tables that the Step page gets."""
    run = xor_run(epochs)
    times = []
    for epoch in np.random.RandomState(0).randint(1, epochs + 1, 500):
        began = perf_counter()
        step_packet(run, Position(int(epoch), -1, 0), Display(), 4, False).to_bytes()
        times.append(1000 * (perf_counter() - began))
    print(f"\nReaching an update of {epochs:,} XOR epochs: median {median(times):.2f} ms, worst {max(times):.2f} ms")


def main():
    with threadpool_limits(1):
        print(f"{'Epochs a second':42}{'bpviz':>8}{'scikit-learn':>14}{'ratio':>9}")
        met = [report_speed(race) for race in races()]
        report_seek(100_000)
        print(f"\n{'History, in MB':38}{'estimate':>8}{'tracemalloc':>14}{'peak':>9}")
        met.append(report_memory("300,000 XOR epochs, trained", lambda: xor_run(300_000).recording.history))
        met.append(report_memory("1,000,000 XOR epochs, appended", longest_history))
    print("\nEvery target is met." if all(met) else "\nA target is missed.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
