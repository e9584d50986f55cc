"""`Run`: a recording up to an epoch limit. Pages, exports and findings read this, whatever filled the recording."""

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
from bpviz.runs.layers import layer_statistics
from bpviz.runs.logged import Log
from bpviz.runs.recording import Recording, Replayed
from bpviz.validation import Range

if TYPE_CHECKING:
    from pandas import DataFrame

EXPLODED = 1e6  # a run whose cost ends this many times higher than it began has diverged, overflow or not


@dataclass(frozen=True, eq=False)
class Step:
    """One update, as `Run.step_at` returns it.

    Attributes:
        epoch: Its epoch, counted from 1.
        update: Its position in that epoch, counted from 0.
        rows: The indices into `data.x` of the batch's rows.
        net_inputs, outputs, errors: I, O and Err. An array for each layer after the input, shaped (rows, units).
        before, after: The network before and after the update.
        states: The method's state, such as a velocity, before and after the update.
        masks: With dropout, an array for each hidden layer: 1 for a kept unit and 0 for a dropped one.
    """

    epoch: int
    update: int
    rows: Indices
    net_inputs: tuple[Array, ...]
    outputs: tuple[Array, ...]
    errors: tuple[Array, ...]
    before: Network
    after: Network
    states: tuple[Array, Array]
    masks: tuple[Array, ...]


