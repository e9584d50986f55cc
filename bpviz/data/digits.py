"""The 5,000 handwritten digits of Ng's exercise 4, rebuilt from MNIST, and drawn digits made to look like them."""

from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from bpviz.data.prepare import Raw
from bpviz.engine.arrays import Array

SIDE = 20
LABELS = "1234567890"  # the course counts from 1, so its tenth output means 0
_MNIST_SIDE = 28
_PEN = 2.6  # a usual stroke's width, in MNIST's pixels


def digits() -> Raw:
    """The 5,000 × 400 matrix of Ng's course, with its labels."""
    with (files("bpviz.data") / "files" / "digits.npz").open("rb") as file, np.load(file) as stored:
        images, written = stored["images"], stored["labels"].astype(np.float64)
    names = [f"({row + 1}, {column + 1})" for column in range(SIDE) for row in range(SIDE)]
    return Raw(_shrink(images.reshape(-1, _MNIST_SIDE, _MNIST_SIDE) / 255), (written - 1) % 10, LABELS, names, SIDE)


def _shrink(images: Array) -> Array:
    """Octave's antialiased bicubic resize, unclipped, then each image column by column.

    The course's trained weights give its printed costs only with exactly this kernel (Keys, a = -0.5).
    """
    ratio = _MNIST_SIDE / SIDE
    sources = np.arange(-4, _MNIST_SIDE + 4)
    gap = np.abs(((np.arange(SIDE) + 0.5) * ratio - 0.5)[:, None] - sources) / ratio
    kernel = np.where(gap <= 1, (1.5 * gap - 2.5) * gap**2 + 1, ((2.5 - 0.5 * gap) * gap - 4) * gap + 2) * (gap < 2)
    replicate_edges = np.eye(_MNIST_SIDE)[sources.clip(0, _MNIST_SIDE - 1)]
    resize = kernel / kernel.sum(axis=1, keepdims=True) @ replicate_edges
    small: Array = resize @ images @ resize.T
    return small.transpose(0, 2, 1).reshape(len(images), -1)


def from_strokes(strokes: Sequence[Array]) -> Array:
    """A drawn digit as one row. Each stroke is a path of (x, y) points, of any size and anywhere.

    As in MNIST, the digit is fitted into a box of 20 pixels, and its centre of mass goes to the middle.
    """
    points = np.concatenate(strokes)
    scale = (20 - _PEN) / max(np.ptp(points, axis=0).max(), 1e-9)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    starts = (np.concatenate(strokes) - middle) * scale + 14
    ends = (np.concatenate([[*stroke[1:], stroke[-1]] for stroke in strokes]) - middle) * scale + 14
    pixels = np.indices((_MNIST_SIDE, _MNIST_SIDE), np.float64)[::-1].reshape(2, -1).T
    shift = 14 - np.average(pixels, axis=0, weights=_ink(pixels, starts, ends))
    return _shrink(_ink(pixels, starts + shift, ends + shift).reshape(1, _MNIST_SIDE, _MNIST_SIDE))


def _ink(pixels: Array, starts: Array, ends: Array) -> Array:
    """How much of each pixel the pen covers, from its distance to the nearest piece of a stroke."""
    along, offset = ends - starts, pixels[:, None] - starts
    share = ((offset * along).sum(axis=2) / np.maximum((along**2).sum(axis=1), 1e-12)).clip(0, 1)
    distance = np.linalg.norm(offset - share[..., None] * along, axis=2).min(axis=1)
    ink: Array = (_PEN / 2 + 0.5 - distance).clip(0, 1)
    return ink
