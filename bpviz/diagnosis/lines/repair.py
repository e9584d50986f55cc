"""Finds a statement at which one small edit makes the whole update right. That needs no knowledge of the network.

An edited function is compiled from the user's source, and stands in for theirs during one call. No file is written.
"""

import ast
import copy
import gc
import linecache
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise, product
from types import CodeType, FunctionType
from typing import NamedTuple, Protocol, cast

import numpy as np

from bpviz.caching import cached_property
from bpviz.diagnosis.lines.clues import Clues
from bpviz.diagnosis.lines.conditions import EditFilter
from bpviz.diagnosis.lines.edits import Rarity, disturbed, edited, source_of
from bpviz.diagnosis.lines.outer_state import OuterState, nested, outer_variables
from bpviz.diagnosis.lines.scope import Known, Scope, scopes_in
from bpviz.diagnosis.lines.statements import HEADERS, Statement
from bpviz.diagnosis.lines.tracing import Trace
from bpviz.diagnosis.lines.trials import Codes, Trials
from bpviz.diagnosis.lines.vocabulary import FileWords, Vocabulary

FORWARD = "forward pass"  # stands among the changed blocks if the outputs have changed
FORWARD_RARITY = 2  # is added for an edit of the forward pass, which can only be storing something for the backward one
MAX_RARITY = Rarity.RARE + FORWARD_RARITY
MAX_RESTORED = 10_000  # entries of an outer variable that is put back during a search; a larger one waits for its end


class Repair(NamedTuple):
    """`text` is the statement as it should be, and `codes` are the functions around it, compiled with that."""

    statement: Statement
    text: str
    codes: Codes
    rarity: int  # of the mistake that it undoes
    clues: float  # that this is the line that was meant otherwise
    adds: bool  # an operand, a sign or a call


class Rerun(Protocol):
    """A program that can be run again, with whatever code its functions have at that time."""

    @property
    def forward(self) -> Collection[Statement]:
        """The statements of its forward pass, which are tried last."""

    @property
    def suspected(self) -> set[str]:
        """The blocks whose update is wrong or in doubt, as far as they are known."""

    @property
    def work(self) -> float:
        """What its runs have spent on arrays so far, in the steps that `Trials` counts."""

    def trace(self) -> Trace:
        """Trace one run."""

    def is_right(self) -> bool:
        """Whether its update is right now, and its forward pass still the same."""

    def changed_blocks(self) -> set[str] | None:
        """The blocks whose update has changed: only `FORWARD` if the outputs have, and None if the program fails."""


