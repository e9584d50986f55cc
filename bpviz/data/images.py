"""Recognises rows that are square images. This decides only how they are drawn, and never changes the data."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import Array, Indices

MIN_SIDE, MAX_SIDE = 7, 64
MIN_ROWS, MAX_ROWS = 10, 300  # that recognition needs, and that it looks at
COURSE_SIDE = 20  # the digits of Ng's course have this side and, as is usual in Octave, run column by column


class ImageLayout(NamedTuple):
    """Where each input lies in a square image, and the values of a blank pixel and of a full one."""

    side: int
    places: Indices  # of each input, counted line by line; a table may lack the pixels that are always blank
    blank: float
    full: float

    def arranged(self, rows: Array) -> Array:
        """Rows with a value for each input as images, shaped (rows, side, side). A missing pixel is 0."""
        images = np.zeros((len(rows), self.side**2))
        images[:, self.places] = rows
        return images.reshape(-1, self.side, self.side)

    def brightness(self, rows: Array) -> Array:
        """Rows in the data's own units as images with values from 0 to 1."""
        return self.arranged((rows - self.blank) / (self.full - self.blank))


def image_layout(x: Array, names: Sequence[str], declared_side: int) -> ImageLayout | None:
    """The layout of rows in their own units, or None if they are not images.

    Rows with a `declared_side` run column by column. Others are recognised by their pixels, which resemble their
    neighbours both across and down.
    """
    blank, full = float(x.min()), float(x.max())
    if declared_side**2 == x.shape[1]:
        scale = (0.0, 1.0) if full < 2 else (blank, full)  # resampling leaves the digits a little beyond 0 and 1
        return ImageLayout(declared_side, _by_columns(np.arange(x.shape[1]), declared_side), *scale)
    side, places = _places(names)
    if not MIN_SIDE <= side <= MAX_SIDE or 2 * len(places) < side**2 or len(x) < MIN_ROWS or blank == full:
        return None
    layout = ImageLayout(side, places, blank, full)
    if not _neighbours_agree(layout.arranged((x - x.mean(axis=0)) / (full - blank)).reshape(len(x), -1), side):
        return None
    return layout._replace(places=_by_columns(places, side)) if side == COURSE_SIDE else layout


def _by_columns(places: Indices, side: int) -> Indices:
    return places % side * side + places // side


def _places(names: Sequence[str]) -> tuple[int, Indices]:
    """The side of the image, and each input's place. Names such as pixel12 give it even if some pixels are missing."""
    numbered = [re.fullmatch(r"\D*([0-9]{1,5})", name) for name in names]
    numbers = np.array([int(found[1]) for found in numbered if found], np.intp)
    side = math.isqrt(len(names))
    if side**2 == len(names) or len(numbers) < len(names) or (np.diff(numbers) <= 0).any():
        return side if side**2 == len(names) else 0, np.arange(len(names))
    side = math.ceil(math.sqrt(numbers[-1]))
    first = int(numbers[-1] == side**2)
    return side if numbers[0] >= first else 0, numbers - first


def _neighbours_agree(centred: Array, side: int) -> bool:
    """Whether an input correlates with the next, and with the one a line further on more than with those near that."""

    def correlation(lag: int) -> float:
        return float(np.vdot(centred[:, :-lag], centred[:, lag:]) / (np.vdot(centred, centred) or 1.0))

    beside = max(correlation(side - 1), correlation(side + 1), correlation(side // 2) + 0.15)
    return correlation(1) > 0.2 and correlation(side) > max(0.2, beside)
