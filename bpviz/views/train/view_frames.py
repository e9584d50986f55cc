"""Frames for the Layers and Hidden space views. They are computed only on request, so a closed view costs nothing."""

from collections.abc import Callable
from functools import partial
from time import perf_counter

import numpy as np

from bpviz.data.dataset import classes_of
from bpviz.engine.arrays import Array, Indices, allow_overflow
from bpviz.engine.network import Network
from bpviz.engine.one_weight import moved
from bpviz.equations.notation import in_unicode
from bpviz.figures.hidden_space import LINE_POINTS, HiddenSpace
from bpviz.figures.options import Options
from bpviz.runs.layers import layer_statistics, spreads
from bpviz.runs.run import Run
from bpviz.validation import Range
from bpviz.views.common.frames import MAX_FRAMES, stacked
from bpviz.views.common.packet import Arrays, Packet
from bpviz.views.common.request import Request
from bpviz.views.common.results import Offer, evenly, result_kind

BINS = 20  # of a layer's histogram, between its own lowest and highest value
BAR_HEIGHTS = 31
SMALLEST_ERRORS = 0.01  # this share is left out, since their logarithms would stretch the axis
MAX_POINTS = 500
STEPS = 4096  # of a coordinate, from one end of its axis to the other
MARGIN = 7  # how many lengths of an axis a coordinate may lie before its start; it then fits in 16 bits


def view_frames(request: Request) -> Packet:
    """The frames of one view at some epochs, or at as many of the first as the deadline allows."""
    run, frames = request.run, {}
    fixed, frame_of = _layers(run) if request.query["view"] == "layers" else _space(request)
    for epoch in map(int, request.query["epochs"].split(",")[: MAX_FRAMES + 2]):
        frames[epoch] = frame_of(moved(run.network_at(epoch), request.dragged))
        if perf_counter() > request.deadline:
            break
    return stacked(frames, 0).join(fixed)


def _layers(run: Run) -> tuple[Packet, Callable[[Network], Arrays]]:
    return Packet({}, {}), partial(_layers_frame, run)


@allow_overflow()
def _layers_frame(run: Run, net: Network) -> Arrays:
    signals = run.objective.forward(net)
    errors = run.config.method.backward(net, signals, run.data.y, run.objective.loss)
    statistics = layer_statistics(run.objective, net, signals, errors, run.config.loss)
    powers = [np.log10(np.abs(values[values != 0])) for values in errors]
    powers = [values if layer in net.trained_layers else values[:0] for layer, values in enumerate(powers)]
    output_ends, output_bars = zip(*map(_histogram, signals.outputs[1:]), strict=True)
    error_ends, error_bars = zip(*(_histogram(values, SMALLEST_ERRORS) for values in powers), strict=True)
    return {
        "outputEnds": np.array(output_ends),
        "outputBars": np.array(output_bars, np.uint8),
        "errorEnds": np.array(error_ends),
        "errorBars": np.array(error_bars, np.uint8),
        "spreads": np.array(spreads(signals)),
        "errorSizes": statistics.error_rms,
        "gradientNorms": statistics.gradient_norm,
        "deadShares": statistics.dead_share,
        "saturatedShares": statistics.saturated_share,
    }


def _histogram(values: Array, left_out: float = 0.0) -> tuple[tuple[float, float], Array]:
    """The ends of a histogram of the finite values, and its bars as shares of the tallest, up to `BAR_HEIGHTS`."""
    values = values[np.abs(values) < 1e300]
    if not values.size:
        return (np.nan, np.nan), np.zeros(BINS)
    rank = int(left_out * values.size)
    low, high = np.partition(values, rank)[rank] if rank else values.min(), values.max()
    bins = ((values[values >= low] - low) / ((high - low) or 1.0) * BINS).astype(np.intp).clip(max=BINS - 1)
    counts = np.bincount(bins, minlength=BINS)
    return (low, high), np.ceil(BAR_HEIGHTS * counts / counts.max())


def _space(request: Request) -> tuple[Packet, Callable[[Network], Arrays]]:
    """What all frames of a hidden space share, and the function that makes one. The axes are those up to `trained`."""
    run, data = request.run, request.run.data
    layer = int(Range("layer", 1, len(run.start.layers) - 2, whole=True).check(request["layer"]))
    so_far = Run(run.recording, run.config.epochs, min(request.reached, run.epochs))
    space = HiddenSpace(so_far, layer, Options(request.display, measure=request.measure))
    rows = _drawn_rows(run, request.offer)
    x, y = data.rows(rows)
    low, high = space.axes.bounds

    @allow_overflow()
    def frame_of(net: Network) -> Arrays:
        along = (space.places(net, np.vstack([x, space.grid]), y) - low) / (high - low)
        steps = STEPS * (MARGIN + np.nan_to_num(along, nan=-MARGIN).clip(-MARGIN, MARGIN))
        return {"places": np.rint(steps).astype(np.uint16), "boundaries": space.boundaries(net)}

    header = {
        "titles": list(map(in_unicode, space.titles)),
        "note": space.note,
        "hasGrid": len(space.grid) > 0,
        "linePoints": LINE_POINTS,
        "steps": STEPS,
        "margin": MARGIN,
    }
    targets = classes_of(y).astype(np.float64) if data.has_classes else data.y_scaling.undo(y)[:, 0]
    arrays: Arrays = {"rows": rows.astype(np.uint32), "targets": targets, "bounds": space.axes.bounds}
    return Packet({"space": header}, arrays), frame_of


def _drawn_rows(run: Run, offer: Offer | None) -> Indices:
    """A row's inputs could be worked out from its places, so an exported page draws only rows that it holds anyway."""
    if offer is None:
        return evenly(np.arange(len(run.data.x) + len(run.data.held_x)), MAX_POINTS)
    result = result_kind(run.data)(run.data, offer)
    return evenly(result.rows if result.draws_inputs or result.offered is None else result.offered, MAX_POINTS)
