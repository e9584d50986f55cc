"""Frames: everything that the player draws for one epoch, computed by the engine."""

from collections.abc import Sequence
from time import perf_counter

import numpy as np

from bpviz.engine.arrays import allow_overflow
from bpviz.engine.backprop import backward
from bpviz.engine.network import Network
from bpviz.runs.run import Run
from bpviz.view.curves import curves
from bpviz.view.drawing import Drawing
from bpviz.view.look import Look
from bpviz.view.packet import Arrays, Packet
from bpviz.view.results import GRID, Surface, result_for

MOST_FRAMES = 640
FRAME_BYTES = 8_000_000  # for all of a run's frames together


class Film:
    """A run's frames, one every `stride` epochs and one at the end. Any other epoch can be asked for."""

    def __init__(self, run: Run, look: Look) -> None:
        self.run = run
        self._sign = look.names(()).error_sign
        self.drawing = Drawing(run.training.start.layers)
        self.result = result_for(run.data)
        self.stride = 1  # a power of two, like the checkpoints' stride, so that a frame needs no replay
        most = min(MOST_FRAMES, run.training.history.capacity, FRAME_BYTES // self._bytes_each())
        while run.config.epochs // self.stride >= most:
            self.stride *= 2

    def following(self, after: int, row: int, seconds: float) -> Packet:
        """Train for a short turn, and give the frames after an epoch, with the progress so far."""
        run, deadline = self.run, perf_counter() + seconds
        frames: dict[int, Arrays] = {}
        while perf_counter() < deadline or not (frames or run.stop_reason is None):
            due = min((after // self.stride + 1) * self.stride, run.config.epochs)
            run.training.advance(due, deadline)
            due = min(due, run.epochs) if run.stop_reason else due
            if not after < due <= run.epochs:
                break
            frames[due] = self._frame(due, row)
            after = due
        return _stack(frames, row).join(self.progress())

    def frames(self, epochs: Sequence[int], row: int) -> Packet:
        """The frames of these epochs."""
        return _stack({epoch: self._frame(epoch, row) for epoch in epochs}, row)

    def row_signals(self, epochs: Sequence[int], row: int) -> Packet:
        """Only the part of these epochs' frames that depends on the row."""
        return _stack({epoch: self._row(self.run.network_at(epoch), row) for epoch in epochs}, row)

    def progress(self) -> Packet:
        """How far the training is, and its curves."""
        return Packet({"trained": self.run.epochs, "stopReason": self.run.stop_reason}, curves(self.run))

    @allow_overflow()
    def _frame(self, epoch: int, row: int) -> Arrays:
        run, units, edges = self.run, self.drawing.units, self.drawing.edges
        net = run.network_at(epoch)
        before = run.training.replay(epoch)[0]
        signals = net.forward(run.data.x)
        errors = backward(net, signals.outputs, run.data.y, run.training.loss)
        weights, biases, rows = edges(net.weights), units(net.biases), len(run.data.x)
        mean = np.full(rows, 1 / rows).dot
        return {
            "scores": run.scores[epoch],
            "weights": weights,
            "biases": biases,
            "weightChanges": weights - edges(before.weights),
            "biasChanges": biases - units(before.biases),
            "meanNetInputs": units([mean(values) for values in signals.net_inputs]),
            "meanOutputs": units([mean(run.data.x).round(12), *map(mean, signals.outputs[1:])]),  # 0, not -2e-17
            "meanErrors": units([mean(np.abs(values)) for values in errors]),
            **self._row(net, row),
            **self.result.frame(net, signals.outputs[-1]),
        }

    @allow_overflow()
    def _row(self, net: Network, row: int) -> Arrays:
        units = self.drawing.units
        x, target = self.run.data.row(row)
        signals = net.forward(x)
        errors = backward(net, signals.outputs, target, self.run.training.loss)
        return {
            "netInputs": units([values[0] for values in signals.net_inputs]),
            "outputs": units([values[0] for values in signals.outputs]),
            "errors": self._sign * units([values[0] for values in errors]),
            "targets": units([target[0]]),
        }

    def _bytes_each(self) -> int:
        """A frame's size, rounded up."""
        shown = self.drawing.shown
        graph = 16 * self.drawing.edges(self.run.training.start.weights).size + 80 * sum(shown)
        if isinstance(self.result, Surface):
            return graph + GRID**2 * (3 + sum(shown[1:-1]) // 8)
        return graph + 1000 + 8 * len(self.result.rows) * (1 if self.run.data.has_classes else shown[-1])


def _stack(frames: dict[int, Arrays], row: int) -> Packet:
    """Each kind of array becomes one, with a slice for each frame."""
    names = next(iter(frames.values()), {})
    arrays = {f"frame.{name}": np.array([frame[name] for frame in frames.values()]) for name in names}
    return Packet({"epochs": list(frames), "row": row}, arrays)
