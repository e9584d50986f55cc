"""What to learn from a table: the target, the task and the features, with defaults for each."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bpviz.data.matching import fold
from bpviz.data.tables.options import PREVIEW_CELLS, TASKS
from bpviz.data.tables.table import Field, Table
from bpviz.engine.arrays import Array
from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import one_of, quote

_CLASS_NAME = r"class|label|species|digit|类别|标签"
_TARGET_NAME = rf"{_CLASS_NAME}|target|y1?|outcome|survived|diagnosis|目标"
_ID_NAME = r"(?i:(.*[ _.-])?(id|uuid|no\.|nr\.?)|idx|#|unnamed: 0|.*(编号|序号|学号))|.*[a-z](Id|ID)"
_ID_OR_MEASUREMENT_NAME = r"(.*[ _.-])?no|index|row"  # NO is a gas too
_NUMBERED_TARGET = r"(y|target|output)[ _]?\d+"
_MAX_NUMBERED_CLASSES = 12
_MAX_CATEGORIES = 100
_MIN_SERIAL_NUMBER = 100_000


class Plan(NamedTuple):
    """`notes` says why each other column is not used, and `guesses` what the user should check."""

    target: Field
    task: str
    features: list[Field]
    notes: list[Message]
    guesses: list[Message]


def make_plan(
    table: Table, target: str | int | None = None, features: Iterable[str | int] | None = None, task: str | None = None
) -> Plan:
    """Check what is given, and choose the rest."""
    if len(table.fields) < 2:
        raise InputError("table_one_column")
    goal = usual_target(table) if target is None else table.find(target)
    reasons = left_out(table, goal)
    if features is None:
        chosen = [field for field in table.fields if field is not goal and field not in reasons]
    else:
        listed: Iterable[object] = features if np.iterable(features) and not isinstance(features, str) else [features]
        chosen = list(dict.fromkeys(table.find(feature) for feature in listed))
    if goal in chosen:
        raise InputError("table_target_feature", name=quote(goal.name))
    notes = [
        Message(f"tables.left_out.{reasons.get(field, 'unchosen')}", name=quote(field.name), count=field.distinct)
        for field in table.fields
        if field is not goal and field not in chosen
    ]
    if not chosen:
        raise InputError("table_no_features", names=", ".join(quote(field.name) for field in table.fields[:30]))
    guesses = _guess_notes(goal, chosen, guessed=target is None and not _named_like_target(goal))
    return Plan(goal, usual_task(goal) if task is None else one_of("task", task, TASKS), chosen, notes, guesses)


def _guess_notes(target: Field, features: list[Field], guessed: bool) -> list[Message]:
    """Whether the target is a guess, which features could be it instead, and which could be ids."""
    notes = [Message("tables.note.guessed_target", name=quote(target.name))] if guessed else []
    classes = [field for field in features if guessed and usual_task(field) == "classes"]
    ids = [field for field in features if field.distinct > max(10, 0.95 * len(field.cells)) and _whole(field)]
    for note, fields in (
        ("possible_targets", sorted(classes, key=lambda field: field.distinct)),
        ("possible_ids", ids),
    ):
        if fields:
            names = ", ".join(quote(field.name) for field in fields[:PREVIEW_CELLS])
            notes.append(Message(f"tables.note.{note}", names=f"{names}…" if len(fields) > PREVIEW_CELLS else names))
    return notes


def _named_like_target(field: Field) -> bool:
    return bool(re.fullmatch(_TARGET_NAME, fold(field.name)))


def usual_target(table: Table) -> Field:
    """A column that is named like a target, or else the last that could be one."""
    usable = [field for field in table.fields if _flaw(field) not in ("empty", "id", "text")] or table.fields
    named = list(filter(_named_like_target, usable))
    usable = [field for field in usable if field in named or not field.optional or field.distinct < 2] or usable
    if named and fold(named[-1].name) == "y" and table.named("x") and named[-1] is not usable[-1]:
        named.pop()  # a coordinate
    varied = [field for field in usable if field.distinct > 1]
    return (named or (varied if len(varied) > 1 else usable))[-1]


def usual_task(target: Field) -> str:
    """What the file declares. Else words are classes, and so are a few whole numbers that recur, or codes like 007."""
    if target.declared == "numeric" or _flaw(target) == "units":  # mixed units are refused as a quantity
        return "quantity"
    if not target.numeric or target.distinct <= 2:
        return "classes"
    limit = _MAX_CATEGORIES if target.cells.str.fullmatch(r"0\d+").any() else _MAX_NUMBERED_CLASSES
    few = target.distinct <= min(limit, (len(target.cells) - target.missing) / 2)
    if few and len(np.unique(_numbers(target))) < target.distinct:  # 3.1 beside 3.10
        return "classes"
    return "classes" if _whole(target) and (few or re.fullmatch(_CLASS_NAME, fold(target.name))) else "quantity"


def left_out(table: Table, target: Field) -> dict[Field, str]:
    """The columns that are no features unless asked for, each with its reason."""
    others = [field for field in table.fields if field is not target]
    reasons = {field: flaw for field in others if (flaw := _flaw(field))}
    if re.fullmatch(_NUMBERED_TARGET, fold(target.name)):
        reasons |= {field: "target" for field in others if re.fullmatch(_NUMBERED_TARGET, fold(field.name))}
    first = table.fields[0]
    index = not first.named and any(field.named for field in others) and _whole(first)  # of pandas
    if first is not target and (index or (len(others) - len(reasons) > 1 and _counts_rows(first))):
        reasons[first] = "id"
    return reasons


def _flaw(field: Field) -> str | None:
    present = len(field.cells) - field.missing
    if field.distinct < (1 if field.optional else 2):
        return "constant" if present else "empty"
    if re.fullmatch(_ID_NAME, field.name) and 2 * field.distinct > present and (not field.numeric or _whole(field)):
        return "id"
    if re.fullmatch(_ID_OR_MEASUREMENT_NAME, fold(field.name)) and field.distinct == present > 3 and _whole(field):
        values = _numbers(field)
        if (np.diff(values) > 0).all() or np.ptp(values) < 2 * present or values.min() >= _MIN_SERIAL_NUMBER:
            return "id"
    unique = field.distinct == present and (present > 3 or field.optional)
    mostly_unique = unique or (2 * field.distinct > present and field.distinct > 10)
    if field.numeric or not (mostly_unique or (field.distinct > _MAX_CATEGORIES and not field.declared)):
        return None
    return "units" if field.mixes_units else "text"


def _numbers(field: Field) -> Array:
    return field.numbers.values(field.decimal or "point")[field.numbers.found]


def _whole(field: Field) -> bool:
    return field.numeric and bool((_numbers(field) == np.round(_numbers(field))).all())


def _counts_rows(field: Field) -> bool:
    """Whether a column holds row numbers or, if it has no name, long whole numbers that hardly ever recur."""
    if field.missing or len(field.cells) < 6 or not _whole(field):
        return False
    values = field.numbers.values("point")
    if values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values))):
        return True
    unnamed = not field.named or field.name in ("0", "1")
    return unnamed and bool(np.median(values) >= _MIN_SERIAL_NUMBER) and field.distinct > 0.85 * len(values)
