"""Recognises a user's numbers as a quantity, whatever their layout, sign and usual factors."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from bpviz.diagnosis.lines.textbook import Quantity
from bpviz.engine.arrays import Array

MAX_LISTED = 20_000  # numbers of a quantity whose single rows and entries are recognised too


class Match(NamedTuple):
    """The user's `numbers` are `factor` times the quantity's numbers at `places`, in that order."""

    quantity: Quantity
    factor: float
    numbers: Array
    places: np.ndarray | slice


def usual_factors(rows: int, outputs: int, rates: Iterable[float] = ()) -> Array:
    """What a program may have multiplied a quantity by: a sign, the 2 of a square, a mean, and its learning rate."""
    plain = {
        two * mean / per for two, mean, per in product((1, 2, 0.5), (1, 1 / rows, rows), (1, outputs, 1 / outputs))
    }
    sizes = sorted(plain, key=lambda size: abs(np.log(size)))
    sizes += [abs(rate) * size for rate in rates for size in sorted(plain, key=lambda size: abs(np.log(size)))]
    return np.array([sign * size for size in sizes for sign in (1, -1)])


def laid_out_as(values: Array, shape: tuple[int, ...]) -> Iterator[Array]:
    """Each way in which an array can be a matrix of this shape: transposed, or without a row or column of biases."""
    values = values.squeeze()
    if values.ndim > 2:
        return
    matrix = np.atleast_2d(values)
    for way in (matrix, matrix.T):
        for part in (way, way[1:], way[:-1], way[:, 1:], way[:, :-1]):
            if part.shape == shape and (part is way or part.size > 1):
                yield part


def factor_between(values: Array, numbers: Array, factors: Array, tolerance: float) -> float | None:
    """The one of `factors` that turns `numbers` into `values`, if any does."""
    largest = np.unravel_index(np.nan_to_num(abs(numbers)).argmax(), numbers.shape)
    if not numbers[largest]:
        return None
    factor = values[largest] / numbers[largest]
    fits = abs(values - factor * numbers).max() <= tolerance * abs(values).max()
    return float(factor) if fits and np.isclose(factors, factor, rtol=10 * tolerance, atol=0).any() else None


class Matcher:
    """Finds the quantities that some numbers are, or are part of."""

    def __init__(self, quantities: Iterable[Quantity], factors: Array, tolerance: float) -> None:
        self._quantities, self._factors, self._tolerance = list(quantities), factors, tolerance
        self._known: dict[tuple[tuple[int, ...], bytes], list[Match]] = {}
        listed = [(n, one.numbers) for n, one in enumerate(self._quantities) if one.numbers.size <= MAX_LISTED]
        sizes = np.concatenate([np.zeros(0), *(abs(numbers).ravel() for _, numbers in listed)])
        owners = np.concatenate([np.zeros(0, int), *(np.full(numbers.size, n) for n, numbers in listed)])
        self._sizes, self._owners = np.sort(sizes), owners[np.argsort(sizes)]

    def __call__(self, values: Array) -> list[Match]:
        """The matches, with plain factors before others, and then in the order of the quantities."""
        if values.size > MAX_LISTED:
            return list(self._whole(values))
        if (key := (values.shape, values.tobytes())) not in self._known:
            found = list(self._whole(values)) if values.size > 1 else []
            found = found or list(self._parts(values.ravel()))
            self._known[key] = sorted(found, key=lambda match: not np.isclose(abs(match.factor), 1))
        return self._known[key]

    def _whole(self, values: Array) -> Iterator[Match]:
        for quantity in self._quantities:
            for way in laid_out_as(values, quantity.numbers.shape):
                if factor := factor_between(way, quantity.numbers, self._factors, self._tolerance):
                    yield Match(quantity, factor, way.ravel(), slice(None))
                    break

    def _parts(self, values: Array) -> Iterator[Match]:
        """The largest number says which quantities and factors are worth trying on the rest."""
        largest = abs(values).max()
        if not np.isfinite(largest) or is_trivial(values):
            return
        wanted = largest / abs(self._factors)
        ends = (np.searchsorted(self._sizes, wanted * (1 + side * self._tolerance)) for side in (-1, 1))
        first, last = ends
        tries = {(int(owner), n) for n in np.flatnonzero(first < last) for owner in self._owners[first[n] : last[n]]}
        found = set()
        for owner, n in sorted(tries):
            quantity, factor = self._quantities[owner], float(self._factors[n])
            if owner not in found and values.size < max(2, quantity.numbers.size) <= 2e6 / values.size:
                distances = np.nan_to_num(abs(values[:, None] - factor * quantity.numbers.ravel()), nan=np.inf)
                if distances.min(axis=1).max() <= self._tolerance * largest:
                    found.add(owner)
                    yield Match(quantity, factor, values, distances.argmin(axis=1))


def is_trivial(values: Array) -> bool:
    """Whether these are settings, counts or masks, and not results of arithmetic on the weights."""
    is_short = values.size == 1 and float(f"{values.item():.2g}") == values.item()  # such as a rate of 1e-6
    return is_short or bool(np.array_equal(values, values.round(4)))
