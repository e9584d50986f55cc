"""Where a sheet's drawing of its network puts each unit, edge and label, in millimetres from the top left."""

from typing import NamedTuple

from bpviz.equations.formula import Number
from bpviz.equations.working import Working

_ROOMY_UNITS = (3, 3, 2, 0)  # by the number of hidden layers: up to this many units, the drawing shows the values

Point = tuple[float, float]


class Figure(NamedTuple):
    """The layout of the drawing. A label is markup, and is centred on its point."""

    wide: bool
    width: float
    height: float
    radius: float
    units: list[Point]
    edges: list[tuple[Point, Point]]
    labels: list[tuple[Point, str]]
    weights: list[tuple[Point, str]]  # these get a frame, or their edge would pass for a minus sign


def figure(work: Working) -> Figure:
    """Lay out a network. A wide drawing fills the page's width, and a narrow one goes beside the formulas."""
    layers, tallest = work.layers, max(work.layers)
    wide = tallest <= _ROOMY_UNITS[work.output_layer - 1]
    width, margin, height, radius = (180.0, 26.0, 20.0 * tallest, 4.0) if wide else (66.0, 4.0, 48.0, 2.8)

    def at(layer: int, unit: int) -> Point:
        down = (unit - (layers[layer] - 1) / 2) * height / tallest
        return margin + layer * (width - 2 * margin) / work.output_layer, height / 2 + down

    def given(number: Number) -> str:
        return f"{number.symbol} = {number.written()}"

    units = [(layer, unit) for layer, size in enumerate(layers) for unit in range(size)]
    edges, weights, labels = [], [], [(at(*unit), work.names.unit(*unit)) for unit in units]
    for layer, unit in units[layers[0] :]:
        for source in range(layers[layer - 1]):
            (x1, y1), (x2, y2) = at(layer - 1, source), at(layer, unit)
            edges.append(((x1 + radius, y1), (x2 - radius, y2)))
            share = 0.5 if 1 in layers[layer - 1 : layer + 1] else 0.25  # which keeps labels off each other
            spot = x1 + radius + share * (x2 - x1 - 2 * radius), y1 + share * (y2 - y1)
            if wide:
                weights.append((spot, work.parameter((layer, source, unit)).written()))
    for layer, unit in units if wide else ():
        x, y = at(layer, unit)
        if not layer:
            labels.append(((x - 15, y), given(work.output(0, unit))))
            continue
        side = 1 if 0 < unit == layers[layer] - 1 else -1
        labels.append(((x, y + 7.2 * side), given(work.parameter((layer, None, unit)))))
        if layer == work.output_layer:
            labels.append(((x + 13, y), given(work.target(unit))))
    return Figure(wide, width, height, radius, [at(*unit) for unit in units], edges, labels, weights)
