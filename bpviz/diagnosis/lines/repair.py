"""Finds a statement at which one small edit makes the whole update right. That needs no knowledge of the network.

An edited function is compiled from the user's source, and stands in for theirs during one call. No file is written.
"""

import ast
import copy
import gc
import inspect
import linecache
import sys
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, pairwise
from time import process_time
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple, Protocol, TypeVar, cast

import numpy as np

from bpviz.diagnosis import objects
from bpviz.diagnosis.lines.edits import disturbed, edited, source_of, vocabulary
from bpviz.diagnosis.lines.statements import Statement
from bpviz.diagnosis.lines.tracing import Trace, is_users

T = TypeVar("T")


class Repair(NamedTuple):
    """`text` is the statement as it should be, and `codes` are the functions around it, compiled with that."""

    statement: Statement
    text: str
    codes: dict[FunctionType, CodeType]


@contextmanager
def standing_in(codes: dict[FunctionType, CodeType]) -> Iterator[None]:
    """Give functions other code, and their own back afterwards."""
    own = {function: function.__code__ for function in codes}
    try:
        for function, code in codes.items():
            function.__code__ = code
        yield
    finally:
        for function, code in own.items():
            function.__code__ = code


class _TooSlow(BaseException):
    """An edited program is taking too long. Being no `Exception`, this gets past the program's own handlers."""


def _within(seconds: float, codes: dict[FunctionType, CodeType], run: Callable[[], T]) -> T | None:
    """Run a program with edited functions. An edit can make a loop endless, so after that time the result is None."""
    deadline, previous, events = process_time() + seconds, sys.gettrace(), count()

    def on_event(frame: FrameType, kind: str, _argument: object) -> Any:
        if kind == "call" and not is_users(frame.f_code.co_filename):
            return None
        if kind == "line" and not next(events) % 1000 and process_time() > deadline:
            raise _TooSlow
        return on_event

    with standing_in(codes):
        try:
            sys.settrace(on_event)
            return run()
        except _TooSlow:
            return None
        finally:
            sys.settrace(previous)


class Rerun(Protocol):
    """A program that can be run again, with whatever code its functions have at that time."""

    @property
    def forward(self) -> Collection[Statement]:
        """The statements of its forward pass, which are tried last."""

    def trace(self) -> Trace:
        """Trace one run."""

    def is_right(self) -> bool:
        """Whether its update is right now, and its forward pass still the same."""

    def changed_blocks(self) -> set[str] | None:
        """The blocks whose update has changed: none if the forward pass has too, and None if the program fails."""


def repairs(
    statements: Sequence[Statement], wrong: set[str], rerun: Rerun, seconds: float, may_add: bool = True
) -> list[Repair]:
    """The first repair of each statement that has one. Edits that add something are tried only if no other works.

    The statements that affect the `wrong` blocks, and the fewest others, are tried first. The search ends after so
    many `seconds` of processor time.
    """
    deadline, files = process_time() + seconds, {statement.file for statement in statements}
    live = [one for one in gc.get_objects() if type(one) is FunctionType and one.__code__.co_filename in files]
    trees = {file: _parsed(file) for file in files}
    editors = [_Editor(one, trees[one.file], live) for one in statements]
    with _outer_variables_restored(function for editor in editors for function in editor.around):
        return _search(editors, wrong, rerun, deadline, may_add)


@contextmanager
def _outer_variables_restored(functions: Iterable[FunctionType]) -> Iterator[None]:
    """An edit can make a variable another name for a global array, which a later line then changes in place."""
    used = []
    for function in set(functions):
        names = {name for code in (function.__code__, *_nested(function.__code__)) for name in code.co_names}
        used += [function.__globals__[name] for name in names & function.__globals__.keys()]
        used += inspect.getclosurevars(function).nonlocals.values()
    box = [[value for value in used if isinstance(value, np.ndarray | list | dict)]]
    numbers = objects.numbers_in(box)
    try:
        yield
    finally:
        objects.restore(box, numbers)


