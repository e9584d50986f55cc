"""Measurements of a run's health, which the findings are drawn from."""

import numpy as np

from bpviz.caching import cached_property
from bpviz.engine import backprop
from bpviz.engine.arrays import Array
from bpviz.engine.backprop import Signals
from bpviz.runs.run import Run

_MOST_ROWS = 2000


class Measurements:
    """Signals are those at the run's end, on an even sample of the training rows. Layer 0 is the input."""

    def __init__(self, run: Run) -> None:
        self.run = run
        every = -(-len(run.data.x) // _MOST_ROWS)
        self._x, self._y = run.data.x[::every], run.data.y[::every]

    @cached_property
    def guessing(self) -> float:
        """The cost of answering every row with the mean target."""
        y, config = self.run.data.y, self.run.config
        if config.loss == "squared":
            return 0.5 * float(y.var(axis=0).sum())
        mean = y.mean(axis=0)
        shares = mean if config.output == "softmax" else np.concatenate([mean, 1 - mean])
        return -float((shares * np.log(np.where(shares > 0, shares, 1.0))).sum())

    @property
    def left(self) -> float:
        """The final cost as a share of guessing's. With all targets alike there is nothing to learn."""
        return float(self.run.cost[-1]) / self.guessing if self.guessing else 0.0

    @property
    def learned(self) -> bool:
        """Whether training did well enough that flat units and small errors are no worry."""
        return self.left < 0.3

    @cached_property
    def at_noise(self) -> bool:
        """Whether the error that is left looks like noise: a row's five nearest neighbours predict it no better."""
        if len(self._x) < 100 or self.left > 0.9:
            return False
        distances = (self._x**2).sum(axis=1) - 2 * self._x[:500] @ self._x.T
        np.fill_diagonal(distances, np.inf)
        neighbours = self._y[distances.argpartition(5, axis=1)[:, :5]].mean(axis=1)
        ours, theirs = (((guess - self._y[:500]) ** 2).sum() for guess in (self.last[0].outputs[-1][:500], neighbours))
        return bool(ours <= theirs)

    @cached_property
    def first(self) -> Signals:
        """The forward pass before training."""
        return self.run.start.forward(self._x)

    @cached_property
    def last(self) -> tuple[Signals, list[Array]]:
        """The forward pass and the errors after it."""
        return self.run.pass_over(self.run.network_at(self.run.epochs), self._x, self._y)

    @cached_property
    def unscaled(self) -> list[int]:
        """The inputs that lie far from 0, the farthest first, unless the data has been scaled."""
        reach = np.sqrt((self._x**2).mean(axis=0)) * (self.run.data.x_scaling.spread == 1)
        return [int(column) for column in np.argsort(-reach) if reach[column] > 5]

    @property
    def penalty_overshoots(self) -> bool:
        """Whether the penalty alone throws each weight further past zero at every update."""
        method, decay, rows = self.run.descent, self.run.objective.decay, self.run.batches.step
        return method is not None and method.rate * decay * (rows if method.reduce == "sum" else 1) > 2

    @property
    def penalty_holds_back(self) -> bool:
        """Whether a strong penalty pulls the weights in at least half as hard as the errors push them out."""
        run, decay = self.run, self.run.objective.decay
        if decay < 1e-3:
            return False
        net, (signals, errors) = run.network_at(run.epochs), self.last
        slopes = net.roll(backprop.gradient(net, signals.outputs, errors, 0.0)).weights
        layers = range(net.fixed_layers, len(net.weights))
        push = -sum(np.vdot(net.weights[layer], slopes[layer]) for layer in layers)
        return bool(2 * decay * sum((net.weights[layer] ** 2).sum() for layer in layers) >= push)

    def flat_shares(self, signals: Signals) -> dict[int, Array]:
        """For each layer whose derivative matters, each unit's share of rows where it is under 4% of its value at 0."""
        units, zero = self.run.start.activations[: None if self.run.config.loss == "squared" else -1], np.zeros(1)
        return {
            layer + 1: np.mean(unit.derivative(*signal) < 0.04 * unit.derivative(zero, unit.function(zero)), axis=0)
            for layer, (unit, *signal) in enumerate(zip(units, signals.net_inputs, signals.outputs[1:], strict=False))
            if unit.shape == "squashing"
        }

    def twins(self, epoch: int) -> list[tuple[int, int]]:
        """The hidden units whose weights and bias are those of another in their layer."""
        net, found = self.run.network_at(epoch), []
        for layer in range(net.fixed_layers, len(net.weights) - 1):
            incoming = np.vstack([net.weights[layer], *([net.biases[layer]] if net.biases else [])]).T
            _, group, sizes = np.unique(incoming.round(8) + 0.0, axis=0, return_inverse=True, return_counts=True)
            found += [(layer + 1, int(unit)) for unit in np.flatnonzero(sizes[group.ravel()] > 1)]
        return found
