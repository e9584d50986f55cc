"""What a lesson shows while one weight, or the learning rate, is dragged."""

from collections.abc import Sequence

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import allow_overflow
from bpviz.equations.display import Display
from bpviz.lessons.dragged_value import Dragging
from bpviz.lessons.lesson import Lesson, words_in
from bpviz.lessons.rounding import digits_of
from bpviz.runs.run import Run
from bpviz.views.common.drawing import Drawing
from bpviz.views.common.packet import Packet
from bpviz.views.common.scene import scene_of

POINTS = 121
MAX_LINES = 12  # whose digits are chosen; the player sends them with each request


@allow_overflow()
def dragged(run: Run, drag: str, value: float, lines: Sequence[str]) -> Packet:
    """The network's values while the dragged weight, or the learning rate, is `value`, and the digits of `lines`."""
    dragging, drawing = Dragging(run.recording, drag), Drawing(run.start.layers)
    net, numbers, steps = dragging.network(value), dragging.numbers(value), dragging.steps(value)
    signals = run.objective.forward(net)
    errors = backprop.backward(net, signals, run.data.y, run.objective.loss)
    arrays = {
        "weights": drawing.edges(net.weights),
        "biases": drawing.units(net.biases),
        "outputs": drawing.units([layer[0] for layer in signals.outputs]),
        "errors": drawing.units([layer[0] for layer in errors]),
        "targets": drawing.units([run.data.y[0]]),
        "steps": steps,
        "stepCosts": dragging.weight.costs(steps),
    }
    # Rounding removes the floating-point error around 0, which is larger for the two finite differences.
    numbers = {name: round(number, 9 if name in ("effect", "rise") else 14) + 0.0 for name, number in numbers.items()}
    header = {"names": list(numbers), "digits": [digits_of(line, numbers) for line in lines[:MAX_LINES]]}
    rounded = {name: array.round(9) + 0.0 for name, array in arrays.items()}
    return Packet(header, rounded | {"numbers": np.array(list(numbers.values()))})


def weight_scene(run: Run, lesson: Lesson, display: Display) -> Packet:
    """The curve over the lesson's range, and the network as it starts."""
    dragging, values = (
        Dragging(run.recording, lesson["drag"]),
        np.linspace(lesson["range"][0], lesson["range"][1], POINTS),
    )
    outputs = (dragging.outputs(value)[dragging.end] for value in values)
    curve = dragging.weight.costs(values) if lesson["curve"] == "cost" else np.fromiter(outputs, float)
    start = dragging.rate if dragging.drags_rate else dragging.weight.value
    header = {"drag": lesson["drag"], "edge": dragging.edge, "start": start, "curve": lesson["curve"]}
    scene = scene_of("weight", run, display).join(Packet(header, {"values": values, "heights": curve}))
    lines = [line for _, line in words_in(lesson, display.lang)["working"]]
    return scene.join(dragged(run, lesson["drag"], start, lines))
