"""Calls a user's `predict` and `update` on copies of their network, and finds out which numbers are its parameters."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpviz.diagnosis import objects
from bpviz.diagnosis.objects import Box, Path, Vector
from bpviz.diagnosis.program.copies import Copies
from bpviz.diagnosis.report import say
from bpviz.diagnosis.trees import UnusableError, as_array
from bpviz.engine.arrays import Array
from bpviz.errors import InputError
from bpviz.validation import MAX_USERS_PARAMETERS

Numbers = dict[Path, NDArray[Any]]


class ReshapedError(Exception):
    """An update changed the shape of a parameter. The arguments are its name, its old shape and its new one."""


def as_numbers(value: Any) -> Array:
    """Outputs or targets as an array. An object, such as a node of an autograd engine, has its number in `data`.

    Raises `TypeError` or `ValueError` for anything else.
    """
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        return np.array([as_numbers(item) for item in value])
    if objects.is_numeric(value) or isinstance(value, bool) or hasattr(value, "__array__"):
        return np.array(as_array(value), np.float64)
    return as_numbers(value.data) if hasattr(value, "data") else np.array(float(value))


def _differ(one: NDArray[Any], other: NDArray[Any] | None) -> bool:
    return other is None or not np.array_equal(one, other, equal_nan=True)


def _may_be_weights(block: Numbers, after: Numbers) -> bool:
    """Whether an update changes it, or it is an array of zeros. Anything else may be a setting."""
    arrays = list(block.values())
    zeros = not any(values.any() for values in arrays) and (len(arrays) > 1 or arrays[0].ndim > 0)
    return zeros or any(_differ(values, after.get(path)) for path, values in block.items())


class Program:
    """A user's network and functions, with its parameters as one vector.

    A parameter is a number that changes what `predict` returns, and that `predict` itself does not overwrite.
    Parameters with one name, such as `layers[0].weights`, are a block.
    """

    def __init__(self, net: Any, x: Any, y: Any, predict: Callable[..., Any], update: Callable[..., Any]) -> None:
        self.own_predict, self.own_update, self.x, self.y, self._widen = predict, update, x, y, False
        self._net = self._copy([net])
        self._check_repeatable()
        self._try_float64()
        later = self.update(self._copy(self._net))
        objects.separate_arrays(self._net, later)
        self._make_floats(later)
        before, predicted = objects.numbers_in(self._net), self._copy(self._net)
        self.predict(predicted)
        after_predict = objects.numbers_in(predicted)
        lasting = {path: values for path, values in before.items() if not _differ(values, after_predict.get(path))}
        floats = {path: values for path, values in lasting.items() if values.dtype.kind == "f"}
        names = objects.block_names(floats)
        updated = objects.numbers_in(self.update(self._copy(self._net)))
        paths = self._parameter_paths(floats, names, updated)
        self.parameters = Vector({path: floats[path].shape for path in paths})
        if self.parameters.size > MAX_USERS_PARAMETERS:
            raise InputError("too_large_to_debug", count=self.parameters.size, limit=MAX_USERS_PARAMETERS)
        self.start = self.parameters.read(self._net)
        self.names = list(dict.fromkeys(names[path] for path in paths))
        indices = [self.names.index(names[path]) for path in paths]
        self.blocks = np.repeat(indices, np.diff(self.parameters.starts))  # each parameter's index into `names`
        others = {path: values for path, values in floats.items() if path not in self.parameters.shapes}
        self._copies = self._find_copies(others)
        self._clear_state(others, names, updated)
        self._copies.reset(self._net, self.start)

    def at(self, point: Array, net: Box | None = None) -> Box:
        """A copy of the network, or of another state of it, with these parameters."""
        box = self._copy(net or self._net)
        if self._copies.vector.size:
            self._copies.move(box, self.parameters.read(box), point)
        self.parameters.write(box, point)
        return box

    def predict(self, box: Box) -> Array:
        """The outputs. The network may keep its input, so each call gets a new copy of that."""
        result = self._call("predict", box[0], self._copy([self.x])[0])
        try:
            return as_numbers(result)
        except (TypeError, ValueError):
            raise UnusableError(say("program.not_outputs", kind=type(result).__name__)) from None

    def update(self, box: Box, watching: AbstractContextManager[Any] | None = None) -> Box:
        """The network after one update, which may have changed it in place or returned a new one.

        `predict` runs first, since many a backward pass uses what the forward pass has left in the network.
        """
        (x, same_x, y), kind = (self._copy([value])[0] for value in (self.x, self.x, self.y)), type(box[0])
        with watching or nullcontext():
            self._call("predict", box[0], x)
            before = objects.numbers_in(box)
            result = self._call("update", box[0], same_x, y)
        if result is not box[0] and isinstance(result, list | tuple if kind in (list, tuple) else kind):
            unchanged = not any(_differ(values, before.get(path)) for path, values in objects.numbers_in(box).items())
            if unchanged and before.keys() <= objects.numbers_in([result]).keys():
                return [result]
        return box

    def read(self, box: Box) -> Array:
        """The parameters of an updated network. Raises `ReshapedError` if one has another number of entries."""
        for path, part in self.parameters.slices():
            shape = as_array(objects.get(box, path)).shape
            if np.prod(shape) != part.stop - part.start:
                raise ReshapedError(self.names[self.blocks[part.start]], self.parameters.shapes[path], shape)
        return self.parameters.read(box)

    def is_bias(self, block: int) -> bool:
        """Whether a block's name is that of biases."""
        return bool(re.search(r"bias|^b_?\w?\d*$", self._last_word(block)))

    def _last_word(self, block: int) -> str:
        return str(re.findall(r"[A-Za-z_]\w*", self.names[block])[-1].lower())

    def is_constant(self, block: int) -> bool:
        """Whether a block that never moves looks like a setting, such as the factor of a leaky ReLU."""
        name = self._last_word(block)
        return np.count_nonzero(self.blocks == block) == 1 and not re.search(r"bias|weight|^[wb]_?\w?\d*$", name)

    def _copy(self, box: Box) -> Box:
        try:
            return objects.copied(box, self._widen)
        except Exception as error:  # a user's class can refuse in any way
            raise UnusableError(say("program.not_copied")) from error

    def _call(self, name: str, *arguments: Any) -> Any:
        try:
            return (self.own_predict if name == "predict" else self.own_update)(*arguments)
        except (Exception, SystemExit) as error:  # whatever the user's code raises is the finding
            raise UnusableError(say("program.raised", function=name)) from error

    def _check_repeatable(self) -> None:
        first, second = (self.predict(self._copy(self._net)) for _ in range(2))
        if not np.isfinite(first).all():
            raise UnusableError(say("program.not_finite", function="predict"))
        if first.shape != second.shape or not np.allclose(first, second, rtol=1e-6, atol=0):
            raise UnusableError(say("program.random", function="predict"))

    def _try_float64(self) -> None:
        self._widen = True
        try:
            self.update(self._copy(self._net))
        except UnusableError:
            self._widen = False
        self._net = self._copy(self._net)

    def _make_floats(self, later: Box) -> None:
        """A bias often starts as the integer 0, and only its first update makes it a float or an array."""
        before, after = objects.numbers_in(self._net), objects.numbers_in(later)
        for path in before.keys() & after.keys():
            old, new = before[path], after[path]
            grows = not old.ndim and new.ndim
            if new.dtype.kind == "f" and (grows or (old.dtype.kind != "f" and old.shape == new.shape)):
                objects.put(self._net, path, np.array(np.broadcast_to(old, new.shape), np.float64))

    def _parameter_paths(self, floats: Numbers, names: Mapping[Path, str], after: Numbers) -> list[Path]:
        """Perturb each block in turn, and see whether the outputs change.

        Weights of 0 or saturated units hide the layers before them, so this is also done at small random weights.
        """
        blocks: dict[str, list[Path]] = defaultdict(list)
        for path in floats:
            blocks[names[path]].append(path)
        random, box = np.random.RandomState(0), self._copy(self._net)

        def outputs(numbers: Numbers) -> Array | None:
            for path, values in numbers.items():
                objects.put(box, path, np.asarray(values))
            try:
                return self.predict(box)
            except UnusableError:  # the block may be a size or an index that is written as a float
                return None

        small = floats | {
            path: np.array(random.uniform(-0.01, 0.02, floats[path].shape))
            for paths in blocks.values()
            if _may_be_weights({path: floats[path] for path in paths}, after)
            for path in paths
        }
        found = set()
        for base in (floats, small):
            usual = outputs(base)
            if usual is None or (usual == usual.round()).all():  # classes, which small changes do not change
                continue
            for name in [name for name in blocks if name not in found]:
                own = {path: base[path] for path in blocks[name]}
                perturbed = outputs({path: own[path] + random.uniform(0, 0.01, own[path].shape) for path in own})
                if perturbed is not None and _differ(perturbed, usual):
                    found.add(name)
                outputs(own)
        if not found:
            raise UnusableError(say("program.no_parameters"))
        return [path for name, paths in blocks.items() if name in found for path in paths]

    def _find_copies(self, others: Numbers) -> Copies:
        """They are told by their values, after an update from parameters of which no two are equal."""
        if not others:
            return Copies({}, [])
        box = self._copy(self._net)
        self.parameters.write(box, self.start + np.random.RandomState(0).uniform(0, 1e-3, self.start.size))
        before, box = self.parameters.read(box), self.update(box)
        after = objects.numbers_in(box)
        kept = {path: after[path] for path in others if path in after and after[path].shape == others[path].shape}
        return Copies(kept, [before, self.read(box)])

    def _clear_state(self, others: Numbers, names: Mapping[Path, str], after: Numbers) -> None:
        """Set an optimiser's velocities and sums to 0, so that a network that has been trained starts afresh."""
        sizes = defaultdict[str, int](int)
        for path, values in others.items():
            sizes[names[path]] += max(values.size, 2 * values.ndim)
        for path, values in others.items():
            if sizes[names[path]] > 1 and path in after and after[path].shape == values.shape:
                objects.put(self._net, path, np.where(after[path] == values, values, 0.0))
