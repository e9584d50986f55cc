"""Generates a student's problem from their name.

Printed sheets and their links depend on these numbers, so neither the ranges nor the order of the draws may change.
"""

import re
import unicodedata
from collections.abc import Sequence
from hashlib import shake_256
from itertools import count, pairwise
from numbers import Integral
from typing import NamedTuple

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import Array
from bpviz.engine.losses import loss_for
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.typed import plain_signs, write_value
from bpviz.validation import quote

SIZES = ("2-1", "2-2-1", "3-2-1", "2-3-1", "2-2-2", "3-3-2", "2-2-2-1", "3-3-2-2")  # those that a menu offers
MAX_CHARACTERS = 100
MAX_HIDDEN_LAYERS, MAX_UNITS, MAX_PARAMETERS = 3, 8, 60
MIN_MOVE = 0.0015  # so that a move still shows after rounding to three decimals
# The first layer's net inputs are whole hundredths. These ends lie between two, where no rounding error can decide.
NET_INPUTS = (0.055, 1.995)
# Each hidden layer shrinks the errors, so these go by the number of them. They are in tenths.
_INPUTS = ((3, 9), (3, 9), (4, 9), (6, 9))
_ONWARD_WEIGHTS = ((1, 9), (1, 9), (5, 15), (15, 22))  # those after the first layer
_REPAIRS = 20


class Problem(NamedTuple):
    """One row, for sigmoid units under squared error."""

    net: Network
    x: Array
    y: Array
    rate: float

    def experiment(self) -> Experiment:
        """The experiment that makes this problem's one update."""
        numbers = {
            "x": [self.x.tolist()],
            "y": [self.y.tolist()],
            "w": [weights.tolist() for weights in self.net.weights],
            "theta": [[biases.tolist()] for biases in self.net.biases or ()],
            "rate": self.rate,
        }
        texts = {name: write_value(value) for name, value in numbers.items()}
        return Experiment({"dataset": "typed", "init": "typed", "epochs": "1", **texts})


def read_name(text: object) -> str:
    """A name or a student number as it is printed: on one line, with single spaces."""
    if isinstance(text, Integral) and not isinstance(text, bool):
        text = str(text) if abs(int(text)) < 10**MAX_CHARACTERS else "9" * (MAX_CHARACTERS + 1)
    if not isinstance(text, str):
        raise InputError("type", name="text", wanted="str / int", value=quote(text))
    name = unicodedata.normalize("NFC", " ".join(re.sub("[\0-\x1f\x7f-\x9f\ud800-\udfff]", " ", text).split()))
    if len(name) > MAX_CHARACTERS:
        raise InputError("sheet_name_long", value=quote(name), limit=MAX_CHARACTERS)
    if not identity(name):
        raise InputError("sheet_name_empty")
    return name


def identity(name: str) -> str:
    """The form of a name that seeds the problem. It ignores case, spacing, Unicode variants and invisible marks."""
    visible = re.sub("[\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]", "", name)
    return " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold()).split())


def read_size(size: object) -> tuple[int, ...]:
    """The units of every layer, from a sequence or from a text such as "2-2-1", if a sheet can have them."""
    sizes = size.tolist() if isinstance(size, np.ndarray) else size
    if isinstance(sizes, str):
        parts = re.split(r"[-,、x×\s]+", plain_signs(sizes).strip(" ()[]"))
        sizes = [int(part) if re.fullmatch("[0-9]{1,9}", part) else part for part in parts]
    listed = sizes if isinstance(sizes, Sequence) and not isinstance(sizes, bytes) else ()
    if len(listed) < 2 or not all(isinstance(n, Integral) and not isinstance(n, bool) and int(n) > 0 for n in listed):
        raise InputError("sheet_size", value=quote(size))
    layers = tuple(map(int, listed))
    if len(layers) - 2 > MAX_HIDDEN_LAYERS:
        raise InputError("sheet_deep", limit=MAX_HIDDEN_LAYERS)
    if max(layers) > MAX_UNITS or sum((inputs + 1) * units for inputs, units in pairwise(layers)) > MAX_PARAMETERS:
        raise InputError("sheet_large", value=quote(size), units=MAX_UNITS, limit=MAX_PARAMETERS)
    return layers


def write_size(layers: Sequence[int]) -> str:
    """The layer sizes as a link has them, such as "2-2-1"."""
    return "-".join(map(str, layers))


class _HashRandom:
    """Random numbers from a hash, so that they are the same on every platform and release of NumPy."""

    def __init__(self, seed: str) -> None:
        self._seed, self._draws = seed, count()

    def whole(self, low: int, high: int, size: int) -> Array:
        digest = shake_256(f"{next(self._draws)} {self._seed}".encode()).digest(2 * size)
        return low + np.frombuffer(digest, "<u2").astype(np.float64) % (high - low + 1)

    def tenths(self, low: int, high: int, size: int) -> Array:
        return self.whole(low, high, size) * (2 * self.whole(0, 1, size) - 1) / 10


def draw(name: str, layers: Sequence[int]) -> Problem:
    """Generate a problem whose values have one decimal, with no saturated unit, in which every parameter changes."""
    random = _HashRandom(f"{write_size(layers)} {identity(name)}")
    tenths = [(1, 9), *[_ONWARD_WEIGHTS[len(layers) - 2]] * (len(layers) - 2)]
    while True:
        x, y = random.tenths(*_INPUTS[len(layers) - 2], layers[0]), random.whole(0, 1, layers[-1])
        rate = float(random.whole(5, 9, 1)[0] / 10)
        weights = [random.tenths(*tenths[n], a * b).reshape(a, b) for n, (a, b) in enumerate(pairwise(layers))]
        biases = [random.tenths(1, 9, units) for units in layers[1:]]
        for _ in range(_REPAIRS):
            problem = Problem(Network(weights, biases), x, y, rate)
            misplaced, slow = _faults(problem)
            if not misplaced and not slow:
                return problem
            for layer, unit in misplaced:  # the weights into it are drawn again
                weights[layer][:, unit] = random.tenths(*tenths[layer], layers[layer])
                biases[layer][unit] = random.tenths(1, 9, 1)[0]
            for layer, unit in () if misplaced else slow:  # and here those out of it
                if layer + 1 < len(weights):
                    weights[layer + 1][unit] = random.tenths(*tenths[layer + 1], layers[layer + 2])


def _faults(problem: Problem) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """The units whose net input is out of range, and those whose error is too small. Layer 0 follows the input."""
    signals = problem.net.forward(problem.x[None])
    errors = backprop.backward(problem.net, signals, problem.y[None], loss_for("sigmoid", "squared"))
    misplaced, slow = [], []
    for layer, (net_inputs, inputs, error) in enumerate(zip(signals.net_inputs, signals.outputs, errors, strict=False)):
        least = MIN_MOVE / (problem.rate * np.abs(inputs).min())
        for unit, (net_input, size) in enumerate(np.abs([net_inputs[0], error[0]]).T.tolist()):
            if not NET_INPUTS[0] < net_input < NET_INPUTS[1]:
                misplaced.append((layer, unit))
            if size < least:
                slow.append((layer, unit))
    return misplaced, slow
