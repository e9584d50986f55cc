"""One update worked again as a student might: from their own values, perhaps with a slip."""

from collections.abc import Mapping
from typing import NamedTuple

from bpviz.engine.activations import HIDDEN_UNITS, OUTPUT_UNITS
from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.losses import loss_for, plain_error
from bpviz.engine.methods.planted import MISTAKES, mistaken_errors, mistaken_gradient
from bpviz.explain.step.working import Working

# Slips that are made on paper more than in programs. Nobody unrolls on paper.
PAPER_SLIPS = ("bias_forgotten", "exponent_sign", "output_derivative_missing", "rate_missing", "update_reversed")
SLIPS = (*(name for name in MISTAKES if name != "unroll_order"), *PAPER_SLIPS)
_AT_THE_OUTPUT = ("sign_flipped", "extra_output_derivative")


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
        self.step = work.method.rate / (work.size if work.method.reduce == "mean" else 1)
        self.net, self.inputs = work.net, work.batch_outputs[0]
        with allow_overflow():
            outputs = self._forward()
            self.after = self._update(outputs, self._backward(outputs))

    def __getitem__(self, slot: Slot) -> float:
        """A result, with Err in the notation's sign."""
        if slot.kind != "new":
            return self._sign(slot.kind) * float(self.results[slot.kind, slot.layer][slot.unit])
        if slot.source is None:
            return float(self.after[1][slot.layer - 1][slot.unit])
        return float(self.after[0][slot.layer - 1][slot.source, slot.unit])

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

    def _forward(self) -> list[Array]:
        net, outputs = self.net, [self.inputs]
        for layer in range(1, self.work.last + 1):
            biases = None if net.biases is None or self.slip == "bias_forgotten" else net.biases[layer - 1 : layer]
            alone = net.with_parameters(net.weights[layer - 1 : layer], biases)
            net_input = self._carry("I", layer, alone.forward(outputs[-1]).net_inputs[0])
            activate = OUTPUT_UNITS[net.output] if layer == self.work.last else HIDDEN_UNITS[net.activation].activate
            flipped = self.slip == "exponent_sign" and self.work.kind(layer) == "sigmoid"
            outputs.append(self._carry("O", layer, activate(-net_input if flipped else net_input)))
        return outputs

    def _backward(self, outputs: list[Array]) -> list[Array]:
        work, net = self.work, self.net
        loss, target = loss_for(net.output, work.run.config.loss), work.run.data.y[work.step.rows]
        if self.slip == "output_derivative_missing":
            loss = loss._replace(output_error=plain_error)
        errors = [self._carry("Err", work.last, mistaken_errors(net, outputs, target, loss, [self.slip])[-1])]
        # Each hidden layer is worked as the only one of a network whose output error is handed to it.
        handed = loss._replace(output_error=lambda _output, error: error)
        slips = [] if self.slip in _AT_THE_OUTPUT else [self.slip]
        for layer in range(work.last - 1, 0, -1):
            around = slice(layer - 1, layer + 1)
            part = net.with_parameters(net.weights[around], net.biases and net.biases[around])
            error = mistaken_errors(part, outputs[layer - 1 : layer + 2], errors[0], handed, slips, self.step)[0]
            errors.insert(0, self._carry("Err", layer, error))
        return errors

    def _update(self, outputs: list[Array], errors: list[Array]) -> tuple[list[Array], list[Array]]:
        work, net = self.work, self.net
        gradient = mistaken_gradient(net, outputs, errors, work.run.config.l2, len(work.run.data.x), [self.slip])
        factor = {"rate_missing": 1 / work.method.rate, "update_reversed": -1.0}.get(self.slip, 1.0)
        after = net.roll(net.unroll() - factor * self.step * work.size * gradient)
        return list(after.weights), list((after if work.biases_move else net).biases or ())
