"""`diagnose`: calls a user's gradient function, in their own process."""

import copy
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from bpviz.diagnosis import usual
from bpviz.diagnosis.exercise.verdict import diagnose_exercise
from bpviz.diagnosis.gradient.differences import OFFSETS, Sample, measure
from bpviz.diagnosis.gradient.lines import function_lines
from bpviz.diagnosis.gradient.verdict import block_names, judge
from bpviz.diagnosis.layouts import Layout, layouts, numbered
from bpviz.diagnosis.report import Report, say
from bpviz.diagnosis.trees import UnusableError, as_array, flat_gradient, growing, leaves, name_of, rebuilt
from bpviz.engine.arrays import Array, allow_overflow
from bpviz.errors import InputError

WORK = 3e9  # parameters times rows times calls, for one point
MAX_ENTRIES = 16  # of one block, at one point
MAX_POINTS = 4
LARGEST_INPUT = 3.5  # of any unit, at the weights that are drawn


class _Function:
    """The user's function on one flat vector. It gets copies, so it may change what it is given."""

    def __init__(self, fn: Callable[..., Any], params: Any, x: Any, y: Any) -> None:
        self.fn, self.params, self.x, self.y, self.keep_type = fn, params, x, y, True
        arrays = {path: as_array(leaf) for path, leaf in leaves(params).items()}
        if not arrays or any(array.dtype.kind not in "fiu" or not array.size for array in arrays.values()):
            raise InputError("no_parameters", kind=type(params).__name__)
        self.shapes = {path: array.shape for path, array in arrays.items()}
        self.start: Array = np.concatenate(list(arrays.values()), axis=None, dtype=np.float64)
        self.places = [places.ravel() for places in numbered(list(self.shapes.values()))]
        self.rows = max([1, *as_array(x).shape[:2]])

    def cost(self, point: Array) -> tuple[float, Any]:
        """With the gradient as it was returned."""
        params = rebuilt(self.params, (point[places] for places in self.places), self.keep_type)
        try:
            result = self.fn(params, _copy(self.x), _copy(self.y))
        except (Exception, SystemExit) as error:  # whatever the student's code raises is the finding
            raise UnusableError(say("raised")) from error
        if not isinstance(result, tuple | list) or len(result) < 2:
            raise UnusableError(say("not_a_pair"))
        if not _is_number(result[0]):
            raise UnusableError(say("swapped" if _is_number(result[-1]) else "cost_shape"))
        return float(as_array(result[0]).item()), result[1] if len(result) == 2 else result[1:]

    def both(self, point: Array) -> tuple[float, Array]:
        """The cost and the flat gradient."""
        cost, gradient = self.cost(point)
        return cost, flat_gradient(self.shapes, gradient)

    def sample(self, point: Array, random: np.random.RandomState) -> Sample:
        """Its results at a point, and its costs around it."""
        cost, gradient = self.both(point)
        count = int(np.clip(WORK / (OFFSETS.size * len(self.places) * len(point) * (self.rows + 20)), 2, MAX_ENTRIES))
        chosen = [[one[abs(gradient[one]).argmax()], *random.permutation(one)[:count]] for one in self.places]
        checked, costs = np.unique(np.concatenate(chosen)), []
        for place in checked:
            for offset in OFFSETS.ravel():
                moved = point.copy()
                moved[place] += offset
                costs.append(self.cost(moved)[0])
        return Sample(point, cost, gradient, checked, np.reshape(costs, (-1, *OFFSETS.shape)))


def _copy(value: Any) -> Any:
    return value.detach().clone() if hasattr(value, "detach") else copy.deepcopy(value)


def _is_number(value: Any) -> bool:
    arrays = [as_array(leaf) for leaf in leaves(value).values()]
    return len(arrays) == 1 and arrays[0].size == 1 and arrays[0].dtype.kind in "fiu"