class Search:
    """Looks for repairs of a program among the statements of its `trace`."""

    def __init__(self, rerun: Rerun, trace: Trace, allows: EditFilter | None = None) -> None:
        """With `allows`, only the edits that it accepts are tried."""
        files = {name: FileWords(_parsed(name)) for name in {statement.file for statement in trace.statements}}
        live = [one for one in gc.get_objects() if type(one) is FunctionType and one.__code__.co_filename in files]
        rerun.changed_blocks()  # its first call may prepare runs at other weights
        scopes = scopes_in(rerun.changed_blocks)
        forward = Known(
            one.numbers for one in trace.values if not rerun.forward or one.event.statement in rerun.forward
        )
        self._editors = {one: _Editor(one, files[one.file], live, scopes, forward) for one in trace.statements}
        functions = {function for editor in self._editors.values() for function in editor.around}
        owners = [owner for scope in scopes.values() for owner in scope.values("self")]
        self._outer = OuterState([*owners, *(value for one in functions for value in outer_variables(one))])
        self._rerun, self._wrong = rerun, rerun.suspected
        self._trials = Trials(rerun.changed_blocks, lambda: rerun.work)
        self._allows, self._reach = allows, dict[_Editor, set[str] | None]()
        self._tried = dict[tuple[_Editor, Rarity], Repair | None]()

    @property
    def timed_out(self) -> bool:
        """Whether it was cut short by the clock, so that another run might find otherwise."""
        return self._trials.timed_out

    @property
    def cut_short(self) -> bool:
        """Whether a statement of the backward pass that may be wrong has not been tried for slips."""
        editors = (one for one in self._editors.values() if one.around and one.statement not in self._rerun.forward)
        suspects = (one for one in editors if one not in self._reach or self._may_be_wrong(one))
        return any((one, Rarity.SLIP) not in self._tried for one in suspects)

    def repairs(self, statements: Sequence[Statement], work: float, up_to: int = MAX_RARITY) -> list[Repair]:
        """The repairs that undo the least rare mistakes, one for a statement, as far as this much `work` finds them."""
        editors = [self._editors[one] for one in statements if self._editors[one].around and up_to >= 0]
        end, found = self._trials.work + work, list[Repair]()
        try:
            for editor, rarity in self._in_order(editors, end):
                total = rarity + FORWARD_RARITY * (editor.statement in self._rerun.forward)
                if total <= up_to and (repair := self._repair(editor, rarity, end)):
                    found, up_to = [*found, repair._replace(rarity=total)], total
                self._outer.restore(MAX_RESTORED)
        finally:
            self._outer.restore()
        return [repair for repair in found if repair.rarity == up_to]

    def _spent(self, end: float) -> bool:
        return self._trials.work > end or self.timed_out

    def _in_order(self, editors: list["_Editor"], end: float) -> list[tuple["_Editor", Rarity]]:
        """Each kind of edit of each statement that may be at fault, the most promising first."""
        for editor in sorted(editors, key=lambda one: one.statement in self._rerun.forward):
            if not self._spent(end):
                self._reach_of(editor)
        reach = {one: self._reach[one] for one in editors if one in self._reach and self._may_be_wrong(one)}
        least = min((len(blocks) for blocks in reach.values() if blocks and blocks >= self._wrong), default=0)

        def doubt(editor: _Editor) -> float:
            """0 if its value reaches all wrong blocks, and as few others as any."""
            forward = FORWARD_RARITY * (editor.statement in self._rerun.forward)
            if not (blocks := reach[editor]):
                return forward + (1.2 if blocks is None else 3.1)
            return forward + (2.1 if not blocks >= self._wrong else 1.1 if self._wrong and len(blocks) > least else 0)

        suspects = sorted(reach, key=lambda one: (len(reach[one] or ()), one.size))
        return sorted(product(suspects, Rarity), key=lambda pair: doubt(pair[0]) + pair[1] * (1 + pair[1]) / 2)

    def _reach_of(self, editor: "_Editor") -> set[str] | None:
        """The blocks that depend on a statement's value, if that can be told."""
        if editor not in self._reach:
            codes = editor.disturbed(1.1)
            self._reach[editor] = self._trials.run(codes, self._rerun.changed_blocks) if codes else None
        return self._reach[editor]

    def _bypasses_a_line(self, editor: "_Editor", repair: Repair) -> bool:
        """Whether a value that the update depended on no longer matters. Its statement may be the wrong one."""
        if not editor.drops_an_operand(repair):
            return False
        for other in self._editors.values():
            if other is not editor and other.around and other.statement not in self._rerun.forward:
                with editor.applied(repair):
                    codes = other.disturbed(np.nan)
                is_right = self._trials.run(repair.codes | codes, self._rerun.is_right) if codes else False
                if is_right and self._reach_of(other):
                    return True
        return False

    def _may_be_wrong(self, editor: "_Editor") -> bool:
        """False if its value reaches the outputs, or only right blocks."""
        blocks = self._reach[editor]
        return not blocks or (FORWARD not in blocks and (not self._wrong or bool(blocks & self._wrong)))

    def _repair(self, editor: "_Editor", rarity: Rarity, end: float) -> Repair | None:
        """The one with the most clues."""
        if (editor, rarity) in self._tried or self._spent(end):
            return self._tried.get((editor, rarity))
        best = None
        for version, codes in editor.versions(rarity, self._allows):
            if (not best or editor.clues.count(version) > best.clues) and self._trials.run(codes, self._rerun.is_right):
                repair = editor.repair(version, codes, rarity)
                best = best if self._bypasses_a_line(editor, repair) else repair
            if self._spent(end):
                return best
        return self._tried.setdefault((editor, rarity), best)


