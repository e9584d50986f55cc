"""A slice through the cost surface, with the paths of some runs projected onto it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import Array, Indices, allow_overflow
from bpviz.engine.network import Network
from bpviz.engine.unrolling import Unrolling
from bpviz.equations.notation import in_unicode
from bpviz.figures.options import Options
from bpviz.figures.style import (
    DASHES,
    FAINT,
    MUTED,
    PAPER,
    SHADE,
    Figure,
    Trace,
    axis,
    colour_bar,
    figure,
    line,
    literal,
    powers_of_ten,
    run_colour,
)
from bpviz.runs.run import Run

PATH_POINTS = 60
PATH_NUMBERS = 1_000_000  # a large network's path has fewer points, so that they fit in this
LOWEST_COST = 1e-12  # on the log scale


class Slice(NamedTuple):
    """A plane through the first run's last weights. Runs are counted from 0, and some have no path."""

    across: Array
    up: Array
    costs: Array  # a row for each value of `up`
    epochs: dict[int, Indices]
    paths: dict[int, Array]  # a row of two coordinates for each of those epochs
    share: float | None  # of the paths' variance that lies in the plane; None if two weights span it


def landscape(
    runs: Mapping[str, Run], options: Options, places: tuple[int, int] | None = None, surface: bool = False
) -> Figure:
    """The first run's cost over two parameters, or over the two main directions of the paths. `surface` is 3D.

    The layout's `meta` has a note on the plane. Each path's `meta` has its run's number, and its `customdata` has the
    epochs and the run's own costs.
    """
    plane, first = cost_slice(list(runs.values()), places, options), next(iter(runs.values()))
    heights = np.log10(np.where(np.isfinite(plane.costs), plane.costs.clip(LOWEST_COST), np.nan))
    low, high = float(np.nanmin(heights)), float(np.nanmax(heights))
    high, cost_title = max(high, low + 1e-3), options.t("cost.title")
    ticks = powers_of_ten(low, high)
    ground = {
        "x": plane.across,
        "y": plane.up,
        "z": heights,
        "customdata": plane.costs,
        "colorscale": [[0, SHADE], [1, PAPER]],
        "colorbar": colour_bar(cost_title, ypad=4, **ticks),
        "hovertemplate": f"%{{x:.3~g}}, %{{y:.3~g}}<br>{cost_title} %{{customdata:.4~g}}<extra></extra>",
    }
    named = list(runs.items())
    paths = [_path(plane, number, *named[number], options) for number in plane.paths]
    x_title, y_title = _axis_titles(first, places, options)
    layout: dict[str, Any] = {"showlegend": True, "meta": {"note": _note(plane, list(runs), options)}}
    if surface:
        ground |= {"type": "surface", "cmin": low, "cmax": high, "colorscale": [[0, MUTED], [1, FAINT]]}
        ground |= {"showscale": False, "opacity": 0.85, "contours": {name: {"highlight": False} for name in "xyz"}}
        paths = [_on_the_surface(path, plane, heights, 0.015 * (high - low)) for path in paths]
        layout["scene"] = _scene(x_title, y_title, cost_title, ticks)
    else:
        levels = {"coloring": "heatmap", "start": low, "end": high, "size": (high - low) / 12}
        ground |= {"type": "contour", "zmin": low, "zmax": high, "contours": levels}
        ground["line"] = {"color": FAINT, "width": 0.6}
        layout["xaxis"] = axis(x_title, range=plane.across[[0, -1]].tolist(), showgrid=False, zeroline=False)
        layout["yaxis"] = axis(y_title, range=plane.up[[0, -1]].tolist(), showgrid=False, zeroline=False)
    return figure(options.t("landscape.title"), [ground, *paths], **layout)


@allow_overflow()
def cost_slice(runs: Sequence[Run], places: tuple[int, int] | None, options: Options) -> Slice:
    """The numbers of `landscape`. `places` are indices into the unrolled parameters."""
    first = runs[0]
    epochs = {number: _path_epochs(run) for number, run in enumerate(runs) if _same_function(run, first)}
    paths = {n: np.array([runs[n].network_at(epoch).unroll() for epoch in some]) for n, some in epochs.items()}
    anchor, share = paths[0][-1], None
    if places:
        axes = (np.array(places)[:, None] == np.arange(len(anchor))).astype(np.float64)
        origin = axes @ anchor  # so that the axes read as the weights themselves
    else:
        axes, share = _main_directions(np.vstack(list(paths.values())) - anchor)
        origin = np.zeros(2)
    points = {number: (path - anchor) @ axes.T + origin for number, path in paths.items()}
    everywhere = np.vstack(list(points.values()))
    low, high = everywhere.min(axis=0), everywhere.max(axis=0)
    margin = np.maximum(0.2 * (high - low), 0.3)
    side = 31 if len(anchor) * len(first.data.x) < 1e6 else 15
    grid = np.linspace(low - margin, high + margin, side)
    across, up = (grid + origin - grid[np.abs(grid - origin).argmin(axis=0), [0, 1]]).T  # with a point at the anchor
    cost = _cost_function(first, axes)

    def cost_at(point: int) -> float:
        row, column = divmod(point, side)
        return cost(first.start.roll(anchor + ([across[column], up[row]] - origin) @ axes))

    name = ("slice", places, across.tobytes(), up.tobytes(), *(run.epochs for run in runs))
    costs = options.measure(name, range(side * side), cost_at).reshape(side, side)
    return Slice(across, up, costs, epochs, points, share)


