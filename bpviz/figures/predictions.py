"""What a network predicts: its confusion matrix, its decision surface or its fitted curve.

These are for notebooks and reports. The player redraws its own on every frame, which Plotly is too slow for.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpviz.data.dataset import Dataset, classes_of
from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.figures.options import Options
from bpviz.figures.style import (
    BLUE,
    INK,
    ORANGE,
    PAPER,
    SERIES,
    Figure,
    Trace,
    axis,
    colour_bar,
    dots,
    figure,
    line,
    literal,
    series_colour,
)

GRID_POINTS = 151  # along each input
MAX_ASPECT = 3  # of a plane that has one scale for both axes
MAX_COUNTED_CLASSES = 20  # a larger matrix has no room for its numbers
_SHAPES = ("circle", "triangle-up", "square", "diamond")
_LOW_TO_HIGH = [[0, SERIES[0]], [0.5, PAPER], [1, SERIES[1]]]

Place = Callable[[Array, Array], Array]  # from rows' inputs and targets to their coordinates


def input_bounds(data: Dataset, x: Array) -> Array:
    """The lowest and the highest value to plot of each input, in the network's units: the rows `x`, with a margin."""
    if data.plane:
        return np.outer([-1, 1], np.full(x.shape[1], data.plane))
    low, high = x.min(axis=0), x.max(axis=0)
    margin = np.where(high > low, (high - low) * (0.25 if len(x) < 10 else 0.07), 1.0)
    return np.array([low - margin, high + margin])


def class_names(data: Dataset) -> list[str]:
    """The classes' labels, or else their numbers."""
    return list(data.labels or map(str, range(max(2, data.y.shape[1]))))


@allow_overflow()
def confusion(net: Network, data: Dataset, options: Options) -> Figure:
    """The confusion matrix of the training rows, and beside it that of any held-out rows."""
    if not data.has_classes:
        raise InputError("chart_needs_classes")
    names, sets = list(map(literal, class_names(data))), _row_sets(data, options)
    count, traces = len(names), []
    layout: dict[str, Any] = {}
    for number, (title, x, y) in enumerate(sets):
        cells = count * classes_of(y) + classes_of(net.class_scores(net.forward(x)))
        counts = np.bincount(cells, minlength=count * count).reshape(count, count)
        suffix, left = "2" if number else "", 0.58 * number
        traces.append(
            {
                "type": "heatmap",
                "name": title,
                "z": counts,
                "xaxis": f"x{suffix}",
                "yaxis": f"y{suffix}",
                "zmin": 0,
                "zmax": counts.max(),
                "colorscale": [[0, PAPER], [1, BLUE]],
                "showscale": False,
                "texttemplate": "%{z}" if count <= MAX_COUNTED_CLASSES else "",
                "hovertemplate": options.t("cell", actual="%{y}", predicted="%{x}", count="%{z}"),
            }
        )
        ticks = {"tickvals": list(range(count)), "ticktext": names, "showgrid": False, "zeroline": False}
        domain = [left, left + 0.42] if len(sets) > 1 else [0, 1]
        x_title = options.t("predicted_of", rows=title)
        layout[f"xaxis{suffix}"] = axis(x_title, domain=domain, anchor=f"y{suffix}", **ticks)
        layout[f"yaxis{suffix}"] = axis(options.t("actual"), autorange="reversed", anchor=f"x{suffix}", **ticks)
    return figure(options.t("confusion.title"), traces, **layout)


@allow_overflow()
def decision_surface(net: Network, data: Dataset, options: Options) -> Figure:
    """The prediction at every point of the plane of two inputs, under the rows. With one input, the fitted curve."""
    inputs, outputs = data.given_inputs, data.y.shape[1]
    if inputs > 2 or (outputs > 1 and not data.has_classes):
        raise InputError("chart_needs_plane", inputs=inputs, outputs=outputs)
    low, high = data.x_scaling.undo(input_bounds(data, np.vstack([data.x, data.held_x])))[:, :inputs]
    ticks = np.linspace(low, high, GRID_POINTS).T
    titles = list(map(literal, data.feature_names[:inputs]))
    if inputs == 1:
        return _fitted_curve(net, data, ticks[0], titles[0], options)
    across, up = np.meshgrid(*ticks)
    signals = net.forward(data.inputs_for(np.column_stack([across.ravel(), up.ravel()])))
    ground: Trace = {"type": "heatmap", "x": ticks[0], "y": ticks[1], "name": "", "opacity": 0.5}
    if outputs > 1:
        traces = [ground | _regions(classes_of(net.class_scores(signals)).reshape(across.shape), class_names(data))]
    else:
        traces = _shading(ground, data.y_scaling.undo(signals.outputs[-1]).reshape(across.shape), data, options)
    axes = [
        axis(title, range=[*ends], showgrid=False, zeroline=False)
        for title, *ends in zip(titles, low, high, strict=True)
    ]
    if 1 / MAX_ASPECT < (high[0] - low[0]) / (high[1] - low[1]) < MAX_ASPECT:  # or the inputs have different units
        axes = [axes[0] | {"constrain": "domain"}, axes[1] | {"constrain": "domain", "scaleanchor": "x"}]

    def place(x: Array, _y: Array) -> Array:
        return data.x_scaling.undo(x)

    if data.has_classes:
        points = class_points(data, place, options)
    else:
        points = quantity_points(data, place, (traces[0]["zmin"], traces[0]["zmax"]), options)
    title = options.t("surface.title" if data.has_classes else "quantity_surface.title")
    return figure(title, traces + points, xaxis=axes[0], yaxis=axes[1])


