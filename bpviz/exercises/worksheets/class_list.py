"""Reads a class list, as it is pasted from a spreadsheet."""

import re
from collections import defaultdict

from bpviz.errors import InputError
from bpviz.exercises.worksheets.problem import identity, read_name
from bpviz.text import Message
from bpviz.validation import quote

MAX_SHEETS = 1000
# A header row has one of the first words. The second may stand beside them, but alone they could be a person's name.
_HEADER_WORDS = "name|surname|student|id|number|e-?mail|姓名|名字|学号|學號|学生|序号|编号|班级"
_OTHER_HEADER_WORDS = (
    "first|last|full|given|family|middle|user|no|nr|roll|address|class|group|section|list|"
    "性别|专业|学院|年级|邮箱|备注|名单"
)


def read_class(text: str) -> tuple[list[str], list[Message]]:
    """Return a name from each line, and notes on a header row, empty lines and repeated names.

    Raises `InputError` if there is no name, a name is too long, or there are too many.
    """
    lines = text.rstrip().splitlines()
    if len(lines) > 2 * MAX_SHEETS:
        raise InputError("sheet_many", limit=MAX_SHEETS)
    names, empty = _read_lines(lines)
    notes = []
    if names:
        first = min(names)
        if _is_header(names[first]):
            notes.append(Message("sheets.header", line=first, text=quote(names.pop(first))))
        elif _may_be_header(*names.values()):
            notes.append(Message("sheets.possible_header", line=first, text=quote(names[first])))
    if not names:
        raise InputError("sheet_no_names")
    if len(names) > MAX_SHEETS:
        raise InputError("sheet_many", limit=MAX_SHEETS)
    if empty:
        notes.append(Message("sheets.empty", lines=_listed(empty)))
    return list(names.values()), notes + _repeated(names)


def _read_lines(lines: list[str]) -> tuple[dict[int, str], list[int]]:
    """The names by their line numbers, and the numbers of the empty lines."""
    names, empty = {}, []
    for number, line in enumerate(lines, 1):
        try:
            names[number] = read_name(line if line.strip(" ,;\t") else "")  # a spreadsheet's empty row
        except InputError as error:
            if error.message.key != "error.sheet_name_empty":
                raise InputError("sheet_line", line=number, cause=error.message) from error
            empty.append(number)
    return names, empty


def _is_header(line: str) -> bool:
    """Whether it consists of column titles alone, and so names no student."""
    letters = re.sub(r"[\W_]", "", identity(line))
    only_titles = re.fullmatch(f"(?>(?:{_HEADER_WORDS}|{_OTHER_HEADER_WORDS})(?:s$)?)+", letters)
    return bool(only_titles and re.search(_HEADER_WORDS, letters))


def _may_be_header(first: str, *others: str) -> bool:
    """Whether the first line alone has a column title among its words, or alone has no digit."""

    def has_title(line: str) -> bool:
        return bool(re.search(f"(?<![a-z])(?:{_HEADER_WORDS})s?(?![a-z])", identity(line)))

    def has_no_digit(line: str) -> bool:
        return not re.search(r"\d", line)

    return bool(others) and any(test(first) and not any(map(test, others)) for test in (has_title, has_no_digit))


def _repeated(names: dict[int, str]) -> list[Message]:
    lines = defaultdict(list)
    for number, name in names.items():
        lines[identity(name)].append(number)
    return [
        Message("sheets.repeated", name=quote(names[numbers[0]]), lines=_listed(numbers))
        for numbers in lines.values()
        if len(numbers) > 1
    ]


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:10])) + (", …" if len(numbers) > 10 else "")
