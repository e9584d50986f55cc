"""Simulated annealing: a random search over the weights that uses no gradient, and sometimes goes uphill."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bpviz.engine.arrays import Array, Indices
from bpviz.validation import Range

TEMPERATURE = Range("temperature", 0, 1e6)
COOLING = Range("cooling", 0, 1, above_low=True)
JUMP = Range("jump", 0, 1e6, above_low=True)
MOVES = Range("moves", 1, 10_000, whole=True)


@dataclass(frozen=True)
class Annealing:
    """An epoch tries `moves` random changes of one parameter each, of about the size `jump`, and then cools."""

    temperature: float = 0.005
    cooling: float = 0.99
    jump: float = 1.0
    moves: int = 50

    def __post_init__(self) -> None:
        for bounds in (TEMPERATURE, COOLING, JUMP, MOVES):
            object.__setattr__(self, bounds.name, bounds.check(getattr(self, bounds.name)))

    def temperature_in(self, epoch: int | Indices) -> Array:
        """The temperature during an epoch, in the cost's own units."""
        temperature: Array = self.temperature * self.cooling ** np.maximum(epoch - 1, 0)
        return temperature

    def wander(
        self, cost: Callable[[Array], float], vector: Array, free: Indices, epoch: int, random: np.random.RandomState
    ) -> Iterator[Array]:
        """The parameters after each move. A move that raises the cost is kept with the chance exp(-rise / T)."""
        current, temperature = cost(vector), self.temperature_in(epoch)
        for place in free[random.randint(len(free), size=self.moves)]:
            trial = vector.copy()
            trial[place] += random.normal(0, self.jump)
            tried = cost(trial)
            if tried - current < temperature * random.exponential():  # the same as uniform < exp(-rise / T)
                vector, current = trial, tried
            yield vector