def _search(editors: list["_Editor"], wrong: set[str], rerun: Rerun, deadline: float, may_add: bool) -> list[Repair]:
    began = process_time()
    rerun.changed_blocks()
    limit = 0.05 + 30 * (process_time() - began)  # for one edited version
    reach = {editor: editor.reach(rerun, limit) for editor in editors if editor.around and process_time() < deadline}
    suspects = [editor for editor, blocks in reach.items() if blocks is None or blocks & wrong or not wrong]
    suspects.sort(key=lambda editor: (editor.statement in rerun.forward, len((reach[editor] or wrong) ^ wrong)))
    found: list[Repair] = []
    for adding in (False, True) if may_add else (False,):
        for editor in suspects:
            for repair in editor.versions(adding):
                if process_time() > deadline:
                    return found
                if _within(limit, repair.codes, rerun.is_right):
                    found.append(repair)
                    break
        if found:
            break
    return found


class _Editor:
    """Compiles other versions of one statement. `around` are the functions that it is in."""

    def __init__(self, statement: Statement, tree: ast.Module, live: Iterable[FunctionType]) -> None:
        self.statement, self._tree, self._path = statement, tree, _ancestry(tree, statement)
        self._functions = [node for node in self._path if isinstance(node, ast.FunctionDef | ast.Lambda)]
        starts = {min(one.lineno for one in (node, *getattr(node, "decorator_list", ()))) for node in self._functions}
        places = {(statement.file, line) for line in starts}
        self.around = [one for one in live if (one.__code__.co_filename, one.__code__.co_firstlineno) in places]

    def reach(self, rerun: Rerun, seconds: float) -> set[str] | None:
        """The blocks whose update depends on the statement's value. None if that cannot be told."""
        if not (version := disturbed(self._path[-1])) or not (codes := self._compiled(version)):
            return None
        return _within(seconds, codes, rerun.changed_blocks)

    def versions(self, adding: bool) -> Iterator[Repair]:
        """Each edit once."""
        words, seen = vocabulary(self._functions[0], self._tree), {source_of(self._path[-1])}
        for version in edited(self._path[-1], words, adding):
            codes = self._compiled(version)
            if codes and (text := source_of(version)) not in seen:
                seen.add(text)
                yield Repair(self.statement, text, codes)

    def _compiled(self, version: ast.AST) -> dict[FunctionType, CodeType]:
        """New code for the functions around it. The rest of its module and class is left out, to save time."""
        node = ast.fix_missing_locations(ast.copy_location(version, self._path[-1]))
        for child, parent in pairwise(reversed(self._path)):
            node = _with_child(parent, child, node)
        try:
            with warnings.catch_warnings(action="ignore"):
                codes = list(_nested(compile(cast("ast.Module", node), self.statement.file, "exec")))
        except (SyntaxError, ValueError, TypeError):  # the edit is not valid Python
            return {}
        alike = {one: [code for code in codes if _key(code) == _key(one.__code__)] for one in self.around}
        return {function: same[0] for function, same in alike.items() if len(same) == 1}


def _with_child(parent: ast.AST, old: ast.AST, new: ast.AST) -> ast.AST:
    result = copy.copy(parent)
    for field, value in ast.iter_fields(parent):
        if value is old:
            setattr(result, field, new)
        elif isinstance(value, list) and any(item is old for item in value):
            items = [old] if isinstance(parent, ast.Module | ast.ClassDef) else value
            setattr(result, field, [new if item is old else item for item in items])
    return result


def _parsed(file: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse("".join(linecache.getlines(file)))


def _key(code: CodeType) -> object:
    """What tells the functions of a file apart."""
    return code.co_qualname, code.co_firstlineno, code.co_varnames[: code.co_argcount], code.co_freevars


def _nested(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _nested(inner)


def _ancestry(node: ast.AST, statement: Statement) -> list[ast.AST]:
    """The nodes from this one down to the statement, or nothing."""
    place = getattr(node, "lineno", 0), getattr(node, "col_offset", 0)
    if type(node) is statement.kind and place == (statement.line, statement.column):
        return [node]
    for child in ast.iter_child_nodes(node):
        holds = getattr(child, "lineno", 0) <= statement.line <= getattr(child, "end_lineno", statement.line)
        if holds and (below := _ancestry(child, statement)):
            return [node, *below]
    return []
