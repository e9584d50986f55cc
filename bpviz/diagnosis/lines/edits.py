"""The small edits of a statement that undo a usual typing mistake: one operator, number, name or bracket."""

import ast
import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.MatMult, ast.Pow)
_COMPARISONS = (ast.Gt, ast.GtE, ast.Lt, ast.LtE)
_ARITHMETIC = {"exp", "log", "tanh", "sigmoid", "max", "min", "maximum", "minimum", "abs", "where", "power", "astype"}
_METHODS = (("sum", "mean", "max"), ("dot", "outer", "multiply"), ("maximum", "minimum"), ("zeros", "ones"))


class Vocabulary(NamedTuple):
    """What an edit may bring into a statement. All of it is taken from the user's own function and file."""

    variables: Sequence[str]
    members: Sequence[str]  # such as self.weights
    attributes: Sequence[str]
    keys: Sequence[str]
    functions: Sequence[str]


def vocabulary(function: ast.AST, tree: ast.Module) -> Vocabulary:
    """Only local variables are brought in, so that an edit can reach nothing but the copies that it is given."""
    inside, everything = list(ast.walk(function)), list(ast.walk(tree))
    variables = [node.arg for node in inside if isinstance(node, ast.arg)]
    variables += [node.id for node in inside if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    attributes = [node for node in everything if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)]
    members = [ast.unparse(node) for node in attributes if getattr(node.value, "id", "") in variables]
    keys = [getattr(node.slice, "value", None) for node in everything if isinstance(node, ast.Subscript)]
    functions = [node.name for node in everything if isinstance(node, ast.FunctionDef) and _is_formula(node)]
    lists = (
        variables,
        members,
        [node.attr for node in attributes],
        [key for key in keys if isinstance(key, str)],
        functions,
    )
    return Vocabulary(*(list(dict.fromkeys(names)) for names in lists))


def _is_formula(function: ast.FunctionDef) -> bool:
    """Whether it only does arithmetic, like an activation or its derivative. No other function is ever put in."""
    body = function.body[1:] if ast.get_docstring(function) else function.body
    local = all(isinstance(one, ast.Assign) and isinstance(one.targets[0], ast.Name) for one in body[:-1])
    called = (node.func for node in ast.walk(function) if isinstance(node, ast.Call))
    names = {getattr(one, "attr", None) or getattr(one, "id", "") for one in called}
    return bool(body) and isinstance(body[-1], ast.Return) and local and names <= _ARITHMETIC


def source_of(statement: ast.AST) -> str:
    """A statement's text. Of a loop, it is the header alone."""
    return ast.unparse(statement).partition("\n")[0] if isinstance(statement, ast.For) else ast.unparse(statement)


def disturbed(statement: ast.AST) -> ast.AST | None:
    """The statement with another value, which shows what depends on it."""
    field = "body" if isinstance(statement, ast.Lambda) else "value"
    value = getattr(statement, field, None)
    if isinstance(statement, ast.Expr) or not value or isinstance(value, ast.ListComp | ast.List | ast.Tuple):
        return None
    result = copy.copy(statement)
    setattr(result, field, ast.BinOp(ast.BinOp(value, ast.Mult(), ast.Constant(1.1)), ast.Add(), ast.Constant(0.1)))
    return result


def _parsed(text: str) -> ast.expr:
    owner, _, name = text.partition(".")
    return ast.Attribute(_parsed(owner), name, ast.Load()) if name else ast.Name(owner, ast.Load())


def _is_target(node: ast.expr) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def _minus(node: ast.expr) -> ast.expr:
    return ast.UnaryOp(ast.USub(), node)


def _replacements(node: ast.expr, words: Vocabulary) -> Iterator[ast.expr]:
    """What may have been meant in place of an expression."""
    match node:
        case ast.Name(name) if name in words.functions:
            yield from (ast.Name(other, ast.Load()) for other in words.functions if other != name)
        case ast.Name(name, ast.Load()) if name in words.variables:
            yield from map(_parsed, (*words.variables, *words.members))
        case ast.Constant(value):
            yield from _of_constant(value, words)
        case ast.Attribute(owner, name, context):
            alike = next((group for group in _METHODS if name in group), words.functions)
            others = alike if name in alike else words.attributes if name in words.attributes else ()
            yield from (ast.Attribute(owner, other, context) for other in others if other != name)
            yield from (owner, *map(_parsed, words.variables if ast.unparse(node) in words.members else ()))
        case ast.Subscript(owner, index, context):
            neighbours = (ast.BinOp(index, operator(), ast.Constant(1)) for operator in (ast.Add, ast.Sub))
            yield from (ast.Subscript(owner, neighbour, context) for neighbour in neighbours)
            yield owner
        case _:
            yield from _of_compound(node, words)


