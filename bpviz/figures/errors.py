"""Charts of the errors' size over the epochs, by layer and by unit. Each value is a mean over the training rows."""

import numpy as np

from bpviz.engine.arrays import Array, allow_overflow
from bpviz.figures.layers import layer_lines
from bpviz.figures.options import Options, over_epochs, replayed_epochs
from bpviz.figures.style import (
    GRID,
    PURPLE,
    Figure,
    axis,
    colour_bar,
    log_axis,
    powers_of_ten,
    symbols,
)
from bpviz.runs.run import Run

MAX_UNITS_SHOWN = 25  # of each layer


def layer_errors(run: Run, options: Options) -> Figure:
    """A line for each trained layer."""
    epochs = replayed_epochs(run, options)
    traces = layer_lines(run, epochs, _error_sizes(run, epochs, options), options)
    title, quantity = _titles("layer_errors", run, options)
    return over_epochs(title, run, options, traces, yaxis=log_axis(quantity), showlegend=True)


def unit_errors(run: Run, options: Options) -> Figure:
    """A heat map with a row for each trained unit. Its log scale covers every value, and 0 has its lowest colour."""
    epochs, layers, names = replayed_epochs(run, options), _trained_layers(run), options.display.names(run.start)
    sizes = _error_sizes(run, epochs, options)[:, len(layers) :].T
    units = [(layer, unit) for layer in layers for unit in range(min(run.start.layers[layer], MAX_UNITS_SHOWN))]
    labels = [names.title(layer, unit).render(options.display.lang) for layer, unit in units]
    measurable = sizes[(sizes > 0) & np.isfinite(sizes)]
    low, high = np.log10([measurable.min(), measurable.max()]).tolist() if measurable.size else (-1.0, 0.0)
    low = min(low, high - 0.1)
    title, quantity = _titles("unit_errors", run, options)
    heat_map = {
        "type": "heatmap",
        "x": np.array(epochs),
        "y": labels,
        "z": np.log10(sizes.clip(10.0**low, 10.0**high)),
        "customdata": sizes,
        "zmin": low,
        "zmax": high,
        "colorscale": [[0, GRID], [1, PURPLE]],
        "colorbar": colour_bar(quantity, ypad=4, **powers_of_ten(low, high)),
        "hovertemplate": f"%{{y}} · %{{x:,d}}<br>{quantity} = %{{customdata:.4~g}}<extra></extra>",
    }
    # In a notation that numbers the layers, a unit's own number would not say which layer it is in.
    by_layer = names.first_layer is not None
    firsts = [row for row, (_, unit) in enumerate(units) if unit == 0]
    ticks = [str(layer + (names.first_layer or 0)) if by_layer else names.unit(layer, 0) for layer in layers]
    y_title = options.t("units_by_layer" if by_layer else "unit")
    if max(run.start.layers[layers[0] :]) > MAX_UNITS_SHOWN:
        y_title = options.t("first_units", title=y_title, count=MAX_UNITS_SHOWN)
    y_axis = axis(y_title, autorange="reversed", tickvals=firsts, ticktext=ticks, showgrid=False)
    return over_epochs(title, run, options, [heat_map], yaxis=y_axis, hovermode="closest")


def _trained_layers(run: Run) -> range:
    return range(1 + run.start.trained_layers.start, len(run.start.layers))


def _error_sizes(run: Run, epochs: list[int], options: Options) -> Array:
    """For each epoch, the mean of each trained layer, and then that of each unit that is shown."""

    @allow_overflow()
    def sizes(epoch: int) -> Array:
        _, errors = run.forward_backward(run.network_at(epoch), run.data.x, run.data.y)
        by_unit = [np.abs(errors[layer - 1]).mean(axis=0) for layer in _trained_layers(run)]
        return np.concatenate([[layer.mean() for layer in by_unit], *(layer[:MAX_UNITS_SHOWN] for layer in by_unit)])

    return options.measure("error sizes", epochs, sizes)


def _titles(chart: str, run: Run, options: Options) -> tuple[str, str]:
    """The chart's title, and the name of what it measures."""
    error = options.display.names(run.start).general["Err"]
    return symbols(options.t(f"{chart}.title", Err=error)), symbols(options.t("mean_size", symbol=error))
