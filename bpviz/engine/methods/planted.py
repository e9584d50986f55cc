"""Gradient descent with a planted mistake, to show what it does to training."""

from dataclasses import dataclass, field

from bpviz.engine import backprop
from bpviz.engine.arrays import Array
from bpviz.engine.backprop import Optimiser, Signals
from bpviz.engine.losses import Loss, sigmoid_cross_entropy
from bpviz.engine.methods.descent import Descent
from bpviz.engine.mistaken_backprop import MistakenPass
from bpviz.engine.mistakes import MISTAKES, PLANTABLE, BatchGradient, finished_gradient, replacements_of
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective
from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import one_of


@dataclass(frozen=True)
class Planted(Descent):
    """Gradient descent with one deliberate mistake, a name from `PLANTABLE`."""

    mistake: str = field(kw_only=True)

    name = "planted"
    has_mistake = True

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("mistake", self.mistake, PLANTABLE)

    def check(self, objective: Objective) -> None:
        """Raise an `InputError` if the mistake would have no effect, since such a run would mislead."""
        start = objective.start
        has = {
            "batch": self.batches(len(objective.x)).step > 1 and self.reduce == "mean",
            "penalty": bool(objective.penalty),
            "biases": bool(objective.trainable[start.is_bias].any()),
            "hidden": len(start.weights) > 1,
            "nonlinear": any(unit.shape != "straight" for unit in start.activations[:-1]),
            "curved": any(unit.shape in ("squashing", "curved") for unit in start.activations[:-1]),
            "entropy": objective.loss.cost is sigmoid_cross_entropy,
            "matrix": max(start.layers[1:]) > 1,
        }
        for need in MISTAKES[self.mistake].needs or ():
            if not has[need]:
                name = Message(f"mistake.{self.mistake}.title")
                raise InputError("mistake_needs", name=name, need=Message(f"needs.{need}"))

    def backward(self, net: Network, signals: Signals, target: Array, loss: Loss) -> list[Array]:
        mistaken = MistakenPass(net, signals.outputs[0], target, loss, replacements_of([self.mistake], net))
        mistaken.forward(signals)
        return mistaken.backward(self.rate / len(target) if self.reduce == "mean" else self.rate)

    def gradient(self, objective: Objective, net: Network, outputs: list[Array], errors: list[Array]) -> Array:
        batch = BatchGradient(net, len(outputs[0]), backprop.gradient(net, outputs, errors), objective.penalty)
        return finished_gradient([self.mistake], batch)

    def train_on_batch(
        self, objective: Objective, net: Network, x: Array, target: Array, optimiser: Optimiser, signals: Signals | None
    ) -> tuple[Signals, list[Array]]:
        """The same steps as `backprop.train_on_batch`, with the mistaken backward pass and gradient."""
        signals = signals or net.forward(x)
        errors = self.backward(net, signals, target, objective.loss)
        backprop.update(net, optimiser(self.gradient(objective, net, signals.outputs, errors)))
        return signals, errors
