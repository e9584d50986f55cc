"""A radial basis function (RBF) network: fixed Gaussian units around centres, and a linear output that learns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bpviz.engine.activations import gaussian
from bpviz.engine.arrays import Array
from bpviz.engine.methods.descent import Descent
from bpviz.engine.network import Network, Signals
from bpviz.engine.randomness import Purpose, stream
from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import MAX_UNITS, Range, finite_array

CENTERS = Range("centers", 1, MAX_UNITS, whole=True)
WIDTH = Range("width", 1e-6, 1e6)
_CLUSTER_ROWS = 2000
_CLUSTER_ROUNDS = 15


def squared_distances(x: Array, centers: Array) -> Array:
    """From each row to each centre; a centre is a column. Shape: (rows, centres)."""
    gaps: Array = np.column_stack([((x - center) ** 2).sum(axis=1) for center in centers.T])  # eq: distance
    return gaps


class RadialNetwork(Network):
    """Column j of `weights[0]` is the centre of hidden unit j. Those units have no bias, so `biases[0]` is unused."""

    __slots__ = ("width",)
    fixed_layers = 1

    def __init__(self, weights: Sequence[ArrayLike], biases: Sequence[ArrayLike] | None, width: float) -> None:
        super().__init__(weights, biases, output="linear")
        self.activation, self.width = "gaussian", WIDTH.check(width)

    def forward(self, x: Array) -> Signals:
        """A hidden unit's net input is the row's squared distance from its centre."""
        distance = squared_distances(x, self.weights[0])
        hidden = gaussian(distance, self.width)
        output = hidden.dot(self.weights[1]) + (self.biases[1] if self.biases else 0.0)  # eq: radial-output
        return Signals([distance, output], [x, hidden, output])

    def with_parameters(self, weights: Sequence[Array], biases: Sequence[Array] | None) -> Self:
        """The same width with other numbers."""
        net = super().with_parameters(weights, biases)
        net.width = self.width
        return net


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

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.centers, Real):
            object.__setattr__(self, "centers", CENTERS.check(self.centers))
        else:
            given = finite_array(Message("name.centers"), self.centers, 2)
            CENTERS.check(len(given))
            object.__setattr__(self, "centers", tuple(map(tuple, given.tolist())))
        if self.width is not None:
            object.__setattr__(self, "width", WIDTH.check(self.width))

    def place(self, x: Array, seed: int) -> tuple[Array, float]:
        """The centres, as columns, and the width for these rows."""
        centers = _cluster(x, self.centers, seed) if isinstance(self.centers, int) else np.array(self.centers).T
        if len(centers) != x.shape[1]:
            raise InputError("center_width", found=len(centers), wanted=x.shape[1])
        apart = np.sqrt(squared_distances(centers.T, centers))
        nearest = np.where(apart > 0, apart, np.inf).min(axis=1).mean()
        return centers, self.width or (float(nearest) if np.isfinite(nearest) else 1.0)

    def update(
        self, net: Network, outputs: list[Array], errors: list[Array], decay: float, train_biases: bool
    ) -> Network:
        """Descent on the output layer alone."""
        last = net.with_parameters(net.weights[1:], net.biases and net.biases[1:])
        last = super().update(last, outputs[1:], errors[1:], decay, train_biases)
        biases = net.biases and last.biases and [net.biases[0], *last.biases]
        return net.with_parameters([net.weights[0], *last.weights], biases)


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
