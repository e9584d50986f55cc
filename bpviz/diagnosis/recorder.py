"""`Recorder`: takes a user's own training loop, by one added line."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpviz.diagnosis.batches import Batches
from bpviz.diagnosis.layouts import Layout
from bpviz.diagnosis.loop import MAX_JUDGED, Finding, Loop, report_of
from bpviz.diagnosis.models import Model, model_of
from bpviz.diagnosis.report import Report, say
from bpviz.diagnosis.rules import MAX_MOMENTUM, Rule
from bpviz.diagnosis.trees import as_array
from bpviz.engine.activations import hidden_kinds
from bpviz.engine.losses import LOSS_NAMES, check_targets, loss_for
from bpviz.engine.methods.adam import Adam
from bpviz.engine.methods.descent import RATE, Descent
from bpviz.errors import InputError
from bpviz.runs.config import Config
from bpviz.runs.history import History
from bpviz.runs.logged import Log, record_epochs
from bpviz.runs.recording import Recording
from bpviz.runs.run import Run
from bpviz.validation import MAX_EPOCHS, one_of

# Bytes: for the first updates, for epochs that wait to be scored, and for checkpoints while there are few epochs and
# when there are many. With the scores of a million epochs, that makes less than 64 MB.
UPDATE_BYTES, WAITING_BYTES, CHECKPOINT_BYTES, LATER_BYTES = 6_000_000, 4_000_000, 19_000_000, 6_000_000
MAX_UPDATES, MIN_UPDATES = 5000, 4


class Recorder:
    """Call `log` before each update. The keywords say what the loop is meant to be, where its model does not.

    They default to sigmoid units and squared error. `activation` is one name, or one for each hidden layer.
    """

    def __init__(
        self, x: Any, y: Any, activation: Any = "sigmoid", output: str | None = None, loss: str | None = None
    ) -> None:
        hidden_kinds(activation, len(activation) if isinstance(activation, list | tuple) else 1)
        self._activation = activation
        self._output = None if output is None else one_of("output", output, ("sigmoid", "linear", "softmax"))
        self._loss = None if loss is None else one_of("loss", loss, LOSS_NAMES)
        self._given, self._x, self._y = (x, y), as_array(x).copy(), as_array(y).copy()
        if self._x.dtype.kind not in "fiub" or not self._x.ndim or not self._x.size:
            raise InputError("not_numbers", name="x")
        self._model: Model | None = None
        self._layout: Layout | None = None
        self._points: list[NDArray[Any]] = []
        self._batches: list[tuple[NDArray[Any], NDArray[Any]]] = []
        self._seen = self._due = self._filled = self._kept_bytes = 0
        self._keeping, self._ended = True, ""

    def log(self, params: Any, x_batch: Any = None, y_batch: Any = None) -> None:
        """Note the parameters, and the batch that is about to update them. That is all rows, unless one is given."""
        if self._ended or not (model := self._model or self._begin(params)):
            return
        if (x_batch is None) != (y_batch is None):
            raise InputError("half_a_batch")
        if self._keeping or self._seen >= self._due:
            point = np.concatenate(model.read(params), axis=None)
            if len(point) != self._waiting.shape[1]:
                self._ended = "reshaped"
                return
            if self._keeping:
                self._keep(point, *(self._given if x_batch is None else (x_batch, y_batch)))
            while self._seen >= self._due and not self._ended:
                self._waiting[self._filled] = point
                self._filled += 1
                self._due += self._rows
                if self._filled == len(self._waiting):
                    self._score()
        if x_batch is None:
            self._seen += self._rows
        else:
            self._seen += math.prod(x_batch.shape if hasattr(x_batch, "shape") else np.shape(x_batch)) // self._inputs

    @property
    def run(self) -> Run:
        """What has been logged, as a run like any other. It ends at the last epoch whose end was logged."""
        self._score()
        if self._history.last.epoch < 0:
            raise InputError("start_overflows")
        found, batches = self._found(layout := self._chosen_layout())
        size = len(batches.rows[0]) if batches.rows else self._rows
        config = Config(loss=self._loss_name, epochs=self._history.last.epoch, shuffle=False)
        recording = Recording(self._data, _nearest(config, found.rule, size, self._rows), self._net)
        points = layout.vector(np.array(self._points[: len(batches.rows) + 1]))
        rows, ends = np.concatenate([np.empty(0, np.intp), *batches.rows]), np.cumsum([0, *map(len, batches.rows)])
        recording.attach_log(self._history, Log(points, rows, ends, report_of(found, layout).as_plain()))
        recording.ended = "diverged" if self._ended == "diverged" else None
        return Run(recording, recording.max_epochs)

    def diagnose(self) -> Report:
        """What the loop really does, or what is wrong with it."""
        layout = self._chosen_layout()
        return report_of(self._found(layout)[0], layout)

    def _begin(self, params: Any) -> Model | None:
        if not (model := model_of(params, self._x, self._y)):
            return None
        layout, arrays = model.layouts[0], model.read(params)
        self._inputs, self._rows = layout.sizes[0], self._x.size // layout.sizes[0]
        labels = self._y.size == self._rows and (layout.sizes[-1] > 1 or self._y.dtype.kind not in "fiub")
        self._classes = layout.classes(self._y) if model.classes is None and labels else model.classes
        self._kinds, self._loss_name = self._units(model, labels)
        data = Batches(layout, self._classes).dataset(self._x, self._y)  # what cannot be a run is refused at once
        check_targets(data.y, layout.network(self._kinds).output, self._loss_name)
        self._single = any(as_array(array).dtype == np.float32 for array in arrays)
        size = len(np.concatenate(arrays, axis=None))
        self._waiting = np.empty((max(1, WAITING_BYTES // (8 * size)), size))
        self._model = model
        return model

    def _units(self, model: Model, labels: bool) -> tuple[tuple[str, ...], str]:
        """A module that ends in a linear layer leaves its last activation to its loss."""
        count, outputs = len(model.layouts[0].sizes) - 2, model.layouts[0].sizes[-1]
        if model.hidden is None:
            hidden, output, loss = hidden_kinds(self._activation, count), self._output or "sigmoid", self._loss
        else:
            loss = model.loss or self._loss or ("cross_entropy" if labels else None)
            implied = "linear" if loss != "cross_entropy" else "softmax" if outputs > 1 else "sigmoid"
            hidden, output = model.hidden, model.output or self._output or implied
        loss_for(output, loss or "squared")
        return (*hidden, output), loss or "squared"

    def _keep(self, point: NDArray[Any], x: Any, y: Any) -> None:
        self._points.append(point)
        self._keeping = len(self._batches) < MAX_UPDATES and self._kept_bytes < UPDATE_BYTES
        if self._keeping or len(self._batches) < MIN_UPDATES:
            x, y, self._keeping = as_array(x), np.array(as_array(y)), True
            whole = x.nbytes > 20_000 and np.array_equal(x, self._x)
            self._batches.append((self._x if whole else x.copy(), y))
            self._kept_bytes += 8 * len(point) + 2 * y.nbytes + (not whole) * x.nbytes + 500

    def _chosen_layout(self) -> Layout:
        """Where the shapes allow several, the most usual one that best explains the updates."""
        if not self._model:
            raise InputError("nothing_logged")

        def doubt(layout: Layout) -> int:
            found = self._found(layout, most=MAX_JUDGED)[0]
            return ("right", "other", "wrong", "unmeasured", "unexplained").index(found.verdict) * 2 + (
                not found.mistakes
            )

        if not self._layout:
            ways = self._model.layouts
            self._layout = layout = ways[0] if len(ways) == 1 or doubt(ways[0]) <= 1 else min(ways, key=doubt)
            self._data = Batches(layout, self._classes).dataset(self._x, self._y)
            self._net = layout.network(self._kinds).roll(layout.vector(self._points[0]))
            self._history = History(len(layout.places), budget=CHECKPOINT_BYTES)
        return self._layout

    def _score(self) -> None:
        layout, history = self._chosen_layout(), self._history
        count, self._filled = min(self._filled, MAX_EPOCHS - history.last.epoch), 0
        if history.last.epoch + count > MAX_EPOCHS // 10:  # the table of scores is about to grow
            history.limit(LATER_BYTES)
        loss = loss_for(self._net.output, self._loss_name)
        for start in range(0, count, step := max(1, 50_000 // len(layout.places))):
            points = layout.vector(self._waiting[start : min(count, start + step)])
            if not record_epochs(history, self._net, self._data, loss, points):
                self._ended = "diverged"
                return
        self._ended = "full" if history.last.epoch == MAX_EPOCHS else self._ended

    def _found(self, layout: Layout, most: int = MAX_UPDATES) -> tuple[Finding, Batches]:
        """About the updates that were kept, up to the first that overflowed."""
        model, batches = self._model or Model(list, []), Batches(layout, self._classes)
        points = self._points[: most + 1]
        sound = next((n for n, point in enumerate(points) if not abs(point).max() < 1e30), len(points))
        batches.locate(batches.dataset(self._x, self._y), self._batches[: max(0, sound - 1)])
        found = Finding("unmeasured", words=[say("loop.too_few")])
        if self._ended == "reshaped":
            flat = layout.sizes[-1] == 1 and self._y.ndim == 1
            found = Finding("wrong", None, ("targets_broadcast",) * flat, (), [say("loop.reshaped")])
        elif batches.first:
            m, v, done = model.adam or (np.zeros(len(points[0])), np.zeros(len(points[0])), 0)
            net, state = layout.network(self._kinds), (layout.vector(m), layout.vector(v), done)
            vectors = layout.vector(np.array(points[: len(batches.first) + 1]))
            loop = Loop(layout, net, self._loss_name, vectors, batches.first, state, self._single, self._rows)
            found = loop.examine(units_known=model.hidden is not None)._replace(judged=len(loop.batches))
        if found.verdict == "unexplained" and model.note:
            found = Finding("unmeasured", words=[say(f"loop.{model.note}")])
        if batches.mismatched:
            found = found._replace(verdict="wrong", mistakes=("rows_mismatched", *found.mistakes))
        return found, batches


def _nearest(config: Config, rule: Rule | None, size: int, rows: int) -> Config:
    """Our own method that comes nearest to the loop's, for Step to work out beside it."""
    rule = rule or Rule("descent", Descent.rate)
    rate, momentum = (float(f"{value:.5g}") for value in (min(abs(rule.rate), RATE.high) or 1, max(0, rule.momentum)))
    momentum *= rule.name in ("momentum", "nesterov") and momentum < MAX_MOMENTUM
    batch = size if size < rows else None
    method = Adam(rate, batch) if rule.name == "adam" else Descent(rate, batch, momentum=momentum)
    l2, l1 = (float(f"{max(0, strength) * rows:.5g}") for strength in (rule.decay, rule.l1))
    return replace(config, method=method, l2=l2, l1=l1)
