"""The measurements that the findings are based on."""

import numpy as np

from bpviz.caching import cached_property
from bpviz.engine import backprop
from bpviz.engine.arrays import Array
from bpviz.engine.backprop import Signals
from bpviz.runs.layers import gradient_norms, spreads
from bpviz.runs.run import Run

_MAX_ROWS = 2000
_MIN_FOR_NEIGHBOURS = 100


class Measurements:
    """Measurements of one run, on an even sample of its training rows. Layer 0 is the input."""

    def __init__(self, run: Run) -> None:
        self.run = run
        every = -(-len(run.data.x) // _MAX_ROWS)
        self._x, self._y = run.data.x[::every], run.data.y[::every]

    @cached_property
    def baseline(self) -> float:
        """The baseline cost: that of predicting the mean target for every row."""
        y, config = self.run.data.y, self.run.config
        if config.loss == "squared":
            return 0.5 * float(y.var(axis=0).sum())
        mean = y.mean(axis=0)
        shares = mean if config.output == "softmax" else np.concatenate([mean, 1 - mean])
        return -float((shares * np.log(np.where(shares > 0, shares, 1.0))).sum())

    @property
    def cost_share(self) -> float:
        """The final cost as a share of the baseline, or 0 if all targets are equal and there is nothing to learn."""
        return float(self.run.cost[-1]) / self.baseline if self.baseline else 0.0

    @property
    def learned(self) -> bool:
        """Whether the cost is so low that saturated units and small gradients do not matter."""
        return self.cost_share < 0.3

    @cached_property
    def _squared_errors(self) -> tuple[float, float]:
        """The squared error of the network, and that of predicting each row by its five nearest neighbours' mean."""
        distances = (self._x**2).sum(axis=1) - 2 * self._x[:500] @ self._x.T
        np.fill_diagonal(distances, np.inf)
        neighbours = self._y[distances.argpartition(5, axis=1)[:, :5]].mean(axis=1)
        ours, theirs = (((guess - self._y[:500]) ** 2).sum() for guess in (self.last[0].outputs[-1][:500], neighbours))
        return float(ours), float(theirs)

    @property
    def at_noise(self) -> bool:
        """Whether the remaining error looks like noise: the nearest neighbours predict the rows no better."""
        return (
            len(self._x) >= _MIN_FOR_NEIGHBOURS
            and self.cost_share <= 0.9
            and self._squared_errors[0] <= self._squared_errors[1]
        )

    @property
    def underfits(self) -> bool:
        """Whether the cost is high, or is middling although a row's neighbours predict it far better."""
        if self.cost_share >= 0.45:
            return not self.at_noise
        return (
            self.cost_share >= 0.2
            and len(self._x) >= _MIN_FOR_NEIGHBOURS
            and self._squared_errors[0] > 4 * self._squared_errors[1]
        )

    @property
    def best_linear_fit(self) -> bool:
        """Whether the network is linear, and already fits as well as least squares."""
        if any(kind != "linear" for kind in self.run.start.kinds[:-1]):
            return False
        inputs = np.column_stack([self._x, np.ones(len(self._x))])
        line = inputs @ np.linalg.lstsq(inputs, self._y, rcond=None)[0]
        return bool(((self.last[0].outputs[-1] - self._y) ** 2).sum() <= 1.05 * ((line - self._y) ** 2).sum())

    @cached_property
    def first(self) -> Signals:
        """The forward pass before training."""
        return self.run.start.forward(self._x)

    @cached_property
    def last(self) -> tuple[Signals, list[Array]]:
        """The forward pass and the errors after training."""
        return self.run.forward_backward(self.run.network_at(self.run.epochs), self._x, self._y)

    @cached_property
    def unscaled(self) -> list[int]:
        """The inputs that lie far from 0, the farthest first, unless the data has been scaled."""
        reach = np.where(self.run.data.x_scaling.spread == 1, np.sqrt((self._x**2).mean(axis=0)), 0.0)
        return [int(column) for column in np.argsort(-reach) if reach[column] > 5]

    @property
    def has_stalled(self) -> bool:
        """Whether the cost has stopped falling. The last two quarters' means show that through any noise."""
        if self.run.epochs < 20:
            return False
        late = self.run.cost[self.run.epochs // 2 :]
        third, fourth = np.array_split(late, 2)
        return bool(late[-1] > 0.97 * late[0] or fourth.mean() > 0.99 * third.mean())

    @property
    def oscillates_about_zero(self) -> bool:
        """Whether an L1 penalty has shrunk the weights and now flips their signs, so that the cost fluctuates."""
        cost = self.run.cost
        late = np.diff(cost[self.run.epochs // 2 :])
        return bool(self.baseline < cost[-1] < cost[0] and (late > 0).any() and self.holding_penalty == "l1")

    def step_from(self, gradient: float) -> float:
        """How far this gradient moves a weight in the method's first update. Under Adam, its size hardly matters."""
        if not (method := self.run.descent):
            return gradient
        return abs(method.change(np.zeros((len(method.state_names), 1)), np.array([gradient]))[1].item())

    @property
    def penalty_overshoots(self) -> bool:
        """Whether the L2 penalty alone makes every weight overshoot 0 by more at each update."""
        if not (method := self.run.descent):
            return False
        weight, rows = 1e15, self.run.batches.step if method.reduce == "sum" else 1
        penalty = self.run.objective.penalty
        return self.step_from(penalty.l2 / penalty.m * rows * weight) > 2 * (1 + method.momentum) * weight

    @property
    def holding_penalty(self) -> str | None:
        """The stronger of "l2" and "l1", if the penalties cancel at least half of the loss's pull on the weights."""
        run, penalty = self.run, self.run.objective.penalty
        decay, l1 = penalty.l2 / penalty.m, penalty.l1 / penalty.m
        if decay < 1e-3 and l1 < 1e-4:
            return None
        net, (signals, errors) = run.network_at(run.epochs), self.last
        weights = net.parameters[penalty.penalised]
        push = -weights @ backprop.gradient(net, signals.outputs, errors)[penalty.penalised]
        by_l2, by_l1 = decay * (weights**2).sum(), l1 * np.abs(weights).sum()
        return None if 2 * (by_l2 + by_l1) < push else "l2" if by_l2 > by_l1 or not l1 else "l1"

    @cached_property
    def explodes(self) -> bool:
        """Whether the initial weights make the outputs grow with depth, and so the gradients huge."""
        run = self.run
        if len(run.config.hidden) < 3 or not run.config.method.uses_gradient:
            return False
        first, *_, last, _ = spreads(self.first)
        return last > 30 * first and bool(np.nanmax(gradient_norms(run.objective, run.start)) > 100)

    def identical_units(self, epoch: int) -> list[tuple[int, int]]:
        """The hidden units that have the same weights and bias as another unit in their layer."""
        net, found = self.run.network_at(epoch), []
        for layer in net.trained_layers[:-1]:
            incoming = np.vstack([net.weights[layer], *([net.biases[layer]] if net.biases else [])]).T
            _, group, sizes = np.unique(incoming.round(8) + 0.0, axis=0, return_inverse=True, return_counts=True)
            found += [(layer + 1, int(unit)) for unit in np.flatnonzero(sizes[group.ravel()] > 1)]
        return found
