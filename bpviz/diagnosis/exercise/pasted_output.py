"""Reads the cost and the gradient out of what NumPy, Octave or MATLAB printed."""

import re

import numpy as np

from bpviz.engine.arrays import Array
from bpviz.errors import InputError
from bpviz.experiments.typed import plain_signs

MAX_CHARACTERS = 20_000

_NUMBER = r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|nan\b|inf\b)"
_TOKEN = re.compile(
    rf"""
      (?P<noise> columns?\ +[0-9]+(?:\ +(?:through|and|to)\ +[0-9]+)?   # also where a copy lost the line breaks
               | (?:[/\\][\w.-]+){{2,}}                                   # a path
               | octave:[0-9]+> | (?:in|out)\ ?\[[0-9]+\]: | ^>>.*      # prompts
               | dtype=[\w.]+ | shape=\([0-9, ]*\) | grad\(:\) )
    | common\ scale\ factor\ is\ +(?P<factor>{_NUMBER})
    | (?P<number>{_NUMBER}) (?P<times>\ +\*)?
    | (?P<word>[^\W\d]\w*) (?P<label>\ *[=:])?
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def read_printed(text: str, size: int) -> tuple[float | None, Array]:
    """J, if it is there, and the gradient's `size` numbers. Unless they are labelled, J comes first."""
    if len(text) > MAX_CHARACTERS:
        raise InputError("printed_too_long", limit=MAX_CHARACTERS)
    if re.search(r"^\s*(Traceback|error:|\w+Error:)", text[:2000], re.MULTILINE):
        raise InputError("printed_error")
    groups = _groups("\n".join(line for line in plain_signs(text).splitlines() if not _is_remark(line)))
    if len(groups) == 2 and 1 in map(len, groups):
        (cost,), gradient = sorted(groups, key=len)
        numbers, count = [cost, *gradient], len(gradient)
    else:
        numbers = [number for group in groups for number in group]
        count = len(numbers) - (len(numbers) == size + 1)
    if count != size:
        raise InputError("printed_count", found=count, size=size)
    return numbers[0] if len(numbers) > size else None, np.array(numbers[-size:])


def _is_remark(line: str) -> bool:
    """Words with whole numbers, such as an exit code or column headings in any language; or a duration."""
    tokens = list(_TOKEN.finditer(line))
    numbers = [number for token in tokens if (number := token["number"] or token["factor"])]
    worded = any(token["word"] and not token["label"] and not line.startswith("(", token.end()) for token in tokens)
    return bool(re.search(r"\d ?(m?s|sec|seconds|秒)\b", line) or (worded and numbers and "".join(numbers).isdigit()))


def _groups(text: str) -> list[list[float]]:
    """The numbers under each label. A common scale factor holds until the next label."""
    groups: list[list[float]] = [[]]
    scale = 1.0
    for token in _TOKEN.finditer(text):
        if token["label"]:
            groups.append([])
            scale = 1.0
        elif token["factor"] or token["times"]:
            scale = float(token["factor"] or token["number"])
        elif token["number"]:
            groups[-1].append(float(f"{float(token['number']) * scale:.12g}"))  # the product gains no digits
    return [group for group in groups if group]
