"""One weight or one unit over the epochs.

Each trace's `meta` names the array of the player's frames that has the same values. An offline page holds the frames
anyway, and fills its charts from those.
"""

from collections.abc import Sequence

import numpy as np

from bpviz.engine.arrays import Array, allow_overflow
from bpviz.figures.options import Options, over_epochs, replayed_epochs, sampled_line
from bpviz.figures.style import BLUE, ORANGE, PURPLE, Figure, axis, symbols
from bpviz.runs.run import Run


def weight_history(run: Run, layer: int, source: int, unit: int, options: Options) -> Figure:
    """The weight into a unit of `layer` from one of the layer before, and its change in each epoch."""

    @allow_overflow()
    def weight_and_change(epoch: int) -> list[float]:
        before, after = (net.weights[layer - 1][source, unit] for net in run.replay(epoch)[:2])
        return [after, after - before]

    epochs, symbol = replayed_epochs(run, options), options.display.names(run.start).parameter(layer, source, unit)
    values = options.measure(("weight", layer, source, unit), epochs, weight_and_change)
    return _on_two_axes(
        run, options, epochs, values, [(symbol, BLUE, "weights"), (f"Δ{symbol}", PURPLE, "weightChanges")]
    )


def unit_history(run: Run, layer: int, unit: int, row: tuple[Array, Array] | None, options: Options) -> Figure:
    """A unit's output and its error, for one row's inputs and targets.

    With no `row`, they are the means of the output and of the error's size over the training rows.
    """
    x, targets = row or (run.data.x, run.data.y)
    names, learns = options.display.names(run.start), layer - 1 in run.start.trained_layers

    @allow_overflow()
    def output_and_error(epoch: int) -> list[float]:
        signals, errors = run.forward_backward(run.network_at(epoch), x, targets)
        error = errors[layer - 1][:, unit] if learns else np.full(1, np.nan)
        output = signals.outputs[layer][:, unit].mean()
        return [output if layer else output.round(12), error[0] if row else np.abs(error).mean()]

    epochs = replayed_epochs(run, options)
    values = options.measure(("unit", layer, unit, row and x.tobytes() + targets.tobytes()), epochs, output_and_error)
    output, error = names.output(layer, unit), names.error(layer, unit)
    if row:
        lines, values = [(output, ORANGE, "outputs"), (error, PURPLE, "errors")], values * [1, names.error_sign]
    else:
        means = options.t("mean", symbol=output), options.t("mean_size", symbol=error)
        lines = [(means[0], ORANGE, "meanOutputs"), (means[1], PURPLE, "meanErrors")]
    return _on_two_axes(run, options, epochs, values, lines if learns else lines[:1])


def _on_two_axes(
    run: Run, options: Options, epochs: Sequence[int], values: Array, lines: list[tuple[str, str, str]]
) -> Figure:
    """Each line is a symbol, a colour and an array of the frames. The second has the axis on the right."""
    traces, axes = [], {}
    for number, (symbol, colour, frames) in enumerate(lines):
        suffix, name = "2" if number else "", symbols(symbol)
        traces.append(
            sampled_line(epochs, values[:, number], name, colour, yaxis=f"y{suffix}", meta={"frames": frames})
        )
        axes[f"yaxis{suffix}"] = axis(name)
    if "yaxis2" in axes:
        axes["yaxis2"] |= {"overlaying": "y", "side": "right", "showgrid": False, "zeroline": False, "tickmode": "auto"}
    return over_epochs(options.t("history.title", symbol=traces[0]["name"]), run, options, traces, **axes)
