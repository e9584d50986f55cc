"""What a column's cells say: a number, a category, or nothing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bpviz.data.encoding import MISSING, MISSING_NUMBER
from bpviz.data.matching import fold
from bpviz.engine.arrays import Array, Indices

Texts: TypeAlias = "pd.Series[str]"
Mask = NDArray[np.bool_]

_DIGITS = r"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{0} '’][0-9]{{3}})+)(?:[{1}][0-9]*)?|[{1}][0-9]+"
_POINT, _COMMA = (
    re.compile(rf"[-+]?(?:(?:{_DIGITS.format(*marks)})(?:e[-+]?[0-9]+)?|inf|infinity)", re.IGNORECASE | re.ASCII)
    for marks in (",.", ".,")
)
_FROM_POINT, _FROM_COMMA = str.maketrans("", "", ", '’"), str.maketrans(",", ".", ". '’")
_UNIT = r"[%$€£¥°]|(?:[mck]?m|ft|in)[23]|°?[^\W\d_]{1,8}(?:/\w{1,3})?"
_WITH_UNIT = re.compile(rf"([-+]?)([$€£¥]?) ?([-+]?[0-9.,][0-9.,' ]{{0,30}}?) ?({_UNIT})?")
_POWERS = {"万": "e4", "萬": "e4", "亿": "e8", "億": "e8"}
MAY_BE_NAMES = ("NA", "NULL", "null")  # these mark a gap, but North America too, or a hypothesis


class Numbers(NamedTuple):
    """A column read with a decimal point, and with a decimal comma. NaN marks a cell that cannot be read that way.

    `measures` marks the cells that would be numbers but for their unit, and `multiplied` counts those like 1.2万.
    `convertible` marks the ones that a lenient reading takes for numbers: 5-, (5), or 5 kg among bare numbers.
    """

    point: Array
    comma: Array
    missing: Mask
    measures: Mask
    convertible: Mask
    unit: str
    multiplied: int

    @property
    def found(self) -> Mask:
        """The cells that are numbers."""
        return np.asarray(~(np.isnan(self.point) & np.isnan(self.comma)))

    @property
    def doubtful(self) -> Mask:
        """The cells like 1,234, which are a number either way, but not the same one."""
        return np.asarray((self.point < self.comma) | (self.point > self.comma))

    @property
    def marks(self) -> Counter[str]:
        """For each decimal mark, how many cells cannot do without it."""
        found = self.found
        return +Counter(
            point=int((found & np.isnan(self.comma)).sum()), comma=int((found & np.isnan(self.point)).sum())
        )

    def values(self, decimal: str) -> Array:
        """The numbers, with the doubtful ones read by this mark."""
        first, second = (self.point, self.comma) if decimal == "point" else (self.comma, self.point)
        return np.where(np.isnan(first), second, first)


def read_numbers(cells: Texts, name: str = "", lenient: bool = False) -> Numbers:
    """Read cells as numbers. A unit is dropped if most of the column has it, and so does every number but 0."""
    codes, distinct = pd.factorize(cells)
    texts, counts = distinct.tolist(), np.bincount(codes)
    missing = np.array([text in MISSING for text in texts])
    point, comma = _both_ways(texts)
    odd = np.flatnonzero(np.isnan(point) & np.isnan(comma) & ~missing)
    normalized = [_tidy(texts[place], name) for place in odd]
    point[odd], comma[odd] = _both_ways([cell.number for cell in normalized])
    missing[odd] = [cell.number.lower() in MISSING_NUMBER for cell in normalized]
    with_unit, negated = np.zeros((2, len(texts)), bool)
    with_unit[odd], negated[odd] = [bool(cell.unit) for cell in normalized], [cell.negated for cell in normalized]
    units = {cell.unit for cell in normalized if cell.unit}
    sizes = np.abs(np.fmax(point, comma))
    throughout = 2 * counts[with_unit].sum() > counts[~missing].sum() and not (sizes[~with_unit] > 0).any()
    unit = next(iter(units)) if len(units) == 1 and (lenient or throughout) else ""
    measures = with_unit & (not unit) & ~np.isnan(sizes)
    convertible = (measures & (len(units) == 1)) | (negated & (not lenient) & ~np.isnan(sizes))
    point[measures | convertible] = comma[measures | convertible] = np.nan
    multiplied = int(counts[odd] @ [cell.multiplied for cell in normalized])
    return Numbers(point[codes], comma[codes], missing[codes], measures[codes], convertible[codes], unit, multiplied)


def _both_ways(texts: list[str]) -> tuple[Array, Array]:
    point = [float(text.translate(_FROM_POINT)) if _POINT.fullmatch(text) else np.nan for text in texts]
    comma = [float(text.translate(_FROM_COMMA)) if _COMMA.fullmatch(text) else np.nan for text in texts]
    return np.array(point, float), np.array(comma, float)


class _Tidied(NamedTuple):
    number: str
    unit: str = ""
    multiplied: bool = False
    negated: bool = False


def _tidy(text: str, name: str) -> _Tidied:
    """A number without full-width digits, accountants' minus signs and Chinese multipliers, and its unit.

    A column whose name gives the multiplier as its unit, as 总价(万) does and 万达票房 does not, keeps it.
    """
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("∞", "inf")
    if negative := re.fullmatch(r"\(([\d.,]+)\)|([\d.,]+)-", text):
        return _Tidied("-" + (negative[1] or negative[2]), negated=True)
    if parts := _WITH_UNIT.fullmatch(text):
        suffix = parts[4] or ""
        if suffix[:1] in _POWERS and re.search(rf"[\W_]{suffix[0]}|{suffix[0]}元?$", name):
            return _Tidied(parts[1] + parts[3], parts[2])
        power = "" if suffix[1:2] in _POWERS else _POWERS.get(suffix[:1], "")
        return _Tidied(parts[1] + parts[3] + power, parts[2] + suffix[bool(power) :], bool(power))
    return _Tidied(text)


def find_name(name: str, names: Sequence[str]) -> int | None:
    """A name's index: as it is spelled, or else in any letter case, or else whatever its spaces and underscores."""
    for key in (str, fold, lambda text: fold(text).replace("_", "").replace(" ", "")):
        if key(name) in (keys := list(map(key, names))):
            return keys.index(key(name))
    return None


class Categories(NamedTuple):
    """Each row's index into `names`, or -1 where it is missing, and how many cells had another spelling."""

    codes: Indices
    names: tuple[str, ...]
    respelled: int = 0


def read_categories(cells: Texts, match_case: bool | None, keep_na: bool) -> Categories:
    """Read cells as categories, each named by its most common spelling. Case counts unless `match_case` is False."""
    codes, texts = pd.factorize(cells)
    counts = Counter(dict(zip(texts.tolist(), np.bincount(codes).tolist(), strict=True)))
    present = (text for text in counts if text not in MISSING or (keep_na and text in MAY_BE_NAMES))
    keys = {text: fold(text, match_case in (None, True)) for text in present}
    spelling = {keys[text]: text for text, _ in reversed(counts.most_common()) if text in keys}
    places = {
        key: place for place, key in enumerate(sorted(spelling, key=lambda key: (fold(key, bool(match_case)), key)))
    }
    respelled = sum(counts[text] for text, key in keys.items() if spelling[key] != text)
    merged = np.array([places[keys[text]] if text in keys else -1 for text in counts], np.intp)
    return Categories(merged[codes], tuple(spelling[key] for key in places), respelled)
