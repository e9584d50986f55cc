"""One update recomputed as a student might have worked it: from their own values, perhaps with a mistake."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.mistaken_backprop import MistakenPass
from bpviz.engine.mistakes import BatchGradient, finished_gradient, replacements_of
from bpviz.engine.network import Network
from bpviz.equations.working import Working

_KINDS = {"net_input": "I", "output": "O", "error": "Err"}


class Slot(NamedTuple):
    """A result: a unit's "I", "O" or "Err", or the "new" value of its bias or of its weight from a source."""

    kind: str
    layer: int
    unit: int
    source: int | None = None


class Recomputed:
    """Each result as it follows from those before it. Where `own` has one of those, the student's value is used."""

    def __init__(self, work: Working, own: Mapping[Slot, float], mistake: str = "") -> None:
        self.work, self.own, self.mistakes, self.net = work, own, [mistake] if mistake else [], work.thinned_net
        self.results: dict[tuple[str, int], Array] = {}
        batch, replacements = (
            (work.batch_outputs[0], work.run.data.y[work.step.rows]),
            replacements_of(self.mistakes, self.net),
        )
        mistaken = MistakenPass(self.net, *batch, work.run.objective.loss, replacements, self._carry)
        with allow_overflow():
            mistaken.forward()
            mistaken.backward(work.method.rate / (work.batch_size if work.method.reduce == "mean" else 1))
            self.after = self._update(mistaken.gradient())

    def __getitem__(self, slot: Slot) -> float:
        """A result, with Err in the notation's sign."""
        if slot.kind != "new":
            return self._sign(slot.kind) * float(self.results[slot.kind, slot.layer][slot.unit])
        net = self.after if slot.source is not None or self.work.trains_biases else self.net
        if slot.source is None and net.biases:
            return float(net.biases[slot.layer - 1][slot.unit])
        return float(net.weights[slot.layer - 1][slot.source, slot.unit])

    def _sign(self, kind: str) -> float:
        return self.work.names.error_sign if kind == "Err" else 1.0

    def _carry(self, step: str, index: int, values: Array) -> Array:
        """Store a layer's results, and return the values with which the student continues."""
        kind, layer = _KINDS[step], index + 1
        self.results[kind, layer] = values[self.work.member]
        carried = values.copy()
        for slot, value in self.own.items():
            if (slot.kind, slot.layer) == (kind, layer):
                carried[self.work.member, slot.unit] = self._sign(kind) * value
        return carried

    def _update(self, of_loss: Array) -> Network:
        work, method, state = self.work, self.work.method, self.work.step.states[0]
        gradient = finished_gradient(self.mistakes, BatchGradient(self.net, work.batch_size, of_loss, work.penalty))
        if method.reduce == "sum":
            gradient *= work.batch_size
        if "rate_missing" in self.mistakes:
            gradient /= method.rate
        if "update_reversed" in self.mistakes:
            gradient *= -1
        if "momentum_missing" in self.mistakes:
            state = np.zeros_like(state)
        return self.net.roll(self.net.parameters + method.change(state, gradient)[1])
