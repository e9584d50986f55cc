"""Frames: everything that the player draws for one epoch, computed by the engine."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from time import perf_counter

import numpy as np

from bpviz.caching import cached_property
from bpviz.data.dataset import Dataset, classes_of
from bpviz.data.digits import SIDE, from_strokes
from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.backprop import Signals
from bpviz.engine.network import Network
from bpviz.equations.display import Display
from bpviz.runs.run import Run
from bpviz.runs.trainer import Scorer
from bpviz.views.common.drawing import Drawing
from bpviz.views.common.packet import Arrays, Packet
from bpviz.views.common.results import Offer, as_images, result_kind
from bpviz.views.common.wide_layers import WideLayers

MAX_FRAMES = 640
FRAME_BYTES = 8_000_000  # for all of a run's frames together
MAX_INK = 5000  # characters in a drawn digit

Row = int | str  # a row of the data, or a drawn digit: "d", then strokes of x,y,x,y... with semicolons between them


def chosen_row(data: Dataset, text: str) -> Row:
    """The row that a moment names, or the first if the data has no such row."""
    if text.isdecimal() and int(text) < len(data.x) + len(data.held_x):
        return int(text)
    return text if data.image_side == SIDE and text.startswith("d") and text != "drawing" else 0


def inputs_and_targets(data: Dataset, row: Row) -> tuple[Array, Array]:
    """A row's inputs and targets, as a batch of one. A drawn digit's targets are NaN, and so are its errors."""
    return data.row(row) if isinstance(row, int) else (_drawn(row), np.full((1, data.y.shape[1]), np.nan))


class Animation:
    """A run's frames: one every `stride` epochs, and one at the end. Other epochs are computed on request."""

    def __init__(self, run: Run, display: Display, offer: Offer | None = None) -> None:
        self.run = run
        self._sign = display.names(run.start).error_sign
        self.drawing = Drawing(run.start.layers, run.data.images)
        self.wide = WideLayers(self.drawing)
        self.result = result_kind(run.data)(run.data, offer)
        self.finest = run.recording.history.stride if run.recording.log else 1  # between the epochs that are available
        self.stride = self.finest  # a power of two, like the checkpoints' stride, so that a frame needs no replay
        most = min(MAX_FRAMES, run.recording.history.capacity, FRAME_BYTES // self._bytes_each())
        while run.config.epochs // self.stride >= most:
            self.stride *= 2

    def following(self, after: int, row: Row, deadline: float, train: Callable[[int], Run]) -> Packet:
        """The frames after an epoch, as many as can be trained and drawn by the deadline, with the progress so far."""
        frames: dict[int, Arrays] = {}
        while not frames or perf_counter() < deadline:
            due = min((after // self.stride + 1) * self.stride, self.run.config.epochs)
            self.run = train(due) if self.run.epochs < due else self.run
            due = min(due, self.run.epochs) if self.run.stop_reason else due
            if not after < due <= self.run.epochs:
                break
            frames[due] = self._frame(due, row)
            after = due
        return stacked(frames, row).join(self.progress())

    def frames(self, epochs: Sequence[int], row: Row) -> Packet:
        """The frames of these epochs."""
        return stacked({epoch: self._frame(epoch, row) for epoch in epochs}, row)

    @allow_overflow()
    def frame_with(self, net: Network, epoch: int, row: Row) -> Packet:
        """An epoch's frame with `net` in place of the trained network. The weight changes remain those of training."""
        run = self.run
        scores = np.array([*Scorer(run.recording).scores(net), *(curve[epoch] for curve in run.curves.values())])
        earlier, recorded, _ = run.replay(epoch)
        before = net.roll(net.parameters - (recorded.parameters - earlier.parameters))
        return stacked({epoch: self._frame_of(net, before, run.objective.forward(net), scores, row)}, row)

    def row_signals(self, epochs: Sequence[int], row: Row) -> Packet:
        """Only the part of these epochs' frames that depends on the row."""
        return stacked({epoch: self._row(self.run.network_at(epoch), row) for epoch in epochs}, row)

    def progress(self) -> Packet:
        """How far the training is, and its latest scores."""
        run = self.run
        seconds = run.recording.seconds / max(1, run.recording.history.last.epoch)
        header = {"trained": run.epochs, "stopReason": run.stop_reason, "seconds": seconds}
        return Packet(header, {"lastScores": run.scores_at(run.epochs)[0]})

    @cached_property
    def _mean_inputs(self) -> Array:
        return np.asarray(self.run.data.x.mean(axis=0).round(12))  # 0, not -2e-17

    @allow_overflow()
    def _frame(self, epoch: int, row: Row) -> Arrays:
        run = self.run
        before, net, _ = run.replay(epoch)
        signals = run.objective.cached_forward(net) or net.forward(run.data.x)
        return self._frame_of(net, before, signals, run.scores_at(epoch)[0], row)

    def _frame_of(self, net: Network, before: Network, signals: Signals, scores: Array, row: Row) -> Arrays:
        run, units, edges = self.run, self.drawing.units, self.drawing.edges
        errors = run.config.method.backward(net, signals, run.data.y, run.objective.loss)
        weights, biases = edges(net.weights), units(net.biases and net.biases[net.trained_layers.start :])
        mean = np.full(len(run.data.x), 1 / len(run.data.x)).dot
        mean_errors = [mean(np.abs(values)) for values in errors[net.trained_layers.start :]]
        mean_outputs = [self._mean_inputs, *map(mean, signals.outputs[1:])]
        return {
            "scores": scores,
            "weights": weights,
            "biases": biases,
            "weightChanges": weights - edges(before.weights),
            "biasChanges": biases - units(before.biases),
            "meanNetInputs": units([mean(values) for values in signals.net_inputs]),
            "meanOutputs": units(mean_outputs),
            "meanErrors": units(mean_errors),
            **self.wide.units("stripMeanOutputs", mean_outputs),
            **self.wide.units("stripMeanErrors", mean_errors),
            **self.wide.weights(net, before),
            **self._row(net, row),
            **self.result.frame(net, signals),
        }

    @allow_overflow()
    def _row(self, net: Network, row: Row) -> Arrays:
        units, data = self.drawing.units, self.run.data
        x, target = inputs_and_targets(data, row)
        signals, errors = self.run.forward_backward(net, x, target)
        outputs = [values[0] for values in signals.outputs]
        signed_errors = [self._sign * values[0] for values in errors[net.trained_layers.start :]]
        return {
            "netInputs": units([values[0] for values in signals.net_inputs]),
            "outputs": units(outputs),
            "errors": units(signed_errors),
            **self.wide.units("stripOutputs", outputs),
            **self.wide.units("stripErrors", signed_errors),
            "targets": units([target[0]]),
            "verdict": np.concatenate([classes_of(net.class_scores(signals)), classes_of(target)]).astype(np.uint16),
            **({"image": as_images(x, data)} if data.images else {}),
        }

    def _bytes_each(self) -> int:
        """A frame's size, rounded up."""
        drawn = 16 * len(self.drawing.edge_places()) + 80 * sum(self.drawing.shown)
        return drawn + self.wide.frame_bytes + self.result.frame_bytes(self.drawing)


@lru_cache(maxsize=1)
def _drawn(row: str) -> Array:
    strokes = [np.array(stroke.split(","), np.float64).reshape(-1, 2) for stroke in row[1:MAX_INK].split(";")]
    return from_strokes(strokes)


def stacked(frames: dict[int, Arrays], row: Row) -> Packet:
    """Stack the frames' arrays by name, with the frame as the first axis."""
    names = next(iter(frames.values()), {})
    arrays = {f"frame.{name}": np.array([frame[name] for frame in frames.values()]) for name in names}
    return Packet({"epochs": list(frames), "row": row}, arrays)
