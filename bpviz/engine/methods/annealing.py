"""Simulated annealing: a random search over the weights that uses no gradient, and sometimes goes uphill."""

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
    """An epoch tries `moves` random changes of one parameter each, of about the size `jump`, and then cools."""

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
        """A move that raises the cost is kept with the chance exp(-rise / T)."""
        random = stream(epoch.seed, Purpose.MOVES, epoch.offset + epoch.number)
        free = np.flatnonzero(objective.trainable)
        current, temperature = objective.cost(net), self.temperature_in(epoch.number)
        for place in free[random.randint(len(free), size=self.moves)]:
            parameters = net.unroll()
            parameters[place] += random.normal(0, self.jump)
            tried = objective.cost(trial := net.roll(parameters))
            if tried - current < temperature * random.exponential():  # the same as uniform < exp(-rise / T)
                net, current = trial, tried
            yield net, state, None

    def curves(self, cost: Array) -> dict[str, Array]:
        return {"best_cost": np.minimum.accumulate(cost), "temperature": self.temperature_in(np.arange(len(cost)))}
