"""A run: a recording up to an epoch limit. Pages, exports and findings read this, whoever made it."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from bpviz.caching import cached_property
from bpviz.engine.arrays import Array, Indices, allow_overflow
from bpviz.engine.backprop import Signals
from bpviz.engine.methods.descent import Descent
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.runs.history import SCORES
from bpviz.runs.logged import Log
from bpviz.runs.recording import Recording, Replayed
from bpviz.validation import Range

if TYPE_CHECKING:
    from pandas import DataFrame

EXPLODED = 1e6  # a run whose cost ends this many times higher than it began has diverged, overflow or not


@dataclass(frozen=True, eq=False)
class Step:
    """One update. The tuples have an array for every layer but the input, each (rows in the batch, units)."""

    epoch: int
    update: int
    rows: Indices
    net_inputs: tuple[Array, ...]
    outputs: tuple[Array, ...]
    errors: tuple[Array, ...]
    before: Network
    after: Network
    states: tuple[Array, Array]  # the method's, before and after
    masks: tuple[Array, ...]  # under dropout, for each hidden layer: 1 for a kept unit, 0 for a dropped one


class Run:
    """A recording as it stands now, up to a limit. Every score has one entry for each epoch; entry 0 is the start.

    A viewer who `stopped_at` an epoch sees no further, though others may have trained the recording on.
    """

    def __init__(self, recording: Recording, limit: int, stopped_at: int | None = None) -> None:
        if limit > recording.most_epochs:
            raise InputError("past_the_log" if recording.log else "too_many_iterations", limit=recording.most_epochs)
        limit = recording.kept_epoch(limit)
        self.recording = recording
        self.config = recording.config if limit == recording.config.epochs else replace(recording.config, epochs=limit)
        self.data, self.start, self.objective = recording.data, recording.start, recording.objective
        ended, recorded = recording.ended, recording.history.last.epoch
        reach = limit if stopped_at is None or stopped_at >= recorded else min(limit, stopped_at)
        self.epochs = min(recorded, reach)
        self.scores = recording.history.scores(self.epochs)  # the four below, as the columns of one table
        method = self.config.method
        self.descent = method if isinstance(method, Descent) else None  # if each update follows from one batch
        self.batches = method.batches(len(self.data.x))
        self.updates_per_epoch = len(self.batches)
        # The epoch that diverged is not kept, so it lies one past the history.
        self.ended = ended if recorded + (ended == "diverged") <= reach else None

    @property
    def stop_reason(self) -> str | None:
        """One of "max_epochs", "weights_settled", "error_rate" and "diverged"; None while there is more to train."""
        if self.ended or self.epochs < self.config.epochs:
            return self.ended
        return "diverged" if self.cost[-1] / EXPLODED > max(1.0, self.cost[0]) else "max_epochs"

    @property
    def cost(self) -> Array:
        """The mean cost of the training rows, plus the penalties."""
        return self.scores[:, 0]

    @property
    def accuracy(self) -> Array | None:
        """The share of training rows that are classified correctly; None for numeric prediction."""
        return self.scores[:, 1] if self.data.has_classes else None

    @property
    def held_cost(self) -> Array | None:
        """The mean cost of the held-out rows, with no penalty; None if there are none."""
        return self.scores[:, 2] if len(self.data.held_x) else None

    @property
    def held_accuracy(self) -> Array | None:
        """The share of held-out rows that are classified correctly, where that applies."""
        return self.scores[:, 3] if len(self.data.held_x) and self.data.has_classes else None

    @property
    def best_cost(self) -> Array:
        """The lowest cost of any epoch so far."""
        return np.minimum.accumulate(self.cost)

    @property
    def temperature(self) -> Array | None:
        """The temperature in each epoch of simulated annealing; None for other methods."""
        return self.curves.get("temperature")

    @cached_property
    def curves(self) -> dict[str, Array]:
        """The method's own scores."""
        return self.config.method.curves(self.cost)

    @property
    def score_names(self) -> list[str]:
        """The four scores of every run, and then the method's own."""
        return [*SCORES, *self.curves]

    def scores_at(self, epochs: Indices | int) -> Array:
        """A column for each of `score_names`, and a row for each of these epochs."""
        return np.column_stack([np.atleast_2d(self.scores[epochs]), *(one[epochs] for one in self.curves.values())])

    def to_frame(self) -> "DataFrame":
        """The history as a pandas DataFrame, indexed by the epoch from 0.

        Its columns are cost, accuracy, held_cost and held_accuracy, with NaN where one does not apply.
        """
        from pandas import DataFrame, RangeIndex  # noqa: PLC0415 (`import bpviz` needs NumPy alone)

        return DataFrame(self.scores, RangeIndex(self.epochs + 1, name="epoch"), list(SCORES), copy=True)

    def network_at(self, epoch: int) -> Network:
        """The network after that many epochs; 0 is the start."""
        return self.replay(epoch).after

    def replay(self, epoch: int) -> Replayed:
        """The networks before and after an epoch."""
        return self.recording.replay(int(Range("epoch", 0, self.epochs, whole=True).check(epoch)))

    @allow_overflow()
    def step_at(self, epoch: int, update: int = 0) -> Step:
        """One update, replayed by the code that trained. Epochs count from 1, and an epoch's updates from 0."""
        if not self.epochs:
            raise InputError("no_updates")
        epoch = int(Range("epoch", 1, self.epochs, whole=True).check(epoch))
        update = int(
            Range("update_index", 0, max(self.updates_per_epoch, self.updates_in(epoch)) - 1, whole=True).check(update)
        )
        if log := self.recording.log:
            return self._logged_step(log, epoch, update)
        method, (_, before, state) = self.config.method, self.recording.replay(epoch - 1)
        if self.descent:
            updates = self.recording.updates(before, state, epoch)
            for earlier in islice(updates, update):
                before, state, _ = earlier
            before = before.roll(before.parameters)
            after, new_state, working = next(updates)
        else:
            after, new_state, working = self.network_at(epoch), state, None
        # Without updates by row, this is the pass over all rows that gives the gradient before the epoch.
        signals, errors, masks = working or (*self.pass_over(before, self.data.x, self.data.y), ())
        rows = method.order(len(self.data.x), self.recording.epoch(epoch))[self.batches[update] :][: self.batches.step]
        layers = tuple(signals.net_inputs), tuple(signals.outputs[1:]), tuple(errors)
        return Step(epoch, update, rows, *layers, before, after.roll(after.parameters), (state, new_state), masks)

    def updates_in(self, epoch: int) -> int:
        """How many updates of an epoch can be had."""
        log = self.recording.log
        return len(log.updates_in(epoch, len(self.data.x))) if log else self.updates_per_epoch

    @property
    def stepped_epochs(self) -> int:
        """The last epoch that has such updates."""
        log = self.recording.log
        return min(self.epochs, log.last_epoch(len(self.data.x))) if log else self.epochs

    def _logged_step(self, log: Log, epoch: int, update: int) -> Step:
        """The loop's own weights before and after, around the right working for its batch."""
        if update >= self.updates_in(epoch):
            raise InputError("update_not_kept", count=len(log.ends) - 1)
        method, last = self.descent or Descent(), log.updates_in(epoch, len(self.data.x))[update]
        state = new_state = self.recording.first_state
        for k in range(0 if method.state_names else last, last + 1):
            before, rows, state = self.start.roll(log.points[k]), log.rows[log.ends[k] : log.ends[k + 1]], new_state
            signals, errors = self.pass_over(before, self.data.x[rows], self.data.y[rows])
            new_state, _ = method.change(state, method.gradient(self.objective, before, signals.outputs, errors))
        layers = tuple(signals.net_inputs), tuple(signals.outputs[1:]), tuple(errors)
        return Step(epoch, update, rows, *layers, before, before.roll(log.points[last + 1]), (state, new_state), ())

    @allow_overflow()
    def pass_over(self, net: Network, x: Array, y: Array) -> tuple[Signals, list[Array]]:
        """A forward and a backward pass over some rows, as this run's method makes them."""
        signals = net.forward(x)
        return signals, self.config.method.backward(net, signals, y, self.objective.loss)

    def __repr__(self) -> str:
        return f"Run(epochs={self.epochs}, cost={self.cost[-1]:.6g}, stop_reason={self.stop_reason!r})"
