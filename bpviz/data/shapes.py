"""Generated data. Each function draws `count` rows that lie within about ±1, blurred by `noise`."""

import numpy as np
from numpy.random import RandomState

from bpviz.data.prepare import Raw
from bpviz.engine.arrays import Array


def _classes(count: int, classes: int) -> Array:
    return (np.arange(count) % classes).astype(np.float64)


def _on_plane(x1: Array, x2: Array, target: Array, noise: float, random: RandomState) -> Raw:
    points = np.column_stack([x1, x2]) + random.normal(0, noise, (len(target), 2))
    return Raw(points, target, "ABC"[: int(target.max()) + 1])


def circle(count: int, noise: float, random: RandomState) -> Raw:
    """A disc inside a ring."""
    inner = _classes(count, 2)
    radius = np.where(inner, 0.45 * np.sqrt(random.uniform(0, 1, count)), random.uniform(0.7, 1, count))
    angle = random.uniform(0, 2 * np.pi, count)
    return _on_plane(radius * np.cos(angle), radius * np.sin(angle), inner, noise, random)


def moons(count: int, noise: float, random: RandomState) -> Raw:
    """Two half circles that reach into each other."""
    target = _classes(count, 2)
    side, angle = 1 - 2 * target, random.uniform(0, np.pi, count)
    return _on_plane(side * (np.cos(angle) - 0.5) / 1.5, side * (np.sin(angle) - 0.25) / 1.5, target, noise, random)


def spiral(count: int, noise: float, random: RandomState) -> Raw:
    """Two arms, each of one and a half turns."""
    target = _classes(count, 2)
    radius = np.sqrt(np.linspace(0.01, 1, count))  # the root spaces the points evenly along an arm
    angle = 3 * np.pi * radius + np.pi * target
    return _on_plane(radius * np.cos(angle), radius * np.sin(angle), target, noise / 2, random)


def blobs(count: int, noise: float, random: RandomState) -> Raw:
    """Three clouds at the corners of a triangle."""
    target = _classes(count, 3)
    angle = np.pi / 2 + 2 * np.pi / 3 * target
    return _on_plane(0.6 * np.cos(angle), 0.6 * np.sin(angle), target, 0.12 + noise, random)


def sine(count: int, noise: float, random: RandomState) -> Raw:
    """One period of y = sin(πx)."""
    x = np.sort(random.uniform(-1, 1, count))
    return Raw(x[:, None], np.sin(np.pi * x) + random.normal(0, noise, count), feature_names=["x"])
