"""Training an RBF network: choose the centres once, then train the output layer by gradient descent."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from bpviz.engine.arrays import Array
from bpviz.engine.backprop import Optimiser, Signals
from bpviz.engine.methods.base import Design
from bpviz.engine.methods.descent import Descent
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective
from bpviz.engine.radial import WIDTH, RadialNetwork, gaussian, squared_distances
from bpviz.engine.randomness import Purpose, initial_parameters, stream
from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import MAX_UNITS, Range, check_layers, finite_array, hidden_sizes

CENTERS = Range("centers", 1, MAX_UNITS, whole=True)
_CLUSTER_ROWS = 2000
_CLUSTER_ROUNDS = 15


@dataclass(frozen=True)
class RadialBasis(Descent):
    """A radial basis function network: fixed Gaussian hidden units, and a linear output trained by descent.

    Args:
        centers: How many centres to find by k-means, or a matrix with one centre in each row. Several counts make
            several layers, each with centres found among the outputs of the layer before.
        width: The Gaussians' σ. None means the mean distance from a centre to its nearest neighbour.
        rate, batch_size, reduce, momentum: As for `Descent`.

    Raises:
        InputError: If an argument is out of range or of the wrong type.
    """

    centers: int | Sequence[int] | Sequence[Sequence[float]] = 12
    width: float | None = None
    rate: float = field(default=0.1, kw_only=True)
    batch_size: int | None = field(default=1, kw_only=True)
    reduce: str = field(default="mean", kw_only=True)
    momentum: float = field(default=0.0, kw_only=True)

    name = "rbf"
    ranges = (*Descent.ranges, WIDTH)
    layered = takes_dropout = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.centers, Real):
            object.__setattr__(self, "centers", CENTERS.check(self.centers))
        elif isinstance(self.centers, list | tuple) and self.centers and all(map(np.isscalar, self.centers)):
            object.__setattr__(self, "centers", hidden_sizes([CENTERS.check(count) for count in self.centers]))
        else:
            given = finite_array(Message("name.centers"), self.centers, 2)
            CENTERS.check(len(given))
            object.__setattr__(self, "centers", tuple(map(tuple, given.tolist())))

    def initial_network(self, design: Design, x: Array) -> Network:
        given = np.array(self.centers)  # a count, counts, or a matrix of centres
        if given.ndim == 2 and given.shape[1] != x.shape[1]:
            raise InputError("center_width", found=given.shape[1], wanted=x.shape[1])
        counts = [len(given)] if given.ndim == 2 else given.ravel().tolist()
        matrices = [given.T if given.ndim == 2 else _cluster(x, counts[0], design.seed)]
        check_layers((*matrices[0].shape, *counts[1:], design.layers[-1]), design.biases)
        widths = [self.width or _spacing(matrices[0])]
        rows = x[stream(design.seed, Purpose.CENTERS).permutation(len(x))[:_CLUSTER_ROWS]]
        for count in counts[1:]:
            rows = gaussian(squared_distances(rows, matrices[-1]), widths[-1])
            matrices.append(_cluster(rows, count, design.seed))
            widths.append(self.width or _spacing(matrices[-1]))
        sizes = [centers.shape[1] for centers in matrices]
        weights, biases = initial_parameters((sizes[-1], design.layers[-1]), design.seed, design.epsilon, design.init)
        unused_biases = [np.zeros(units) for units in sizes]
        return RadialNetwork([*matrices, *weights], [*unused_biases, *biases] if design.biases else None, widths)

    def adopt(self, start: Network) -> Network:
        if not start.is_radial:
            raise InputError("radial_start")
        return start

    def train_on_batch(
        self, objective: Objective, net: Network, x: Array, target: Array, optimiser: Optimiser, signals: Signals | None
    ) -> tuple[Signals, list[Array]]:
        """The usual update, after the RBF network's own forward pass."""
        return super().train_on_batch(objective, net, x, target, optimiser, signals or net.forward(x))


def _spacing(centers: Array) -> float:
    """The mean distance from a centre to its nearest neighbour, or 1 if there is no neighbour."""
    distances = np.sqrt(squared_distances(centers.T, centers))
    nearest = np.where(distances > 0, distances, np.inf).min(axis=1).mean()
    return max(float(nearest), WIDTH.low) if np.isfinite(nearest) else 1.0


def _cluster(x: Array, count: int, seed: int) -> Array:
    """Centres as columns, by k-means on a sample of the distinct rows. With too few rows, each is a centre."""
    random = stream(seed, Purpose.CENTERS)
    rows = random.permutation(np.unique(x[random.permutation(len(x))[:_CLUSTER_ROWS]], axis=0))
    centers = rows[:count].copy()
    for _ in range(_CLUSTER_ROUNDS):
        nearest = ((centers**2).sum(axis=1) - 2 * rows @ centers.T).argmin(axis=1)
        for center in np.unique(nearest):
            centers[center] = rows[nearest == center].mean(axis=0)
    return centers.T