def diagnose(fn: Callable[..., Any], params: Any = None, x: Any = None, y: Any = None) -> Report:
    """Check a gradient function against finite differences of its own cost, name its mistake and find the line.

    Args:
        fn: `fn(params, x, y)` returns the cost and the gradient. Given alone, it is taken for the function of Ng's
            exercise, `fn(params, layers, x, y, lam)`.
        params: Arrays or tensors in a list, tuple or dict, nested or not. `fn` gets copies of them.
        x, y: Some inputs and their targets, in the form that `fn` takes.

    Returns:
        A `Report`. It also says so if `fn` raises, is random, or returns NaN or the wrong shapes.

    Raises:
        InputError: If `fn` is not a function, or `params` holds no arrays of numbers.
    """
    if not callable(fn):
        raise InputError("not_a_function", kind=type(fn).__name__)
    if params is None and x is None and y is None:
        return diagnose_exercise(fn)
    function = _Function(fn, params, x, y)
    try:
        with allow_overflow():
            return _examine(function)
    except UnusableError as error:
        return error.report


def _examine(function: _Function) -> Report:
    (cost, gradient), (cost_again, again) = function.both(function.start), function.both(function.start)
    if not math.isfinite(cost) or not np.isfinite(gradient).all():
        raise UnusableError(say("nan.gradient" if math.isfinite(cost) else "nan.cost"))
    if not math.isclose(cost, cost_again, rel_tol=1e-6) or abs(again - gradient).max() > 1e-5 * abs(gradient).max():
        if cost == cost_again and np.allclose(again, 2 * gradient):
            names = ("gradients_not_cleared",)
            return Report("wrong", [say("gradient_wrong", "verdict"), *usual.explained(names)], names)
        raise UnusableError(say("random"))
    function.keep_type = False
    try:
        function.both(function.start)
    except UnusableError:  # it takes no float64
        function.keep_type = True
    x, y, random = as_array(function.x), as_array(function.y), np.random.RandomState(0)
    layout, samples = next(iter(layouts(function.shapes, x, y)), None), []
    blocks = block_names(function.shapes, None)
    unmeasured = set(map(name_of, function.shapes))
    for turn in range(MAX_POINTS):
        spread = layout and turn < MAX_POINTS - 1
        sample = function.sample(_spread(layout, x, random) if layout and spread else _near(function, random), random)
        if math.isfinite(sample.cost) and np.isfinite(sample.gradient).all():
            samples.append(sample)
            found = measure(sample, blocks)
            unmeasured -= set(blocks[sample.checked[found.wrong | found.right]])
        if len(samples) > 1 and not unmeasured:
            break
    samples = samples or [function.sample(function.start, random)]
    judged = judge(function.shapes, x, y, samples)
    report = function_lines(judged, function.both, samples, x.size)
    warnings = growing(function.shapes, function.cost(function.start)[1])
    return replace(report, blocks=[report.blocks[0], *warnings, *report.blocks[1:]])


def _spread(layout: Layout, x: Any, random: np.random.RandomState) -> Array:
    """Weights at which every unit is nonlinear and none saturates. Near 0 most mistakes look alike.

    A saturated output would bring out the small constant that many put inside their logarithm."""
    rows, own = layout.rows(x), {name: layout.places[part] for name, part in layout.slices().items()}
    point: Array = 0.3 * random.standard_normal(sum(map(len, own.values())))
    signals, size = [rows, rows], float(np.sqrt((rows**2).mean())) or 1.0  # as linear units pass them on, and ReLUs
    for layer, inputs in enumerate(layout.sizes[:-1], 1):
        of_weights, of_biases = own[f"W{layer}"], own.get(f"b{layer}", np.empty(0, np.intp))
        point[of_weights] *= 4 / math.sqrt(inputs) / (size if layer == 1 else 1)
        weights, biases = point[of_weights], point[of_biases]
        linear, relu = (one @ weights.reshape(inputs, -1) + (biases if biases.size else 0) for one in signals)
        shrink = LARGEST_INPUT / max(LARGEST_INPUT, abs(linear).max(), abs(relu).max())
        point[np.concatenate([of_weights, of_biases])] *= shrink
        signals = [shrink * linear, shrink * np.maximum(relu, 0)]
    return point


def _near(function: _Function, random: np.random.RandomState) -> Array:
    """The user's own numbers, each moved by about a tenth of its block's size."""
    sizes = [np.sqrt((function.start[places] ** 2).mean()) or 0.1 for places in function.places]
    spread: Array = np.repeat(sizes, list(map(len, function.places)))
    return function.start + 0.1 * spread * random.standard_normal(len(spread))