class _Editor:
    """Compiles other versions of one statement. `around` are the functions that it is in."""

    def __init__(
        self,
        statement: Statement,
        file: FileWords,
        live: Iterable[FunctionType],
        scopes: Mapping[Statement, Scope],
        forward: Known,
    ) -> None:
        self.statement, self._path = statement, _ancestry(file.tree, statement)
        self._file, self._scopes, self._forward = file, scopes, forward
        self._functions = [node for node in self._path if isinstance(node, ast.FunctionDef | ast.Lambda)]
        starts = {min(one.lineno for one in (node, *getattr(node, "decorator_list", ()))) for node in self._functions}
        places = {(statement.file, line) for line in starts}
        self.around = [one for one in live if (one.__code__.co_filename, one.__code__.co_firstlineno) in places]

    @property
    def size(self) -> int:
        """The number of its names and numbers. A small statement has few edits, and is soon tried."""
        return len(re.findall(r"\w+", source_of(self._path[-1])))

    @cached_property
    def clues(self) -> Clues:
        """What speaks for or against each of its edits."""
        return Clues(self._path)

    def disturbed(self, factor: float) -> Codes:
        """Code in which the statement has another value, if it has one."""
        return self._compiled(version) if (version := disturbed(self._path[-1], factor)) else {}

    def drops_an_operand(self, repair: Repair) -> bool:
        """Whether the statement has a name that its repair has not, unless another of its own has taken its place."""
        before, after = (re.findall(r"\w+", text) for text in (source_of(self._path[-1]), repair.text))
        return not set(before) <= set(after) and not (len(before) == len(after) and set(after) <= set(before))

    @contextmanager
    def applied(self, repair: Repair) -> Iterator[None]:
        """Meanwhile, what is compiled for the other statements of its function has this repair too."""
        node = self._path[-1]
        fields = {name: getattr(node, name) for name in ("value", "iter", "test") if getattr(node, name, None)}
        new = ast.parse(f"{repair.text} pass" if isinstance(node, HEADERS) else repair.text).body[0]
        try:
            vars(node).update({name: getattr(new, name) for name in fields})
            yield
        finally:
            vars(node).update(fields)

    def versions(self, rarity: Rarity, allows: EditFilter | None) -> Iterator[tuple[ast.AST, Codes]]:
        """Each edit once, with its code. A version shares its parts with the next, so it must be used at once."""
        function, statement = self._functions[0], self._path[-1]
        seen = {source_of(statement)}
        words = Vocabulary(function, self._file, self._scope(), self.clues.unused, self._forward)
        for version in edited(statement, words, rarity):
            if (text := source_of(version)) in seen or (allows and not allows(statement, version)):
                continue
            seen.add(text)
            if not self.clues.drops_only_use(version) and (codes := self._compiled(version)):
                yield version, codes

    def repair(self, version: ast.AST, codes: Codes, rarity: Rarity) -> Repair:
        """The repair by a version that makes the update right."""
        clues, adds = self.clues.count(version), self.clues.added(version) > 0
        return Repair(self.statement, source_of(version), codes, rarity, clues, adds)

    def _scope(self) -> Scope:
        own, outermost = self._scopes.get(self.statement, Scope([])), self._functions[0]
        if len(self._functions) == 1 or isinstance(outermost, ast.Lambda):
            return own
        last = self.statement.file, outermost.body[-1].lineno, type(outermost.body[-1])
        outer = (scope for one, scope in self._scopes.items() if (one.file, one.line, one.kind) == last)
        return next((own.within(scope) for scope in outer), own)

    def _compiled(self, version: ast.AST) -> Codes:
        """New code for the functions around it. The rest of its module and class is left out, to save time."""
        node = ast.fix_missing_locations(ast.copy_location(version, self._path[-1]))
        for child, parent in pairwise(reversed(self._path)):
            node = _with_child(parent, child, node)
        try:
            with warnings.catch_warnings(action="ignore"):
                codes = list(nested(compile(cast("ast.Module", node), self.statement.file, "exec")))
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