def _same_function(run: Run, first: Run) -> bool:
    """Whether equal parameters give both runs equal outputs. If not, a place on the plane means nothing for `run`."""
    one, other = ((net.layers, net.kinds, len(net.parameters)) for net in (run.start, first.start))
    return one == other and np.array_equal(run.data.x, first.data.x)


def _path_epochs(run: Run) -> Indices:
    """The epochs of a path: checkpoints, which need no replay, and more early on. A diverged part is left out."""
    stride, points = run.recording.history.stride, min(PATH_POINTS, PATH_NUMBERS // len(run.start.parameters))
    spaced = (np.linspace(0, 1, points) ** 2 * run.epochs).astype(np.intp)
    epochs = np.unique(np.append(spaced // stride * stride, run.epochs))
    sane: Indices = epochs[run.cost[epochs] <= 100 * max(1.0, run.cost[0])]
    return sane


def _main_directions(moves: Array) -> tuple[Array, float]:
    """The first two principal directions of the rows, and the share of the variance that lies along them."""
    spreads, mixes = np.linalg.eigh(moves @ moves.T)
    spare = 1e-9 * np.eye(moves.shape[1], 2)  # paths that never move, or run straight, still need two axes
    axes = np.linalg.qr(moves.T @ np.resize(mixes[:, ::-1].T, (2, len(moves))).T + spare)[0].T
    return np.resize(axes, (2, moves.shape[1])), float(spreads[-2:].sum() / spreads.sum()) if spreads.sum() > 0 else 1.0


def _cost_function(run: Run, axes: Array) -> Callable[[Network], float]:
    """Where the plane moves no RBF centre, the hidden outputs are the same all over it, and are computed once."""
    objective, start = run.objective, run.start
    if not start.is_radial or np.abs(axes[:, ~start.trainable()]).max() > 1e-6:
        return objective.cost
    hidden = objective.forward(start).outputs[-2]

    def cost(net: Network) -> float:
        last = Network(net.weights[-1:], net.biases and net.biases[-1:], output=net.output)
        return backprop.cost(last.forward(hidden), objective.y, objective.loss) + objective.penalty.cost(net.parameters)

    return cost


def _path(plane: Slice, number: int, name: str, run: Run, options: Options) -> Trace:
    epochs, (x, y) = plane.epochs[number], plane.paths[number].T
    return line(x, y, literal(name), run_colour(number), DASHES[number % len(DASHES)]) | {
        "customdata": np.column_stack([epochs, run.cost[epochs]]),
        "hovertemplate": options.t("path_point", epoch="%{customdata[0]:,d}", cost="%{customdata[1]:.4~g}"),
        "meta": {"run": number, "exploded": bool(epochs[-1] < run.epochs)},
    }


def _on_the_surface(path: Trace, plane: Slice, heights: Array, lift: float) -> Trace:
    """The path at the surface's own height, and a little above so that it shows."""
    columns = np.array([np.interp(path["x"], plane.across, row) for row in heights]).T
    z = np.array([np.interp(y, plane.up, column) for y, column in zip(path["y"], columns, strict=True)])
    return path | {"type": "scatter3d", "z": z + lift, "line": {"color": path["line"]["color"], "width": 6}}


def _scene(x_title: str, y_title: str, z_title: str, z_ticks: dict[str, Any]) -> dict[str, Any]:
    walls = {"gridcolor": FAINT, "zeroline": False, "showspikes": False, "nticks": 5}
    return {
        "xaxis": {"title": {"text": x_title}, **walls},
        "yaxis": {"title": {"text": y_title}, **walls},
        "zaxis": {"title": {"text": z_title}, **walls, **z_ticks},
        "aspectratio": {"x": 1.3, "y": 1.3, "z": 0.7},
        "camera": {"eye": {"x": 1.3, "y": -1.5, "z": 1.5}, "center": {"x": 0, "y": 0, "z": -0.25}},
    }


def _axis_titles(run: Run, places: tuple[int, int] | None, options: Options) -> list[str]:
    """In plain text, since a 3D axis takes no markup."""
    if not places:
        return [options.t("direction", number=number) for number in (1, 2)]
    names, unrolling = options.display.names(run.start), Unrolling(run.start)
    return [in_unicode(names.parameter(*unrolling.entry(place))) for place in places]


def _note(plane: Slice, names: list[str], options: Options) -> str:
    sentences = [options.t("others_fixed") if plane.share is None else options.t("share", share=min(1, plane.share))]
    if absent := [name for number, name in enumerate(names) if number not in plane.paths]:
        sentences.append(options.t("no_path", runs=", ".join(absent)))
    return " ".join(sentences)
