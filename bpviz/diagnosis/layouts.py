"""The ways in which a user's arrays can be the layers of a network. Their numbers decide among them later."""

import math
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpviz.diagnosis.report import Block, say
from bpviz.diagnosis.trees import Path, by_layer, role
from bpviz.engine.arrays import Array, Indices
from bpviz.engine.network import Network
from bpviz.runs.logged import UsersNetwork
from bpviz.text import Message

MAX_LAYOUTS = 8
_MAX_CHAINS = 4000  # layers of one unit make many, since their weights look like biases
Chain = tuple[list[Indices], list[Indices], int]  # the weights, the other vectors, and how many matrices are transposed


class Layout(NamedTuple):
    """`places` has, for each of a network's parameters, its index among the user's numbers, or -1 if they have none."""

    sizes: tuple[int, ...]
    places: Indices
    biased: bool
    columns: bool = False  # examples are columns
    flipped: bool = False  # a weight matrix has a row for each unit
    bias_column: int | None = None  # where it holds the biases too
    doubt: int = 0  # how unusual this way is
    thresholds: bool = False  # the user's biases are subtracted from the net input

    def network(self, kinds: Sequence[str]) -> Network:
        """A network of zeros with these activations. Raises `InputError` if it is too large to check."""
        UsersNetwork.check_size(self.sizes, self.biased)
        weights = [np.zeros(shape) for shape in pairwise(self.sizes)]
        biases = [np.zeros(size) for size in self.sizes[1:]] if self.biased else None
        return UsersNetwork(weights, biases, tuple(kinds[:-1]), kinds[-1])

    def vector(self, numbers: NDArray[Any]) -> Array:
        """The user's numbers in the network's order, along the last axis."""
        vector: Array = numbers.take(self.places, axis=-1).astype(np.float64, copy=False)
        for name, part in self._all_slices().items():
            if self.places[part.start] < 0:
                vector[..., part] = 0
            elif self.thresholds and name.startswith("b"):
                vector[..., part] *= -1
        return vector

    def positions(self) -> Indices:
        """The inverse of `places`: for each of the user's numbers, its index among the network's parameters."""
        theirs = np.flatnonzero(self.places >= 0)
        positions = np.empty(len(theirs), np.intp)
        positions[self.places[theirs]] = theirs
        return positions

    def slices(self) -> dict[str, slice]:
        """Where each of the user's blocks is among the network's parameters, by its name: "b1", "W1", "b2"…"""
        return {name: part for name, part in self._all_slices().items() if self.places[part.start] >= 0}

    def blocks(self) -> NDArray[np.str_]:
        """The name of each parameter's block. A bias that the user does not have gets ""."""
        names = np.full(len(self.places), "", f"U{len(str(len(self.sizes))) + 1}")
        for name, part in self.slices().items():
            names[part] = name
        return names

    def _all_slices(self) -> dict[str, slice]:
        slices, start = {}, 0
        for layer, (inputs, units) in enumerate(pairwise(self.sizes), 1):
            for letter, size in {"b": units if self.biased else 0, "W": inputs * units}.items():
                if size:
                    slices[f"{letter}{layer}"] = slice(start, start := start + size)
        return slices

    def rows(self, x: NDArray[Any]) -> Array:
        """Inputs with a row for each example."""
        return _by_rows(x, self.sizes[0], self.columns)

    def targets(self, y: NDArray[Any], count: int, classes: NDArray[Any] | None = None) -> Array | None:
        """Targets with a row for each example, from numbers or from class labels. None if they do not fit."""
        outputs = self.sizes[-1]
        if y.dtype.kind in "fiub" and y.size == count * outputs and (classes is None or outputs > 1):
            return _by_rows(y, outputs, self.columns)
        classes = self.classes(y) if classes is None else classes
        chosen = y.reshape(-1, 1) == classes
        fits = y.size == count and len(classes) == max(2, outputs) and chosen.any(axis=1).all()
        return chosen[:, -outputs:].astype(np.float64) if fits else None

    def classes(self, y: NDArray[Any]) -> NDArray[Any]:
        """What the outputs stand for. Numbers count from 0, or as in Octave from 1."""
        count = max(2, self.sizes[-1])
        return np.arange(count) + (y.max() == count) if y.dtype.kind in "fiu" else np.unique(y)

    def stated(self) -> Block:
        """What was assumed."""
        where = {None: "apart", 0: "first", -1: "last"}[self.bias_column] if self.biased else "none"
        where = "thresholds" if self.thresholds else where
        return say(
            "layout.read",
            layers="-".join(map(str, self.sizes)),
            weights=Message(f"diagnose.layout.{'by_unit' if self.flipped else 'by_input'}"),
            biases=Message(f"diagnose.layout.{where}"),
            examples=Message(f"diagnose.layout.{'columns' if self.columns else 'rows'}"),
        )


