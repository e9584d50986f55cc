"""The formats that change what a workbook's number says: 7 shown as 007, and 0.9 shown as 90%."""

import re
from contextlib import suppress
from functools import lru_cache

import numpy as np

from bpviz.data.tables.grid import cell_text


def padded(value: float, number_format: str) -> float | str:
    """A whole number behind the zeros that its format adds. Any other stays as it is."""
    if number_format.strip("0") or value % 1 or not 0 <= value < 1e15:
        return value
    return str(int(value)).zfill(len(number_format))


@lru_cache(maxsize=256)
def percent_factor(number_format: str) -> int:
    """What a number is multiplied by before its percent sign, or 0 without one. A quoted sign multiplies nothing."""
    shown = re.sub(r"[_*].|\[[^]]*\]", "", number_format)
    return 100 if "%" in re.sub(r'"[^"]*"|\\.', "", shown) else int("%" in shown)


def as_percentage(cell: str, factor: int) -> str:
    """A stored number as a percentage, without the rounding of its format. Any other cell stays as it is."""
    with suppress(ValueError):
        if np.isfinite(number := float(f"{float(cell) * factor:.15g}")):
            text = cell_text(number).removesuffix(".0")
            return (f"{number:.20f}" if "e" in text else text) + "%"
    return cell
