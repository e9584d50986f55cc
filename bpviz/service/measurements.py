"""A cache for the slow computations behind charts. A request does one time slice, and the next one continues."""

from collections.abc import Callable, Hashable, Sequence
from threading import Lock
from time import perf_counter

import numpy as np
from numpy.typing import ArrayLike

from bpviz.engine.arrays import Array
from bpviz.views.common.request import UnfinishedError

MAX_BYTES = 16_000_000
_ROW_OVERHEAD = 200  # bytes that Python and NumPy spend on one small array in a dict


class MeasurementCache:
    """Measured values by the measurement's name and the item. The least recently used names are evicted first."""

    def __init__(self) -> None:
        self._rows: dict[Hashable, dict[int, Array]] = {}
        self._lock = Lock()

    def measure(
        self, name: Hashable, items: Sequence[int], measurement: Callable[[int], ArrayLike], deadline: float
    ) -> Array:
        """A row of values for each item. Raises `UnfinishedError` at the deadline, after at least one new item."""
        rows = self._known(name)
        missing = [item for item in items if item not in rows]
        for item in missing:
            rows[item] = np.array(measurement(item), np.float64)
            if perf_counter() > deadline and item != missing[-1]:
                raise UnfinishedError(len(items) - len(missing) + missing.index(item) + 1, len(items))
        return np.array([rows[item] for item in items])

    def _known(self, name: Hashable) -> dict[int, Array]:
        with self._lock:
            rows = self._rows.pop(name, {})
            sizes = {other: _bytes_of(some) for other, some in self._rows.items()}
            while sum(sizes.values()) > MAX_BYTES:
                oldest = next(iter(sizes))
                del sizes[oldest], self._rows[oldest]
            self._rows[name] = rows
            return rows


def _bytes_of(rows: dict[int, Array]) -> int:
    measured = list(rows.values())  # a copy, since another thread may be adding to them
    return (len(measured) + 1) * (_ROW_OVERHEAD + (measured[0].nbytes if measured else 0))
