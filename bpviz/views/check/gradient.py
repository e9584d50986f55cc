"""The part of Check that compares backpropagation's gradient with finite differences."""

from dataclasses import replace
from typing import Any

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.engine.arrays import allow_overflow
from bpviz.engine.network import Network
from bpviz.engine.unrolling import Unrolling
from bpviz.equations.display import Display
from bpviz.figures.gradient_check import STEPS, agreement, difference_error, examined, secant, symbol_of
from bpviz.figures.options import Options
from bpviz.figures.style import Figure
from bpviz.runs.gradient_check import SEED, Checker, differentiable
from bpviz.runs.run import Run
from bpviz.runs.size import work_per_row
from bpviz.views.common.drawing import MAX_DRAWN, unit_drawing
from bpviz.views.common.packet import Packet
from bpviz.views.common.request import Request, UnfinishedError
from bpviz.views.common.scene import scene_of

PASS_WORK = 7e7  # the most that one forward pass may cost: about 15 ms


def _checker(run: Run, epoch: int) -> Checker:
    """A gradient checker on all training rows or, if that is too slow, on a seeded sample with the same λ/m."""
    net, data, share, config = run.network_at(run.recording.kept_epoch(epoch)), run.data, 1.0, run.config
    most = max(1, int(PASS_WORK / work_per_row(net)))
    if len(data.x) > most:
        rows = np.random.RandomState(SEED).choice(len(data.x), most, replace=False)
        data, share = Dataset(data.x[rows], data.y[rows]), most / len(data.x)
    strengths: dict[str, Any] = {name: share * size for name, size in run.objective.penalty.strengths.items()}
    return Checker(differentiable(net, data, replace(config, **strengths)), config.method)


def _at_epoch(options: Options, epoch: int) -> Options:
    """The same options, but with the epoch in each measurement's cache key."""
    return replace(options, measure=lambda name, *others: options.measure((epoch, name), *others))


def _matrices(net: Network, unrolling: Unrolling) -> list[dict[str, object]]:
    """For each trained Θ, the unrolled indices of its top left corner. Rows are units, and columns are sources."""
    matrices: list[dict[str, object]] = []
    for layer in unrolling.trained:
        theta = np.vstack([*unrolling.biases[layer : layer + 1], unrolling.weights[layer]]).T
        corner = theta[:MAX_DRAWN, : MAX_DRAWN + (net.biases is not None)]
        span = {"first": int(theta[0, 0]), "last": int(theta[-1, -1])}
        matrices.append({"layer": layer + 1, "shape": theta.shape, "places": corner.tolist(), **span})
    return matrices


def check_scene(run: Run, display: Display) -> Packet:
    """The Check page's scene. `parts` has the unrolled index of each drawn edge and bias that is trained."""
    refuse_unless_checkable(run)
    net = run.start
    unrolling, drawing = Unrolling(net), unit_drawing(run)
    parts = {
        f"e{n}": int(unrolling.weights[layer - 1][source, unit])
        for n, (layer, source, unit) in enumerate(drawing.edge_places())
        if layer - 1 in unrolling.trained
    }
    for layer in unrolling.trained if unrolling.biases else ():
        for unit in range(drawing.shown[layer + 1]):
            parts[f"u{drawing.unit_index(layer + 1, unit)}"] = int(unrolling.biases[layer][unit])
    header = {"parts": parts, "matrices": _matrices(net, unrolling), "steps": STEPS}
    return scene_of("check", run, display, drawing).join(Packet(header, {}))


def refuse_unless_checkable(run: Run) -> None:
    """Raise the `InputError` that says why this kind of network has no gradient to check, if it has none."""
    _checker(run, 0)


@allow_overflow()
def check_packet(run: Run, epoch: int, options: Options) -> Packet:
    """The gradient check at an epoch or, until training and checking have finished, their progress."""
    progress = {"trained": run.epochs, "stopReason": run.stop_reason}
    if run.epochs < epoch and not run.stop_reason:
        return Packet(progress, {})
    epoch = min(epoch, run.epochs)
    checker = _checker(run, epoch)
    try:
        check = examined(checker, _at_epoch(options, epoch))
    except UnfinishedError as unfinished:
        return Packet(progress | {"done": unfinished.done, "count": unfinished.count}, {})
    flags = {"kink": check.kinks, "wrong": check.wrong, "undecided": check.undecided}
    entries = [
        {"place": place, "symbol": symbol_of(checker, place, options), **{name: bool(flags[name][n]) for name in flags}}
        for n, place in enumerate(check.checked.tolist())
    ]
    header = {
        "epoch": epoch,
        "entries": entries,
        "count": len(entries),
        "total": check.total,
        "rows": len(checker.differences.x),
        "allRows": len(run.data.x),
    }
    arrays = {"backprop": check.backprop, "numeric": check.numeric, "difference": check.numeric - check.backprop}
    return Packet(progress | header, arrays | {"relative": np.array([check.relative_difference])})


def scene(request: Request) -> Packet:
    """The scene of a request's run."""
    return check_scene(request.head_start(), request.display)


def _check(request: Request) -> Packet:
    return check_packet(request.train(request["epoch"]), request["epoch"], request.chart_options)


def _figure(request: Request) -> Figure:
    """A chart for the parameter whose index in the unrolled vector is the argument `place`."""
    chart, place = request.query["chart"], request["place"]
    checker, options = _checker(request.run, request["epoch"]), _at_epoch(request.chart_options, request["epoch"])
    if chart == "agreement":
        return agreement(checker, place, options)
    return (secant if chart == "secant" else difference_error)(checker, place, float(request.query["secant"]), options)


REQUESTS = {"check": _check}
CHARTS = dict.fromkeys(("agreement", "secant", "difference_error"), _figure)
