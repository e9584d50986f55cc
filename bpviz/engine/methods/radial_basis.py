"""Training an RBF network: place the centres once, then descend on the output layer alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from bpviz.engine.arrays import Array
from bpviz.engine.methods.base import Design
from bpviz.engine.methods.descent import Descent
from bpviz.engine.network import Network
from bpviz.engine.radial import WIDTH, RadialNetwork, squared_distances
from bpviz.engine.randomness import Purpose, initial_parameters, stream
from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import MAX_UNITS, Range, check_layers, finite_array

CENTERS = Range("centers", 1, MAX_UNITS, whole=True)
_CLUSTER_ROWS = 2000
_CLUSTER_ROUNDS = 15


@dataclass(frozen=True)
class RadialBasis(Descent):
    """`centers` is a count to find by k-means, or the centres themselves, one to a row.

    Without a `width`, it is the mean distance from a centre to its nearest neighbour.
    """

    centers: int | Sequence[Sequence[float]] = 12
    width: float | None = None
    rate: float = field(default=0.1, kw_only=True)
    batch_size: int | None = field(default=1, kw_only=True)
    reduce: str = field(default="mean", kw_only=True)

    name = "rbf"
    ranges = (*Descent.ranges, WIDTH)
    layered = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.centers, Real):
            object.__setattr__(self, "centers", CENTERS.check(self.centers))
        else:
            given = finite_array(Message("name.centers"), self.centers, 2)
            CENTERS.check(len(given))
            object.__setattr__(self, "centers", tuple(map(tuple, given.tolist())))

    def initial_network(self, design: Design, x: Array) -> Network:
        centers = _cluster(x, self.centers, design.seed) if isinstance(self.centers, int) else np.array(self.centers).T
        if len(centers) != x.shape[1]:
            raise InputError("center_width", found=len(centers), wanted=x.shape[1])
        layers = (*centers.shape, design.layers[-1])
        check_layers(layers, design.biases)
        apart = np.sqrt(squared_distances(centers.T, centers))
        nearest = np.where(apart > 0, apart, np.inf).min(axis=1).mean()
        width = self.width or (float(nearest) if np.isfinite(nearest) else 1.0)
        weights, biases = initial_parameters(layers[1:], design.seed, design.epsilon)
        return RadialNetwork([centers, *weights], [np.zeros(layers[1]), *biases] if design.biases else None, width)

    def adopt(self, start: Network) -> Network:
        if not start.fixed_layers:
            raise InputError("radial_start")
        return start


def _cluster(x: Array, count: int, seed: int) -> Array:
    """k-means on a sample of the distinct rows. With fewer rows than centres, each row is a centre."""
    random = stream(seed, Purpose.CENTERS)
    rows = random.permutation(np.unique(x[random.permutation(len(x))[:_CLUSTER_ROWS]], axis=0))
    centers = rows[:count].copy()
    for _ in range(_CLUSTER_ROUNDS):
        nearest = ((centers**2).sum(axis=1) - 2 * rows @ centers.T).argmin(axis=1)
        for center in np.unique(nearest):
            centers[center] = rows[nearest == center].mean(axis=0)
    return centers.T
