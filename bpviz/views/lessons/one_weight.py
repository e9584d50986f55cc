"""What a lesson shows while one weight, or the learning rate, is dragged."""

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import allow_overflow
from bpviz.equations.display import Display
from bpviz.lessons.dragged_value import Dragging
from bpviz.lessons.lesson import Lesson
from bpviz.runs.run import Run
from bpviz.views.common.drawing import Drawing
from bpviz.views.common.packet import Packet
from bpviz.views.common.scene import scene_of

POINTS = 121


@allow_overflow()
def dragged(run: Run, drag: str, value: float) -> Packet:
    """The network's values while the dragged weight, or the learning rate, is `value`."""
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
        "numbers": np.array(list(numbers.values())),
        "steps": steps,
        "stepCosts": dragging.weight.costs(steps),
    }
    return Packet({"names": list(numbers)}, {name: array.round(9) + 0.0 for name, array in arrays.items()})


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
    return scene.join(dragged(run, lesson["drag"], start))
