"""How a new row's values are matched with what a network learned.

The exported script carries a copy of these functions' source, so they may use only `unicodedata` and NumPy.
"""

import unicodedata
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike


def fold(text: str, match_case: bool = False) -> str:
    """Return the text without differences of spacing and, unless `match_case`, of letter case or a final full stop."""
    plain = " ".join(unicodedata.normalize("NFKC", text).split())
    return plain if match_case else plain.casefold().removesuffix(".") or plain


def plain_number(text: str) -> float | str:
    """Return the number that pandas makes of a cell such as 02, 2.0 or 20%, or else the text."""
    try:
        return float(text[:-1] + "e-2" if text.endswith("%") else text)
    except ValueError:
        return text


def category_indices(texts: Iterable[str], categories: Sequence[str]) -> list[int]:
    """Return each text's index among the categories, or -1 if it matches none of them, or several equally well."""
    keys: list[Callable[[str], object]] = [str, lambda text: fold(text, True), fold, plain_number]
    lookups: list[dict[object, int]] = [{} for _ in keys]
    for key, lookup in zip(keys, lookups, strict=True):
        for index, category in enumerate(categories):
            lookup[key(category)] = -1 if key(category) in lookup else index
    matches = ((lookup.get(key(text)) for key, lookup in zip(keys, lookups, strict=True)) for text in texts)
    return [next((index for index in found if index is not None), -1) for found in matches]


def category_lost_as_nan(values: Iterable[object], categories: Sequence[str]) -> str | None:
    """Return a category that pandas reads as NaN, if there is one and the values hold a NaN."""
    lost = next((category for category in categories if category in ("NA", "NULL", "null", "None")), None)
    return lost if lost and any(str(value) in ("nan", "<NA>") for value in values) else None


def may_be_fractions(numbers: ArrayLike, largest_percentage: float) -> bool:
    """Return whether bare numbers for a column of percentages may be fractions, as pandas reads 90% as 0.9.

    Fractions are a hundred times smaller than the percentages that were learned, so the line is drawn at ten times.
    """
    sizes = np.abs(np.asarray(numbers, float))
    return bool((sizes > 0).any() and np.median(sizes[sizes > 0]) < largest_percentage / 10)