def _row_sets(data: Dataset, options: Options) -> list[tuple[str, Array, Array]]:
    sets = [(options.t("training_rows"), data.x, data.y), (options.t("held_rows"), data.held_x, data.held_y)]
    return [one for one in sets if len(one[1])]


def _regions(classes: NDArray[Any], names: list[str]) -> Trace:
    """Each class's region in its own colour."""
    count = len(names)
    steps = [[(number + side) / count, series_colour(number)] for number in range(count) for side in (0, 1)]
    return {
        "z": classes,
        "zmin": -0.5,
        "zmax": count - 0.5,
        "colorscale": steps,
        "opacity": 0.25,
        "showscale": False,
        "text": np.array(list(map(literal, names)), object)[classes],
        "hovertemplate": "%{x}, %{y}<br>%{text}<extra></extra>",
    }


def _shading(ground: Trace, outputs: Array, data: Dataset, options: Options) -> list[Trace]:
    """One output as a shade. Between two classes, a line runs where it is 0.5."""
    name = options.t("score", name=literal(class_names(data)[1])) if data.has_classes else literal(data.target_name)
    values = np.r_[outputs.ravel(), data.y_scaling.undo(np.vstack([data.y, data.held_y])).ravel()]
    low, high = values[np.isfinite(values)].min(), values[np.isfinite(values)].max()
    if data.has_classes:  # white stays on the boundary
        low, high = min(low, 1 - high), max(high, 1 - low)
    looks = {"zmin": low, "zmax": high, "colorscale": _LOW_TO_HIGH, "zsmooth": "best", "colorbar": colour_bar(name)}
    shade = ground | looks | {"z": outputs, "hovertemplate": "%{x}, %{y}<br>%{z:.4~g}<extra></extra>"}
    if not data.has_classes:
        return [shade]
    level = {"coloring": "none", "start": 0.5, "end": 0.5, "size": 1}
    boundary = {"type": "contour", "x": ground["x"], "y": ground["y"], "z": outputs, "contours": level}
    return [
        shade,
        boundary | {"line": {"color": INK, "width": 1.5}, "name": options.t("boundary"), "hoverinfo": "skip"},
    ]


def class_points(data: Dataset, place: Place, options: Options) -> list[Trace]:
    """The rows as markers in their class's colour. Held-out rows are hollow."""
    traces = []
    for held, (title, x, y) in enumerate(_row_sets(data, options)):
        given, classes = place(x, y), classes_of(y)
        for number, name in enumerate(map(literal, class_names(data))):
            across, up = given[classes == number, :2].T
            trace = dots(across, up, f"{name} ({title})" if held else name, series_colour(number))
            trace["marker"]["symbol"] = _SHAPES[number % len(_SHAPES)] + ("-open" if held else "")
            traces.append(trace)
    return traces


def quantity_points(data: Dataset, place: Place, ends: tuple[float, float] | None, options: Options) -> list[Trace]:
    """The rows as markers, coloured by their target on a scale with these `ends`, or else on one of their own."""
    traces, targets = [], data.y_scaling.undo(np.vstack([data.y, data.held_y]))[:, 0]
    low, high = ends or (targets.min(), targets.max())
    for held, (title, x, y) in enumerate(_row_sets(data, options)):
        scale = {"colorscale": _LOW_TO_HIGH, "cmin": low, "cmax": high, "showscale": not (ends or held)}
        marker = {"color": data.y_scaling.undo(y)[:, 0], "symbol": _SHAPES[held], "line": {"color": INK, "width": 0.5}}
        hover = "%{x}, %{y}<br>%{marker.color:.4~g}"
        across, up = place(x, y)[:, :2].T
        traces.append(dots(across, up, title, INK, marker=marker | scale, hovertemplate=hover))
    return traces


def _fitted_curve(net: Network, data: Dataset, inputs: Array, x_title: str, options: Options) -> Figure:
    """The prediction over the one input. With more than two classes, it is the predicted class's number."""
    signals = net.forward(data.inputs_for(inputs[:, None]))
    several, traces = data.y.shape[1] > 1, []
    for held, (title, x, y) in enumerate(_row_sets(data, options)):
        targets = classes_of(y) if several else data.y_scaling.undo(y)[:, 0]
        traces.append(dots(data.x_scaling.undo(x)[:, 0], targets, title, SERIES[0], 6))
        traces[-1]["marker"]["symbol"] = "circle-open" if held else "circle"
    fitted = classes_of(net.class_scores(signals)) if several else data.y_scaling.undo(signals.outputs[-1])[:, 0]
    traces.append(line(inputs, fitted, options.t("predicted"), ORANGE))
    y_axis = axis(literal(data.target_name))
    if data.has_classes:
        names = list(map(literal, class_names(data)))
        y_axis |= {"tickvals": list(range(len(names))), "ticktext": names}
    return figure(options.t("curve.title"), traces, xaxis=axis(x_title), yaxis=y_axis)
