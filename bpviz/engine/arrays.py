"""Type names for the engine's arrays, and how it treats overflow."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def allow_overflow() -> np.errstate:
    """Silence NumPy's floating-point warnings. Use it in a `with` statement, or as a decorator.

    A saturated sigmoid overflows on its way to the right answer, and a run reports divergence as its stop reason.
    """
    return np.errstate(all="ignore")
