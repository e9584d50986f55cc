"""Step: where does this number come from? One packet holds all phases of one row of one update."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import Array, allow_overflow
from bpviz.equations.calculations import calculations, describe, phases
from bpviz.equations.chain import chain_rule
from bpviz.equations.conditions import conditions
from bpviz.equations.display import Display
from bpviz.equations.notation import NOTATIONS
from bpviz.equations.tables import Cell, Tables, Value
from bpviz.equations.working import Working
from bpviz.errors import InputError
from bpviz.runs.run import Run
from bpviz.text import t
from bpviz.validation import Range
from bpviz.views.common.drawing import Drawing, unit_drawing
from bpviz.views.common.packet import Arrays, Packet
from bpviz.views.common.page import Page
from bpviz.views.common.request import Request
from bpviz.views.common.results import Surface, as_images
from bpviz.views.common.scene import scene_of

MAX_TABLED = 50_000  # parameters, for the tables to be downloaded whole
CURVE_POINTS = 81  # an odd number, so that one lies on a ReLU's kink


class Position(NamedTuple):
    """A row of a batch. An update or member of -1, or past the end, means the last one."""

    epoch: int
    update: int
    member: int


@allow_overflow()
def working_at(run: Run, position: Position, display: Display) -> Working:
    """The working of the recorded row that is nearest to a position."""

    def within(index: int, count: int) -> int:
        return index if 0 <= index < count else count - 1

    epoch = max(1, min(position.epoch, run.stepped_epochs))
    step = run.step_at(epoch, within(position.update, run.updates_in(epoch)))
    return Working(run, step, within(position.member, len(step.rows)), display.notation, display.lang)


@allow_overflow()
def step_packet(run: Run, position: Position, display: Display, places: int, blank: bool) -> Packet:
    """The row at a position. If that is not trained yet, only the progress so far."""
    progress: dict[str, object] = {"trained": run.epochs, "stopReason": run.stop_reason}
    if log := run.recording.log:
        kept = t("step.kept", display.lang, count=len(log.ends) - 1) if run.stepped_epochs < run.epochs else ""
        progress |= {"trained": run.stepped_epochs, "notice": kept}
    if not run.stepped_epochs or (run.epochs < position.epoch and not run.stop_reason):
        return Packet({**progress, "step": None}, {})
    work = working_at(run, position, display)
    drawing = unit_drawing(run)
    step = {
        **Position(work.step.epoch, work.step.update, work.member)._asdict(),
        "updates": run.updates_in(work.step.epoch),
        "members": work.batch_size,
        "row": int(work.step.rows[work.member]),
        "phases": phases(work),
        "calculations": [
            {"unit": drawing.unit_index(calculation.layer, calculation.unit), **describe(work, calculation)}
            for calculation in calculations(work, drawing.drawn)
        ],
        "conditions": conditions(work),
        "tables": _tables(Tables(work, drawing.drawn), places, blank),
    }
    arrays = _values(work, drawing) | _activations(work, drawing)
    if run.data.images:
        arrays["image"] = as_images(work.outputs[0][None], run.data)
    if line := perceptron_plane(run):
        for stage, net in (("before", work.step.before), ("after", work.step.after)):
            arrays |= {f"{stage}.{name}": array for name, array in line.frame(net).items()}
    return Packet({**progress, "step": step}, arrays)


def table_refusal(run: Run) -> InputError | None:
    """The reason why the tables of all units cannot be downloaded, or None if they can."""
    return InputError("too_many_to_table", limit=MAX_TABLED) if len(run.start.parameters) > MAX_TABLED else None


def perceptron_plane(run: Run) -> Surface | None:
    """For a perceptron with two inputs, the plane in which Step shows each update move the boundary."""
    return Surface(run.data) if run.start.output == "step" and run.data.given_inputs == 2 else None


@allow_overflow()
def chain_packet(run: Run, position: Position, display: Display, edge: int) -> Packet:
    """The chain rule of a drawn edge."""
    work = working_at(run, position, display)
    drawing = unit_drawing(run)
    return Packet(chain_rule(work, *drawing.edge_places()[edge], drawing.shown), {})


def _values(work: Working, drawing: Drawing) -> Arrays:
    arrays: Arrays = {
        "netInputs": drawing.units(work.net_inputs[1:]),
        "outputs": drawing.units(work.outputs),
        "errors": drawing.units(work.errors[work.first_trained :]),
        "rowTargets": drawing.units([work.targets]),
    }
    if masks := work.step.masks:
        arrays["kept"] = drawing.units([*(mask[work.member] for mask in masks), np.ones(work.layers[-1])])
    stages: dict[str, list[Array]] = {
        "before": work.before,
        "after": work.after,
        "earlier": work.earlier_sums,
        "sums": work.sums,
    }
    if not work.is_descent:
        stages["gradient"] = [-work.names.error_sign * direction for direction in work.directions]
    for stage, matrices in stages.items():
        arrays[f"{stage}.weights"] = drawing.edges([matrix[1:] for matrix in matrices[1:]])
        arrays[f"{stage}.biases"] = drawing.units([matrix[0] for matrix in matrices[1:]])
    return arrays


def _activations(work: Working, drawing: Drawing) -> Arrays:
    """Each layer's activation function as a curve, and each drawn unit's output and derivative before any dropout.

    A layer's curve is its net inputs and then its outputs. It is NaN for a softmax, which is no function of one net
    input, and for Gaussian units, whose derivative is not used.
    """
    curves, outputs, derivatives = [], [], []
    for layer, activation in enumerate(work.net.activations, 1):
        given = work.net_inputs[layer]
        reach = max(5.0, 1.2 * np.abs(given[drawing.drawn[layer]]).max())
        inputs = np.linspace(-reach, reach, CURVE_POINTS)
        has_curve = work.kind(layer) not in ("softmax", "gaussian")
        curves.append([inputs, activation.function(inputs) if has_curve else np.full(CURVE_POINTS, np.nan)])
        outputs.append(activation.function(given))
        derivatives.append(activation.derivative(given, outputs[-1]))
    return {
        "activationCurves": np.array(curves),
        "activations": drawing.units(outputs),
        "derivatives": drawing.units(derivatives),
    }


def _tables(tables: Tables, places: int, blank: bool) -> list[dict[str, object]]:
    def cell(value: Cell) -> object:
        return {"text": value.text(places, blank), "key": value.key} if isinstance(value, Value) else value

    return [
        {
            "name": section,
            "title": t(f"table.{section}", tables.work.lang),
            "tables": [{**table._asdict(), "rows": [list(map(cell, row)) for row in table.rows]} for table in members],
        }
        for section, members in tables.sections().items()
    ]


def _in_sign(printed: Mapping[str, str], display: Display) -> dict[str, str]:
    flipped = [key for key in printed if key.startswith("Err") and NOTATIONS[display.notation].error_sign < 0]
    return {**printed, **{key: f"−{printed[key]}".removeprefix("−−") for key in flipped}}


def step_scene(
    run: Run, moment: Mapping[str, str], display: Display, printed: Mapping[str, str] | None = None
) -> Packet:
    """The Step page's scene. `printed` holds a book's values for the first update, by their keys in the tables."""
    update, member, calculation = map(int, moment["at"].split("."))
    opening = None if calculation >= 0 else "forward" if run.descent else "gradient"
    position = Position(int(moment["epoch"]), update, -1 if opening == "gradient" else member)
    step = step_packet(run, position, display, int(moment["digits"]), moment["results"] == "blank")
    topic = {"ng": run.config.loss, "modern": "modern"}.get(display.notation)
    note = t(f"notation.{topic}_note", display.lang) if topic else ""
    images, drawing = run.data.images, unit_drawing(run)
    extras = {
        "printed": _in_sign(printed or {}, display),
        "notationNote": note,
        "noDownload": refusal.message.render(display.lang) if (refusal := table_refusal(run)) else "",
        "opening": opening,
        "imageSide": images.side if images else 0,
        "drawnPixels": images.places[drawing.drawn[0]].tolist() if images else [],
        "hasSteps": run.start.has_steps,
    }
    scene = scene_of("step", run, display, drawing).join(Packet(extras, {})).join(step)
    return scene.join(line.describe(run.start)) if (line := perceptron_plane(run)) else scene


def requested_position(request: Request) -> Position:
    """The row of an update that a request is about."""
    return Position(*(request[name] for name in Position._fields))


def requested_working(request: Request) -> Working:
    """The working of the row that a request is about."""
    return working_at(request.run, requested_position(request), request.display)


def table_style(request: Request) -> tuple[int, bool]:
    """The tables' decimals, and whether their results are left blank."""
    return int(Range("digits", 1, 12, whole=True).check(request["digits"])), request.query["results"] == "blank"


def _scene(request: Request) -> Packet:
    return step_scene(request.head_start(), request.query, request.display)


def _step(request: Request) -> Packet:
    run = request.train(max(1, request["epoch"]))
    return step_packet(run, requested_position(request), request.display, *table_style(request))


def _chain(request: Request) -> Packet:
    return chain_packet(request.run, requested_position(request), request.display, request["edge"])


PAGE = Page(lambda _state: _scene, {"step": _step, "chain": _chain})