def _by_rows(values: NDArray[Any], width: int, columns: bool) -> Array:
    upright = values.ndim == 2 and len(values) == width and (columns or values.shape[1] != width)
    return np.array(values.T if upright else values, np.float64).reshape(-1, width)


def numbered(shapes: Sequence[tuple[int, ...]]) -> list[Indices]:
    """Arrays of these shapes that count through all their numbers."""
    starts = np.cumsum([0, *map(math.prod, shapes)])
    return [np.arange(*ends).reshape(shape) for ends, shape in zip(pairwise(starts), shapes, strict=True)]


def arranged(weights: Sequence[Indices], biases: Sequence[Indices | None]) -> Layout:
    """From each layer's numbered weights, with a row for each input, and its biases."""
    biased, parts = any(vector is not None for vector in biases), []
    for matrix, vector in zip(weights, biases, strict=True):
        parts += [np.full(matrix.shape[1] * biased, -1) if vector is None else vector, matrix]
    sizes = (len(weights[0]), *(matrix.shape[1] for matrix in weights))
    return Layout(sizes, np.concatenate(parts, axis=None), biased)


def layouts(shapes: dict[Path, tuple[int, ...]], x: NDArray[Any], y: NDArray[Any]) -> list[Layout]:
    """All that fit the shapes of the parameters and of the data, the most usual first."""
    arrays = dict(zip(shapes, numbered(list(shapes.values())), strict=True))
    found: dict[object, Layout] = {}
    orders = dict.fromkeys([tuple(shapes), tuple(sorted(shapes, key=by_layer)), tuple(reversed(shapes))])
    ways = []  # whether examples are columns, and the number of inputs
    if x.ndim and x.size and x.dtype.kind in "fiub":
        ways = [(False, math.prod(x.shape[1:])), (True, len(x))][: 2 if x.ndim <= 2 else 1]
    for (later, order), (columns, inputs), flipped in product(enumerate(orders), ways, (False, True)):
        chains = _chains([(arrays[path], role(path)) for path in order], inputs, flipped, ([], [], 0))
        likely = nsmallest(200, islice(chains, _MAX_CHAINS), key=lambda one: one[2] + len(one[0]) - len(one[1]))
        for (weights, vectors, turned), place in product(likely, (0, -1)):
            layout = _with_biases(weights, vectors, inputs, place)
            if layout and (targets := layout.targets(y, x.size // inputs)) is not None:
                # Class numbers are usually a flat list, in which every class occurs.
                odd_labels = targets.size > y.size and (y.ndim > 1 or not targets.any(axis=0).all())
                doubt = layout.doubt + turned + later + 3 * odd_labels
                layout = layout._replace(columns=columns, flipped=flipped, doubt=doubt)
                key = (layout.sizes, layout.places.tobytes(), columns)
                found[key] = min(found.get(key, layout), layout, key=lambda one: one.doubt)
    return sorted(found.values(), key=lambda one: (one.doubt, len(one.sizes)))[:MAX_LAYOUTS]


def with_thresholds(found: Sequence[Layout]) -> list[Layout]:
    """These layouts, and then those of them that have biases, with the biases subtracted: z = W x − θ."""
    return [*found, *(layout._replace(thresholds=True) for layout in found if layout.biased)]


def _chains(rest: list[tuple[Indices, str]], size: int, flipped: bool, chain: Chain) -> Iterator[Chain]:
    """Each array is the next layer's weights, perhaps with a row of biases, or it is set aside as a vector."""
    weights, vectors, turned = chain
    if not rest:
        if len(vectors) <= len(weights):
            yield chain
        return
    (array, named), *others = rest
    if named != "weight" and max(array.shape, default=1) == array.size:
        yield from _chains(others, size, flipped, (weights, [*vectors, array.ravel()], turned))
    matrix = array.reshape(len(np.atleast_1d(array)), -1)
    usual = matrix.T if flipped and array.ndim == 2 else matrix
    for other_way, way in enumerate((usual, usual.T) if named != "bias" and array.ndim <= 2 else ()):
        if len(way) in (size, size + 1):
            yield from _chains(
                others, way.shape[1], flipped, ([*weights, way], vectors, turned + other_way + (array.ndim < 2))
            )


def _with_biases(weights: list[Indices], vectors: list[Indices], inputs: int, place: int) -> Layout | None:
    matrices, biases, waiting, inside = [], [], list(vectors), 0
    for matrix, size in zip(weights, [inputs, *(matrix.shape[1] for matrix in weights)], strict=False):
        holds = len(matrix) > size
        matrices.append(np.delete(matrix, place, axis=0) if holds else matrix)
        apart = waiting.pop(0) if not holds and waiting and len(waiting[0]) == matrix.shape[1] else None
        biases.append(matrix[place] if holds else apart)
        inside += holds
    if waiting or not weights or (inside and vectors):
        return None
    some = 0 < sum(vector is None for vector in biases) < len(biases)
    return arranged(matrices, biases)._replace(bias_column=place if inside else None, doubt=some + bool(inside))
