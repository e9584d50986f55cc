"""A user's parameters: arrays in lists, tuples and dicts, nested or not."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpviz.diagnosis.report import Block, Report, quoted, say
from bpviz.engine.arrays import Array
from bpviz.errors import InputError
from bpviz.validation import quote

Path = tuple[Any, ...]  # the keys and indices that lead to an array
_GRADIENT_AFFIX = r"^(d[a-z]_?/?d(?=[wb])|d_?|grads?_?|g_?|nabla_)|_?grads?$"


class UnusableError(Exception):
    """A function's answer cannot be judged. The arguments are the blocks that say why."""

    @property
    def blocks(self) -> list[Block]:
        """Those, and the traceback of its cause. That is slow to format, and the search for an edit needs none."""
        return [*self.args, quoted(self.__cause__)] if self.__cause__ else list(self.args)

    @property
    def report(self) -> Report:
        """That is then its report."""
        return Report("unknown", [say("unusable", "verdict"), *self.blocks])


def as_array(value: Any) -> NDArray[Any]:
    """A view of an array, a list, a pandas object or a PyTorch tensor."""
    try:
        return np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
    except ValueError as error:  # its rows differ in length
        raise InputError("not_numbers", name=quote(value)) from error


def is_float32(values: Array) -> bool:
    """Whether these were computed in single precision."""
    return bool(np.array_equal(values, values.astype(np.float32)) and not np.array_equal(values, values.round(4)))


def _is_array(value: Any) -> bool:
    if not isinstance(value, list | tuple):
        return hasattr(value, "shape") or (isinstance(value, Real) and not isinstance(value, bool))
    rows = value if value and all(isinstance(row, list) and len(row) == len(value[0]) for row in value) else [value]
    return all(row and all(isinstance(cell, Real) for cell in row) for row in rows)


def _branches(tree: Any) -> list[tuple[Any, Any]]:
    return list(
        tree.items() if isinstance(tree, Mapping) else enumerate(tree) if isinstance(tree, list | tuple) else ()
    )


def leaves(tree: Any, path: Path = ()) -> dict[Path, Any]:
    """Its arrays, in its own order. Anything else in it, such as a name, is passed over."""
    if _is_array(tree):
        return {path: tree}
    return {way: leaf for key, branch in _branches(tree) for way, leaf in leaves(branch, (*path, key)).items()}


def rebuilt(tree: Any, arrays: Iterator[Array], keep_type: bool) -> Any:
    """The same structure around other numbers. They are float64, unless each must keep its array's type."""
    if _is_array(tree):
        values = next(arrays).reshape(as_array(tree).shape).copy()
        if hasattr(tree, "detach"):
            return (tree if keep_type else tree.double()).new_tensor(values).requires_grad_(tree.requires_grad)
        if not hasattr(tree, "shape"):
            return values.tolist()
        return values.astype(tree.dtype) if keep_type and tree.dtype.kind == "f" else values
    branches = [(key, rebuilt(branch, arrays, keep_type)) for key, branch in _branches(tree)]
    if isinstance(tree, Mapping):
        return dict(branches)
    make = getattr(tree, "_make", type(tree))  # a named tuple has its own way
    return make(branch for _, branch in branches) if branches else tree


def name_of(path: Path) -> str:
    """As the user would write it."""
    if path and all(isinstance(key, str) for key in path):
        return ".".join(path)
    return "params" + "".join(f"[{key!r}]" for key in path)


def by_layer(path: Path) -> tuple[list[int], bool]:
    """Sorts W1, b1, W2, b2."""
    name = " ".join(map(str, path))
    return [int(number) for number in re.findall(r"\d+", name)], role(path) == "bias"


def role(path: Path) -> str:
    """ "weight" or "bias" if its name says so, and otherwise nothing."""
    name = next((key.lower() for key in reversed(path) if isinstance(key, str)), "")
    if re.search(r"bias|^(d_?|grad_?)?b(?![a-z]{2})", name):
        return "bias"
    return "weight" if re.search(r"weight|^(d_?|grad_?)?w", name) else ""


def _keys(path: Path, match_case: bool, affix: str = "^$") -> Path:
    """A path's keys as text, without the affix, and in lower case unless their case is to be matched."""
    keys = (re.sub(affix, "", str(key), flags=re.IGNORECASE) for key in path)
    return tuple(key if match_case else key.lower() for key in keys)


def _in_step(paths: list[Path], gradient: Any) -> list[Any] | None:
    """A gradient's arrays in the parameters' order: by name where both have names, such as dW1 for W1."""
    found = leaves(gradient)
    if list(found) == paths:
        return list(found.values())
    for affix, match_case in product(("^$", _GRADIENT_AFFIX), (True, False)):
        named = {_keys(path, match_case, affix): leaf for path, leaf in found.items()}
        wanted = [_keys(path, match_case) for path in paths]
        if len(set(wanted)) == len(wanted) and all(keys in named for keys in wanted):
            return [named[keys] for keys in wanted]
    if len(found) != len(paths):
        return None
    if isinstance(gradient, Mapping) and all(map(role, found)) and not any(map(role, paths)):
        return [found[path] for path in sorted(found, key=by_layer)]
    return list(found.values())


def flat_gradient(shapes: dict[Path, tuple[int, ...]], gradient: Any) -> Array:
    """One number for each parameter. A vector may lie or stand, or be one number that all its entries share."""
    parts, flat = _in_step(list(shapes), gradient), []
    if parts is None and hasattr(gradient, "shape") and as_array(gradient).size == sum(map(math.prod, shapes.values())):
        return as_array(gradient).astype(np.float64).ravel()
    if parts is None:
        raise UnusableError(say("parts", found=len(leaves(gradient)), wanted=len(shapes)))
    for (path, shape), part in zip(shapes.items(), map(as_array, parts), strict=True):
        shared = part.size == 1 and math.prod(shape) == max(shape, default=1)
        if part.dtype.kind not in "fiu" or not (shared or part.squeeze().shape == np.empty(shape).squeeze().shape):
            raise UnusableError(say("part_shape", name=name_of(path), found=part.shape, wanted=shape))
        flat.append(part.repeat(math.prod(shape)) if shared else part.ravel())
    return np.concatenate(flat, dtype=np.float64)


def growing(shapes: dict[Path, tuple[int, ...]], gradient: Any) -> list[Block]:
    """A warning for each vector that lies while its parameter stands, or the reverse. Its numbers may be right."""
    found = [as_array(part).shape for part in _in_step(list(shapes), gradient) or ()]
    return [
        say("grows", name=name_of(path), found=part, wanted=shape)
        for (path, shape), part in zip(shapes.items(), found, strict=False)
        if math.prod(np.broadcast_shapes(shape, part)) > math.prod(shape)
    ]
