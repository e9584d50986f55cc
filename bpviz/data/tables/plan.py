"""What to learn from a table: the target, the task and the features, with defaults for each."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bpviz.data.tables.cells import fold
from bpviz.data.tables.options import TASKS
from bpviz.data.tables.table import Field, Table
from bpviz.errors import InputError
from bpviz.text import Message
from bpviz.validation import one_of, quote

_CLASS_NAME = r"class|label|species|digit|类别|标签"
_TARGET_NAME = rf"{_CLASS_NAME}|target|y1?|outcome|survived|diagnosis|目标"
_ID_NAME = r"(?i:(.*[ _.-])?(id|uuid|n[or]\.?)|index|idx|#|row|unnamed: 0|.*(编号|序号|学号))|.*[a-z](Id|ID)"
_NUMBERED_TARGET = r"(y|target|output)[ _]?\d+"
_MOST_NUMBERED_CLASSES = 12
_MOST_CATEGORIES = 100


class Plan(NamedTuple):
    """`notes` says why each other column is not used."""

    target: Field
    task: str
    features: list[Field]
    notes: list[Message]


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
    return Plan(goal, usual_task(goal) if task is None else one_of("task", task, TASKS), chosen, notes)


def usual_target(table: Table) -> Field:
    """A column that is named like a target, or else the last that could be one."""
    usable = [field for field in table.fields if _flaw(field) not in ("empty", "id", "text")] or table.fields
    named = [field for field in usable if re.fullmatch(_TARGET_NAME, fold(field.name))]
    usable = [field for field in usable if field in named or not field.optional or field.distinct < 2] or usable
    if named and fold(named[-1].name) == "y" and table.named("x") and named[-1] is not usable[-1]:
        named.pop()  # a coordinate
    varied = [field for field in usable if field.distinct > 1]
    if not named and varied and usual_task(varied[-1]) == "classes":  # what follows it is a remark, not one class
        return varied[-1]
    return (named or usable)[-1]


def usual_task(target: Field) -> str:
    """Words are classes, and so are a few whole numbers that recur, or more if they are codes like 007."""
    if _flaw(target) == "units":
        return "quantity"  # which is refused at its first unit
    if not target.numeric or target.distinct <= 2:
        return "classes"
    most = _MOST_CATEGORIES if target.cells.str.fullmatch(r"0\d+").any() else _MOST_NUMBERED_CLASSES
    few = target.distinct <= min(most, (len(target.cells) - target.missing) / 2)
    return "classes" if _whole(target) and (few or re.fullmatch(_CLASS_NAME, fold(target.name))) else "quantity"


def left_out(table: Table, target: Field) -> dict[Field, str]:
    """The columns that are no features unless asked for, each with its reason."""
    others = [field for field in table.fields if field is not target]
    reasons = {field: flaw for field in others if (flaw := _flaw(field))}
    if re.fullmatch(_NUMBERED_TARGET, fold(target.name)):
        reasons |= {field: "target" for field in others if re.fullmatch(_NUMBERED_TARGET, fold(field.name))}
    first = table.fields[0]
    index = not first.named and any(field.named for field in others) and first.numeric and _whole(first)  # of pandas
    if first is not target and (index or (len(others) - len(reasons) > 1 and _counts_rows(first))):
        reasons[first] = "id"
    return reasons


def _flaw(field: Field) -> str | None:
    present = len(field.cells) - field.missing
    if field.distinct < (1 if field.optional else 2):
        return "constant" if present else "empty"
    if re.fullmatch(_ID_NAME, field.name) and 2 * field.distinct > present and (not field.numeric or _whole(field)):
        return "id"
    unique = field.distinct == present and (present > 3 or field.optional)
    mostly_unique = unique or (2 * field.distinct > present and field.distinct > 10)
    if field.numeric or not (mostly_unique or field.distinct > _MOST_CATEGORIES):
        return None
    return "units" if field.mixes_units else "text"


def _whole(field: Field) -> bool:
    values = field.numbers.values(field.decimal or "point")[field.numbers.found]
    return bool((values == np.round(values)).all())


def _counts_rows(field: Field) -> bool:
    """Row numbers; or, in a column without a name, long whole numbers that hardly ever recur."""
    if not field.numeric or field.missing or len(field.cells) < 6 or not _whole(field):
        return False
    values = field.numbers.values("point")
    if values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values))):
        return True
    return not field.named and bool(values.min() >= 10_000) and field.distinct > 0.85 * len(values)