def _of_compound(node: ast.expr, words: Vocabulary) -> Iterator[ast.expr]:
    match node:
        case ast.UnaryOp(_, operand):
            yield operand
            yield from map(_parsed, words.variables if isinstance(operand, ast.Constant) else ())
        case ast.Tuple(items, context):
            swaps = ([*items[:n], items[n + 1], items[n], *items[n + 2 :]] for n in range(len(items) - 1))
            yield from (ast.Tuple(swapped, context) for swapped in swaps)
        case ast.Compare(left, [comparison], right):
            yield from (ast.Compare(left, [other()], right) for other in _COMPARISONS if other is not type(comparison))
        case ast.BinOp():
            yield from _of_operation(node)
        case ast.Call():
            yield from _of_call(node)


def _of_constant(value: object, words: Vocabulary) -> Iterator[ast.expr]:
    if isinstance(value, str):
        yield from map(ast.Constant, words.keys)
    elif isinstance(value, bool):
        yield ast.Constant(not value)
    elif isinstance(value, int | float):
        yield from map(ast.Constant, (0, 1, 2, -1, value + 1, value - 1, 0.5))
        yield from map(_parsed, words.variables)


def _of_operation(node: ast.BinOp) -> Iterator[ast.expr]:
    left, operator, right = node.left, node.op, node.right
    yield from (left, right, ast.BinOp(right, operator, left))
    yield from (ast.BinOp(left, other(), right) for other in _OPERATORS if other is not type(operator))
    if isinstance(left, ast.BinOp):  # a bracket in the wrong place
        yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, operator, right))
    if isinstance(right, ast.BinOp):
        yield ast.BinOp(ast.BinOp(left, operator, right.left), right.op, right.right)


def _of_call(node: ast.Call) -> Iterator[ast.expr]:
    yield from node.args[:2]
    if isinstance(node.func, ast.Attribute):
        yield node.func.value
    if len(node.args) >= 2:
        yield ast.Call(node.func, node.args[1:], node.keywords)
        yield ast.Call(node.func, [node.args[1], node.args[0], *node.args[2:]], node.keywords)
    if node.args and isinstance(inner := node.args[-1], ast.BinOp):  # its bracket opens too early or closes too late
        yield ast.BinOp(ast.Call(node.func, [*node.args[:-1], inner.left], node.keywords), inner.op, inner.right)
        yield ast.BinOp(inner.left, inner.op, ast.Call(node.func, [*node.args[:-1], inner.right], node.keywords))
    if isinstance(node.func, ast.Attribute) and node.func.attr in _METHODS[0] and not node.keywords:
        for axis in (0, 1):
            keywords = [ast.keyword("axis", ast.Constant(axis)), ast.keyword("keepdims", ast.Constant(True))]
            yield from (ast.Call(node.func, node.args, keywords[:count]) for count in (1, 2))


def _additions(node: ast.expr, words: Vocabulary, whole: bool) -> Iterator[ast.expr]:
    """What may have been left out of an expression. Only the `whole` of a value gets a further term or factor."""
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call):
        yield from (_minus(node), ast.Attribute(node, "T", ast.Load()), ast.BinOp(node, ast.Pow(), ast.Constant(2)))
        yield ast.BinOp(ast.Constant(1), ast.Sub(), node)
    for name in (*words.variables, *words.members) if whole else ():
        yield from (ast.BinOp(node, operator(), _parsed(name)) for operator in (ast.Add, ast.Mult, ast.Div))


@contextmanager
def _replaced(parent: ast.AST, field: str, index: int | None, new: Any) -> Iterator[None]:
    old = getattr(parent, field)
    setattr(parent, field, new if index is None else [*old[:index], new, *old[index + 1 :]])
    try:
        yield
    finally:
        setattr(parent, field, old)


def _slots(node: ast.AST) -> Iterator[tuple[ast.AST, str, int | None, ast.expr]]:
    """Each expression within a node, with its parent and its place there."""
    for parent in [node, *ast.walk(node.iter)] if isinstance(node, ast.For) else list(ast.walk(node)):
        for field, value in ast.iter_fields(parent):
            for index, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
                if isinstance(child, ast.expr):
                    yield parent, field, index, child


def edited(statement: ast.AST, words: Vocabulary, adding: bool) -> Iterator[ast.AST]:
    """Versions of a statement with one thing changed or removed or, with `adding`, with one thing added.

    Each shares its parts with the next, so it must be used at once.
    """
    statement = copy.deepcopy(statement)
    for parent, field, index, node in _slots(statement):
        whole = parent is statement or field == "elt"
        for new in _additions(node, words, whole) if adding else _replacements(node, words):
            if _is_target(new) == _is_target(node):
                with _replaced(parent, field, index, new):
                    yield statement
    if isinstance(statement, ast.AugAssign) and not adding:
        yield ast.Assign([statement.target], statement.value)
        yield from (ast.AugAssign(statement.target, other(), statement.value) for other in _OPERATORS[:3])
    if isinstance(statement, ast.Assign) and not adding:
        targets = (one for one in statement.targets[:1] if isinstance(one, ast.Name | ast.Attribute | ast.Subscript))
        yield from (ast.AugAssign(target, other(), statement.value) for target in targets for other in _OPERATORS[:3])