class Run:
    """A training run, from `train`, `load` or a `Recorder`. Any epoch or update of it can be looked at.

    Each score, such as `cost`, is an array with one entry for each epoch. Entry 0 is from before training.

    Attributes:
        epochs: The number of epochs that were trained.
        data, config: What it was trained on, and how.
        start: The network before training.
        updates_per_epoch: The number of updates that `step_at` can show in each epoch.
    """

    def __init__(self, recording: Recording, limit: int, stopped_at: int | None = None) -> None:
        """A snapshot of a recording, up to the epoch `limit`.

        A viewer who `stopped_at` an epoch sees no further, even if others have trained the shared recording on.
        """
        if limit > recording.max_epochs:
            raise InputError("past_the_log" if recording.log else "too_many_iterations", limit=recording.max_epochs)
        limit = recording.kept_epoch(limit)
        self.recording = recording
        self.config = recording.config if limit == recording.config.epochs else replace(recording.config, epochs=limit)
        self.data, self.start, self.objective = recording.data, recording.start, recording.objective
        ended, recorded = recording.ended, recording.history.last.epoch
        visible = limit if stopped_at is None or stopped_at >= recorded else min(limit, stopped_at)
        self.epochs = min(recorded, visible)
        self.scores = recording.history.scores(self.epochs)  # the four below, as the columns of one table
        method = self.config.method
        self.descent = method if isinstance(method, Descent) else None  # None unless it updates batch by batch
        self.batches = method.batches(len(self.data.x))
        self.updates_per_epoch = len(self.batches)
        # The epoch that diverged is not kept, so it lies one past the history.
        ended_at = recorded + 1 if ended == "diverged" else recorded
        self.ended = ended if ended_at <= visible else None

    @property
    def stop_reason(self) -> str | None:
        """ "max_epochs", "weights_settled", "error_rate" or "diverged"; None while training is unfinished."""
        if self.ended or self.epochs < self.config.epochs:
            return self.ended
        return "diverged" if self.cost[-1] / EXPLODED > max(1.0, self.cost[0]) else "max_epochs"

    @property
    def cost(self) -> Array:
        """The mean loss of the training rows, plus the penalty."""
        return self.scores[:, 0]

    @property
    def accuracy(self) -> Array | None:
        """The share of training rows that are classified correctly; None for numeric prediction."""
        return self.scores[:, 1] if self.data.has_classes else None

    @property
    def held_cost(self) -> Array | None:
        """The mean loss of the held-out rows, with no penalty; None if there are no such rows."""
        return self.scores[:, 2] if len(self.data.held_x) else None

    @property
    def held_accuracy(self) -> Array | None:
        """The share of held-out rows that are classified correctly; None without such rows or classes."""
        return self.scores[:, 3] if len(self.data.held_x) and self.data.has_classes else None

    @property
    def best_cost(self) -> Array:
        """For each epoch, the lowest cost up to it."""
        return np.minimum.accumulate(self.cost)

    @property
    def temperature(self) -> Array | None:
        """The temperature in each epoch of simulated annealing; None for other methods."""
        return self.curves.get("temperature")

    @cached_property
    def curves(self) -> dict[str, Array]:
        """The method's own values for each epoch, by name, such as annealing's temperature."""
        return self.config.method.curves(self.cost)

    @property
    def score_names(self) -> list[str]:
        """The names of the four scores of every run, and then those of `curves`."""
        return [*SCORES, *self.curves]

    def scores_at(self, epochs: Indices | int) -> Array:
        """A column for each of `score_names`, and a row for each of these epochs."""
        curves = [curve[epochs] for curve in self.curves.values()]
        return np.column_stack([np.atleast_2d(self.scores[epochs]), *curves])

    def to_frame(self) -> "DataFrame":
        """Return the scores as a pandas DataFrame, indexed by the epoch from 0.

        Its columns are cost, accuracy, held_cost and held_accuracy, with NaN where one does not apply.
        """
        from pandas import DataFrame, RangeIndex  # noqa: PLC0415 (`import bpviz` needs NumPy alone)

        return DataFrame(self.scores, RangeIndex(self.epochs + 1, name="epoch"), list(SCORES), copy=True)

    def layers_at(self, epoch: int) -> "DataFrame":
        """Summarise each layer after an epoch, over the training rows.

        Args:
            epoch: From 0, which is before training, to `epochs`.

        Returns:
            A pandas DataFrame with a row for each layer after the input, indexed from 1. `output_mean` and
            `output_std` are those of all its outputs, and `error_rms` is the root mean square of its errors.
            `gradient_norm` is the norm of ∂J/∂W and `weight_norm` that of W, both without the biases. `dead_share` and
            `saturated_share` are shares of its units. A layer without an error or a gradient has NaN for it.

        Raises:
            InputError: If the run has no such epoch, or it is one of a user's own loop that was not stored.
        """
        from pandas import DataFrame, RangeIndex  # noqa: PLC0415 (`import bpviz` needs NumPy alone)

        net = self.network_at(epoch)
        signals, errors = self.forward_backward(net, self.data.x, self.data.y)
        statistics = layer_statistics(self.objective, net, signals, errors, self.config.loss)
        return DataFrame(statistics._asdict(), RangeIndex(1, len(net.layers), name="layer"))

    def network_at(self, epoch: int) -> Network:
        """Get the network as it was after an epoch.

        Args:
            epoch: From 0, which is before training, to `epochs`.

        Returns:
            A read-only `Network`.

        Raises:
            InputError: If the run has no such epoch, or it is one of a user's own loop that was not stored.
        """
        return self.replay(epoch).after

    def replay(self, epoch: int) -> Replayed:
        """The networks before and after an epoch, and the method's state after it."""
        return self.recording.replay(int(Range("epoch", 0, self.epochs, whole=True).check(epoch)))

    @allow_overflow()
    def step_at(self, epoch: int, update: int = 0) -> Step:
        """Replay one update, with the code that trained it.

        For a method without batches, such as L-BFGS, an epoch has one step: the pass over all rows before it.

        Args:
            epoch: From 1 to `epochs`.
            update: Its position in that epoch, from 0.

        Returns:
            A `Step`, with the batch's rows, every unit's values, and the network before and after.

        Raises:
            InputError: If the run has no such update, or it is one of a user's own loop that was not stored.
        """
        if not self.epochs:
            raise InputError("no_updates")
        epoch = int(Range("epoch", 1, self.epochs, whole=True).check(epoch))
        count = max(self.updates_per_epoch, self.updates_in(epoch))
        update = int(Range("update_index", 0, count - 1, whole=True).check(update))
        if log := self.recording.log:
            return self._logged_step(log, epoch, update)
        method, (_, before, state) = self.config.method, self.recording.replay(epoch - 1)
        if self.descent:
            updates = self.recording.updates(before, state, epoch)
            for earlier in islice(updates, update):
                before, state, _ = earlier
            before = before.roll(before.parameters)
            after, new_state, batch_pass = next(updates)
        else:
            after, new_state, batch_pass = self.network_at(epoch), state, None
        # A method without batches is shown the pass over all rows that gives the gradient before the epoch.
        signals, errors, masks = batch_pass or (*self.forward_backward(before, self.data.x, self.data.y), ())
        rows = method.order(len(self.data.x), self.recording.epoch(epoch))[self.batches[update] :][: self.batches.step]
        layers = tuple(signals.net_inputs), tuple(signals.outputs[1:]), tuple(errors)
        return Step(epoch, update, rows, *layers, before, after.roll(after.parameters), (state, new_state), masks)

    def updates_in(self, epoch: int) -> int:
        """How many updates of an epoch `step_at` can show."""
        log = self.recording.log
        return len(log.updates_in(epoch, len(self.data.x))) if log else self.updates_per_epoch

    @property
    def stepped_epochs(self) -> int:
        """The last epoch in which `step_at` can show an update."""
        log = self.recording.log
        return min(self.epochs, log.last_epoch(len(self.data.x))) if log else self.epochs

    def _logged_step(self, log: Log, epoch: int, update: int) -> Step:
        """An update of a user's loop: its own weights before and after, and bpviz's passes over its batch."""
        if update >= self.updates_in(epoch):
            raise InputError("update_not_kept", count=len(log.ends) - 1)
        method, last = self.descent or Descent(), log.updates_in(epoch, len(self.data.x))[update]
        state = new_state = self.recording.first_state
        for k in range(0 if method.state_names else last, last + 1):
            before, rows, state = self.start.roll(log.points[k]), log.rows[log.ends[k] : log.ends[k + 1]], new_state
            signals, errors = self.forward_backward(before, self.data.x[rows], self.data.y[rows])
            new_state, _ = method.change(state, method.gradient(self.objective, before, signals.outputs, errors))
        layers = tuple(signals.net_inputs), tuple(signals.outputs[1:]), tuple(errors)
        return Step(epoch, update, rows, *layers, before, before.roll(log.points[last + 1]), (state, new_state), ())

    @allow_overflow()
    def forward_backward(self, net: Network, x: Array, y: Array) -> tuple[Signals, list[Array]]:
        """The signals and the errors for some rows, as this run's method computes them."""
        signals = net.forward(x)
        return signals, self.config.method.backward(net, signals, y, self.objective.loss)

    def __repr__(self) -> str:
        return f"Run(epochs={self.epochs}, cost={self.cost[-1]:.6g}, stop_reason={self.stop_reason!r})"
