"""Weights that a viewer drags. Every response is computed on a copy of the network, so the run is unchanged."""

from collections.abc import Mapping, Sequence
from time import perf_counter

import numpy as np

from bpviz.engine.arrays import allow_overflow
from bpviz.engine.network import Network
from bpviz.engine.one_weight import OneWeight, moved
from bpviz.engine.unrolling import Unrolling
from bpviz.equations.display import Display
from bpviz.experiments.typed import read_moves
from bpviz.runs.run import Run
from bpviz.runs.size import WORK_PER_SECOND, work_per_row
from bpviz.views.common.drawing import Drawing
from bpviz.views.common.packet import Packet

MIN_POINTS, MAX_POINTS = 13, 101  # of a curve
CURVE_SECONDS = 0.5


def network_on_screen(run: Run, moment: Mapping[str, str]) -> tuple[int, Network]:
    """The epoch that Train shows at a moment, and the network there, with any weights that are dragged."""
    for dragged_at, *pairs in read_moves(moment.get("dragged", "")):
        return int(dragged_at), moved(run.network_at(int(dragged_at)), pairs)
    epoch = run.recording.kept_epoch(min(int(moment["epoch"]), run.epochs))
    return epoch, run.network_at(epoch)


def movable(run: Run, drawing: Drawing, display: Display) -> Packet:
    """The parameter index of each drawn weight and bias that can be dragged, and the drags that led to this run."""
    net, moves = run.start, run.recording.moves
    numbered = Unrolling(net)
    biases = drawing.units([places.astype(np.float64) for places in numbered.biases])
    places = {f"e{n}": place for n, place in enumerate(drawing.places(net).tolist())}
    places |= {f"u{n}": int(place) for n, place in enumerate(biases) if not np.isnan(place)}
    trainable = net.trainable()
    places = {part: place for part, place in places.items() if trainable[place]}
    last: Sequence[float] = moves[-1][1::2] if moves else ()
    symbols = [display.names(net).parameter(*numbered.entry(int(place))) for place in last]
    return Packet({"places": places, "moves": moves, "movedSymbols": symbols}, {})


@allow_overflow()
def derivative_packet(run: Run, net: Network, place: int) -> Packet:
    """The cost's derivative with respect to one parameter, by backpropagation. It is NaN with step units."""
    return Packet({}, {"derivative": np.array([np.nan if net.has_steps else run.objective.gradient(net)[place]])})


def curve_packet(run: Run, net: Network, place: int, reach: float, done: int, deadline: float) -> Packet:
    """The cost as a parameter goes from -reach to reach: the points from index `done` on, until the deadline."""
    affordable = CURVE_SECONDS * WORK_PER_SECOND / (work_per_row(net) * len(run.data.x))
    values = reach * np.linspace(-1, 1, int(np.clip(affordable, MIN_POINTS, MAX_POINTS)))
    weight, costs = OneWeight(run.objective, net, place), []
    for n in range(done, len(values)):
        costs.extend(weight.costs(values[n : n + 1]).tolist())
        if perf_counter() > deadline:
            break
    return Packet({}, {"values": values, "costs": np.array(costs, np.float64)})
