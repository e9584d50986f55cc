"""Names for the arrays that the engine passes around."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def allow_overflow() -> np.errstate:
    """Silence NumPy's warnings, as a context or a decorator.

    A saturated sigmoid overflows on its way to the right answer, and divergence is a result that a run reports.
    """
    return np.errstate(all="ignore")
