"""One update worked again as a student might: from their own values, perhaps with a slip."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.backprop import Signals
from bpviz.engine.losses import plain_error
from bpviz.engine.methods.planted import MISTAKES, mistaken_errors, mistaken_gradient
from bpviz.engine.network import Network
from bpviz.equations.working import Working

# Slips that are made on paper more than in programs. Nobody unrolls on paper.
PAPER_SLIPS = ("bias_forgotten", "exponent_sign", "output_derivative_missing", "rate_missing", "update_reversed")
SLIPS = (*(name for name in MISTAKES if name != "unroll_order"), *PAPER_SLIPS, "momentum_missing")


class Slot(NamedTuple):
    """A result: a unit's "I", "O" or "Err", or the "new" value of its bias or of its weight from a source."""

    kind: str
    layer: int
    unit: int
    source: int | None = None


class Recomputed:
    """Each result as it follows from the ones before it. Where `own` has one of those, that value is carried on."""

    def __init__(self, work: Working, own: Mapping[Slot, float], slip: str = "") -> None:
        self.work, self.own, self.slip = work, own, slip
        self.results: dict[tuple[str, int], Array] = {}
        self.step = work.method.rate / (work.batch_size if work.method.reduce == "mean" else 1)
        self.net, self.inputs = work.thinned_net, work.batch_outputs[0]
        with allow_overflow():
            signals = self._forward()
            self.after = self._update(signals.outputs, self._backward(signals))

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

    def _carry(self, kind: str, layer: int, values: Array) -> Array:
        """Note a layer's results, and give the values with which the student goes on."""
        self.results[kind, layer] = values[self.work.member]
        carried = values.copy()
        for slot, value in self.own.items():
            if (slot.kind, slot.layer) == (kind, layer):
                carried[self.work.member, slot.unit] = self._sign(kind) * value
        return carried

    def _forward(self) -> Signals:
        net, (net_inputs, outputs) = self.net, Signals([], [self.inputs])
        for layer, weights in enumerate(net.weights, 1):
            biases = net.biases[layer - 1] if net.biases and self.slip != "bias_forgotten" else 0.0
            net_inputs.append(self._carry("I", layer, outputs[-1] @ weights + biases))
            sign = -1 if self.slip == "exponent_sign" and self.work.kind(layer) == "sigmoid" else 1
            outputs.append(self._carry("O", layer, net.activations[layer - 1].function(sign * net_inputs[-1])))
        return Signals(net_inputs, outputs)

    def _backward(self, signals: Signals) -> list[Array]:
        work, loss = self.work, self.work.run.objective.loss
        if self.slip == "output_derivative_missing":
            loss = loss._replace(output_error=plain_error)
        target = work.run.data.y[work.step.rows]
        return mistaken_errors(self.net, signals, target, loss, [self.slip], self.step, partial(self._carry, "Err"))

    def _update(self, outputs: list[Array], errors: list[Array]) -> Network:
        work, net = self.work, self.net
        method = work.method
        gradient = mistaken_gradient(net, outputs, errors, work.penalty, [self.slip])
        factor = {"rate_missing": 1 / method.rate, "update_reversed": -1.0}.get(self.slip, 1.0)
        state = work.step.states[0] * (self.slip != "momentum_missing")
        _, change = method.change(state, factor * gradient * (work.batch_size if method.reduce == "sum" else 1))
        return net.roll(net.parameters + change)
