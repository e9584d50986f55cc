"""What the Step page's player gets for one row of one update: enough to walk all its phases without asking again."""

from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import Array, allow_overflow
from bpviz.errors import InputError
from bpviz.explain.display import Display
from bpviz.explain.step.calculations import calculations, describe, phases
from bpviz.explain.step.chain import chain_rule
from bpviz.explain.step.conditions import conditions
from bpviz.explain.step.tables import Cell, Tables, Value
from bpviz.explain.step.working import Working
from bpviz.runs.run import Run
from bpviz.service.drawing import Drawing, unit_drawing
from bpviz.service.packet import Arrays, Packet
from bpviz.service.results import Surface, as_images
from bpviz.text import t

MOST_TABLED = 50_000  # parameters, for the tables to be downloaded whole


class Position(NamedTuple):
    """A row of a batch. -1 stands for the last update or member, and so does any that lies past it."""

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
        "members": work.size,
        "row": int(work.step.rows[work.member]),
        "phases": phases(work),
        "calculations": [
            {"unit": drawing.unit_index(calculation.layer, calculation.unit), **describe(work, calculation)}
            for calculation in calculations(work, drawing.drawn)
        ],
        "conditions": conditions(work),
        "tables": _tables(Tables(work, drawing.drawn), places, blank),
    }
    arrays = _values(work, drawing)
    if side := run.data.image_side:
        arrays["image"] = as_images(work.outputs[0][None], side)
    if line := moving_line(run):
        for stage, net in (("before", work.step.before), ("after", work.step.after)):
            arrays |= {f"{stage}.{name}": array for name, array in line.frame(net).items()}
    return Packet({**progress, "step": step}, arrays)


def table_refusal(run: Run) -> InputError | None:
    """Why the tables of all units cannot be had, if they cannot."""
    return InputError("too_many_to_table", limit=MOST_TABLED) if len(run.start.parameters) > MOST_TABLED else None


def moving_line(run: Run) -> Surface | None:
    """The plane, if this is a perceptron with two inputs, whose every update is worth watching there."""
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
        "errors": drawing.units(work.errors[work.first :]),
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
    if not work.by_rows:
        stages["gradient"] = [-work.names.error_sign * direction for direction in work.directions]
    for stage, matrices in stages.items():
        arrays[f"{stage}.weights"] = drawing.edges([matrix[1:] for matrix in matrices[1:]])
        arrays[f"{stage}.biases"] = drawing.units([matrix[0] for matrix in matrices[1:]])
    return arrays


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
