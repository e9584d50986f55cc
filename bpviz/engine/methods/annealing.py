"""Simulated annealing: a random search over the weights that uses no gradient, and sometimes accepts a higher cost."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bpviz.engine.arrays import Array, Indices
from bpviz.engine.methods.base import Epoch, Method, Update
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective
from bpviz.engine.randomness import Purpose, stream
from bpviz.validation import Range

TEMPERATURE = Range("temperature", 0, 1e6)
COOLING = Range("cooling", 0, 1, above_low=True)
JUMP = Range("jump", 0, 1e6, above_low=True)
MOVES = Range("moves", 1, 10_000, whole=True)


@dataclass(frozen=True)
class Annealing(Method):
    """Simulated annealing. Each move changes one random parameter, and is then accepted or undone.

    Args:
        temperature: The temperature in the first epoch, in the cost's units.
        cooling: The factor by which the temperature is multiplied after each epoch.
        jump: The standard deviation of a move.
        moves: The moves that are tried in one epoch.

    Raises:
        InputError: If an argument is out of range or of the wrong type.
    """

    temperature: float = 0.005
    cooling: float = 0.99
    jump: float = 1.0
    moves: int = 50

    name = "annealing"
    ranges = (TEMPERATURE, COOLING, JUMP, MOVES)
    uses_gradient = False

    @property
    def passes(self) -> int:
        return self.moves

    def temperature_in(self, epoch: int | Indices) -> Array:
        """The temperature during an epoch, in the cost's own units."""
        temperature: Array = self.temperature * self.cooling ** np.maximum(epoch - 1, 0)
        return temperature

    def updates(self, objective: Objective, net: Network, state: Array, epoch: Epoch) -> Iterator[Update]:
        """Try each move. One that raises the cost is accepted with probability exp(-rise / temperature)."""
        random = stream(epoch.seed, Purpose.MOVES, epoch.offset + epoch.number)
        trainable = np.flatnonzero(objective.trainable)
        cost, temperature = objective.cost(net), self.temperature_in(epoch.number)
        for index in trainable[random.randint(len(trainable), size=self.moves)]:
            parameters = net.unroll()
            parameters[index] += random.normal(0, self.jump)
            trial = net.roll(parameters)
            trial_cost = objective.cost(trial)
            if trial_cost - cost < temperature * random.exponential():  # the same as uniform < exp(-rise / T)
                net, cost = trial, trial_cost
            yield net, state, None

    def curves(self, cost: Array) -> dict[str, Array]:
        return {"best_cost": np.minimum.accumulate(cost), "temperature": self.temperature_in(np.arange(len(cost)))}
