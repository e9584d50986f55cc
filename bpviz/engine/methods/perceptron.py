"""The perceptron rule, Δw = ℓ (T - O) x, for step units."""

from dataclasses import dataclass, field

from bpviz.engine.arrays import Array
from bpviz.engine.methods.base import Design
from bpviz.engine.methods.descent import Descent
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective
from bpviz.errors import InputError


@dataclass(frozen=True)
class PerceptronRule(Descent):
    """The perceptron rule: an update after every row, with step units and T - O as the error.

    This is not gradient descent, since a step's derivative is 0. It needs `Config(hidden=())`, or a `start` network.

    Args:
        rate: The learning rate.

    Raises:
        InputError: If the rate is not a positive number.
    """

    rate: float = 0.1
    batch_size: int | None = field(default=1, init=False, repr=False)
    reduce: str = field(default="mean", init=False, repr=False)
    momentum: float = field(default=0.0, init=False, repr=False)

    name = "perceptron"
    layered = uses_gradient = takes_dropout = False

    def initial_network(self, design: Design, x: Array) -> Network:
        if len(design.layers) > 2:
            raise InputError("perceptron_hidden")
        return self.adopt(super().initial_network(design, x))

    def adopt(self, start: Network) -> Network:
        """The same weights with step units, whatever activations the network had."""
        return Network(start.weights, start.biases, "step", "step")

    def check(self, objective: Objective) -> None:
        if objective.penalty:
            raise InputError("perceptron_penalty")
