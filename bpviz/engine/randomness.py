"""All random numbers. Each stream is seeded by (seed, purpose, epoch), so any epoch can be replayed by itself."""

import math
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

import numpy as np

from bpviz.engine.arrays import Array, Indices
from bpviz.validation import Range

SEED = Range("seed", 0, 2**32 - 1, whole=True)
_BLOCK_ROWS = 2048  # changing this would change every shuffled run


class Purpose(IntEnum):
    """What a random stream is used for. Changing one of these numbers would change every seeded run."""

    WEIGHTS = 0
    SHUFFLE = 1
    POINTS = 2
    SPLIT = 3
    MOVES = 4
    CENTERS = 5
    DROPOUT = 6


def _bit_generator(seed: int, purpose: Purpose, epoch: int) -> np.random.PCG64:
    return np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(purpose.value, epoch)))


def stream(seed: int, purpose: Purpose, epoch: int = 0) -> np.random.RandomState:
    """A seeded `RandomState`. NumPy keeps its numbers the same between versions, unlike those of `Generator`."""
    return np.random.RandomState(_bit_generator(seed, purpose, epoch))


def shuffled_rows(seed: int, epoch: int, count: int) -> Indices:
    """The order in which one epoch visits `count` rows.

    Seeding a stream takes as long as a small update, so a small data set is shuffled for a block of epochs at once.
    """
    epochs = max(1, _BLOCK_ROWS // count)
    order: Indices = _shuffled_block(seed, epoch // epochs, epochs, count)[epoch % epochs]
    return order


@lru_cache(maxsize=4)
def _shuffled_block(seed: int, block: int, epochs: int, count: int) -> Indices:
    orders = _bit_generator(seed, Purpose.SHUFFLE, block).random_raw((epochs, count)).argsort(kind="stable")
    orders.flags.writeable = False
    return orders


# The variance of a normal weight, from the units before and after it: He et al. (2015), and Glorot and Bengio (2010).
VARIANCES: dict[str, Callable[[int, int], float]] = {
    "he": lambda inputs, _: 2 / inputs,
    "xavier": lambda inputs, units: 2 / (inputs + units),
}
INITS = ("scaled", *VARIANCES)


def initial_parameters(
    layers: Sequence[int], seed: int, epsilon: float | None, init: str = "scaled"
) -> tuple[list[Array], list[Array]]:
    """Random initial weights and biases for layers of these sizes.

    With `init="scaled"` both are uniform in ±ε, and without an ε each layer gets sqrt(6 / (inputs + units)). With a
    name from `VARIANCES`, the weights are normal and the biases 0.
    """
    random = stream(seed, Purpose.WEIGHTS)
    if variance := VARIANCES.get(init):
        normal = [random.normal(0, math.sqrt(variance(*shape)), shape) for shape in pairwise(layers)]
        return normal, [np.zeros(units) for units in layers[1:]]
    weights, biases = [], []
    for inputs, units in pairwise(layers):
        limit = math.sqrt(6 / (inputs + units)) if epsilon is None else epsilon
        weights.append(random.uniform(-limit, limit, (inputs, units)) + 0.0)  # adding 0 turns -0 into 0
        biases.append(random.uniform(-limit, limit, units) + 0.0)
    return weights, biases
