"""The lines that a user adds to their code, and the reading of what the scripts among them print."""

import math
import re
from importlib.resources import files
from string import Template

import numpy as np

from bpviz.diagnosis.gradient.differences import OFFSETS, Sample
from bpviz.diagnosis.gradient.verdict import Shapes, judge
from bpviz.diagnosis.layouts import numbered
from bpviz.diagnosis.report import Report, say
from bpviz.diagnosis.trees import UnusableError, flat_gradient
from bpviz.engine.arrays import Array
from bpviz.errors import InputError
from bpviz.text import catalogue

SCRIPTS = {"function": "function.py", "loop": "loop.py", "pytorch": "pytorch.py", "matrices": "octave.m"}
MAX_CHARACTERS, MAX_ARRAYS, MAX_POINTS = 1_500_000, 24, 3
MAX_WORK = 1_000_000  # rows times parameters
_LINE = re.compile(
    r"bpviz\s+(x|y|cost|weights|gradient|costs|end)\b((?:\s+[-+]?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf)(?!\S))*)",
    re.IGNORECASE,
)


def script(name: str, lang: str) -> str:
    """With its comments in one language."""
    words = {key.removeprefix("diagnose.script."): text for key, text in catalogue(lang).items()}
    text = (files("bpviz.diagnosis") / "scripts" / f"{SCRIPTS[name]}.txt").read_text("utf-8")
    return Template(text).substitute(words, offsets=str(OFFSETS.ravel().tolist())).rstrip()


def is_ours(text: str) -> bool:
    """Whether one of these scripts printed it."""
    return bool(_LINE.search(text))


def judge_printed(text: str) -> Report:
    """Only numbers are read. Whatever else the program printed is passed over."""
    if len(text) > MAX_CHARACTERS:
        raise InputError("pasted_too_long", limit=MAX_CHARACTERS)
    try:
        found = _arrays(text)
        (x,), (y,), _, count = found["x"], found["y"], found["end"], len(found["cost"])
        arrays = len(found["weights"]) // count
        shapes: Shapes = {(n,): array.shape for n, array in enumerate(found["weights"][:arrays])}
        samples = [_sample(shapes, found, n) for n in range(count)]
    except UnusableError as error:
        return error.report
    except (LookupError, ValueError, OverflowError):
        raise InputError("pasted_incomplete") from None
    checked, work = sum(len(sample.checked) for sample in samples), max(x.shape, default=1) * len(samples[0].point)
    if len(shapes) > MAX_ARRAYS or count > MAX_POINTS or checked > 16 * MAX_ARRAYS * count or work > MAX_WORK:
        raise InputError("pasted_too_large", arrays=MAX_ARRAYS, limit=MAX_WORK)
    return judge(shapes, x, y, samples).report


def _sample(shapes: Shapes, found: dict[str, list[Array]], n: int) -> Sample:
    """What the script measured at its nth point. Raises `LookupError` or `ValueError` if a part is missing."""
    weights, gradient, tables = (
        found[name][n * len(shapes) :][: len(shapes)] for name in ("weights", "gradient", "costs")
    )
    if [array.shape for array in weights] != list(shapes.values()):
        raise ValueError
    tables = [table.reshape(-1, 1 + OFFSETS.size) for table in tables]
    pairs = zip(numbered(list(shapes.values())), tables, strict=True)
    checked = np.concatenate([places.ravel()[table[:, 0].astype(np.intp)] for places, table in pairs])
    point, costs = np.concatenate(weights, axis=None), np.vstack(tables)[:, 1:].reshape(-1, *OFFSETS.shape)
    sample = Sample(point, found["cost"][n].item(), flat_gradient(shapes, gradient), checked, costs)
    if not np.isfinite([sample.cost, *sample.gradient]).all():
        raise UnusableError(say("nan.gradient" if math.isfinite(sample.cost) else "nan.cost"))
    return sample


def _arrays(text: str) -> dict[str, list[Array]]:
    found: dict[str, list[Array]] = {}
    for name, numbers in _LINE.findall(text):
        values = np.array(numbers.split() if name != "end" else [0, 0], np.float64)
        count = int(values[0])
        shape = [int(size) for size in values[1 : 1 + count]]
        if min(shape, default=1) < 1:
            raise ValueError
        found.setdefault(name, []).append(values[1 + count :][: math.prod(shape)].reshape(shape))
    return found
