"""Names for the arrays that the engine passes around."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]


@lru_cache(maxsize=16)
def ones(count: int) -> Array:
    """A read-only vector of ones, made once, since every update asks for it."""
    vector = np.ones(count)
    vector.flags.writeable = False
    return vector


def allow_overflow() -> np.errstate:
    """Silence NumPy's warnings, as a context or a decorator.

    A saturated sigmoid overflows on its way to the right answer, and divergence is a result that a run reports.
    """
    return np.errstate(all="ignore")
