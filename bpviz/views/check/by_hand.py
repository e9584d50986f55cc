"""The part of Check in which a student works one update by hand: a practice problem, or the one that Step shows."""

import math
from collections.abc import Iterable

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import allow_overflow
from bpviz.equations import equations
from bpviz.equations.conditions import conditions
from bpviz.equations.formula import Number, write
from bpviz.equations.notation import in_unicode
from bpviz.equations.working import Param, Working, entry
from bpviz.errors import InputError
from bpviz.exercises.hints import hint
from bpviz.exercises.marking import check_by_hand, groups, slots, symbol
from bpviz.exercises.recomputed import Slot
from bpviz.exercises.worksheets.problem import SIZES, draw, identity, read_name, read_size, write_size
from bpviz.experiments.experiment import Experiment
from bpviz.runs.run import Run
from bpviz.text import Message, t
from bpviz.views.check.own_code import drawn_parameters, verdict
from bpviz.views.common.drawing import MAX_DRAWN, Drawing
from bpviz.views.common.packet import Packet
from bpviz.views.common.request import Request
from bpviz.views.common.scene import scene_of
from bpviz.views.common.state import ExperimentState
from bpviz.views.step import Position, requested_working, working_at

MAX_BOXES = 150
_LARGEST_OPENING_BATCH = 4


class ByHand:
    """The update to work by hand. Making one trains up to it. If there is none, `run` is None and `notes` say why."""

    def __init__(self, state: ExperimentState) -> None:
        self._state, self._token, self._name = state, "", ""
        self.sheet, self.size = state.moment["sheet"], state.moment["size"]
        self.practice = state.moment["work"] == "practice"
        self.run: Run | None = None
        self.position = Position(1, 0, 0)
        self.notes: list[Message] = []
        try:
            (self._practice if self.practice else self._own)()
        except InputError as error:
            self.notes.append(error.message)

    def scene(self, request: Request) -> Packet:
        """The scene for the player: the problem, the notes and the choice of sheet."""
        notes, problem, name = list(self.notes), Packet({"problem": None}, {}), self._name
        if self.run:
            work = working_at(self.run, self.position, request.display)
            step, shown = work.step, listed_units(work)
            if not self.practice:
                row = int(step.rows[work.member]) + 1
                notes.insert(0, Message("diagnose.page.position", epoch=step.epoch, update=step.update + 1, row=row))
                name += f" {write_size(work.layers)} {step.epoch}.{step.update}.{work.member}"
            if tuple(shown) != work.layers:
                notes.append(Message("diagnose.page.folded", count=max(shown)))
            problem = problem_packet(work, name, self._token)
        header = {
            "sheet": self.sheet,
            "size": self.size,
            "sizes": list(dict.fromkeys([*SIZES, self.size])),
            "notes": [note.render(request.display.lang) for note in notes],
            "variant": [self.practice, self.sheet, self.size, name, self._token],
        }
        return scene_of("hand", self.run or request.run, request.display).join(Packet(header, {})).join(problem)

    def _practice(self) -> None:
        layers = read_size(self.size)
        self.sheet, self.size = read_name(self.sheet), write_size(layers)
        self._name = f"sheet {self.size} {identity(self.sheet)}"
        self._first_epoch_of(draw(self.sheet, layers).experiment())

    def _own(self) -> None:
        """Use the viewer's own run or, if its batches are large and no update is chosen on Step, a case update."""
        state, texts = self._state, self._state.experiment.texts
        state.pinned, self._name = True, texts["dataset"]
        update, member, _ = map(int, state.moment["at"].split("."))
        self.position = Position(max(1, int(state.moment["epoch"])), update, member)
        run = state.service.run_of(state.experiment)
        if not run.descent or (run.descent.formulas and not run.descent.momentum) or run.start.is_radial:
            raise InputError("no_update_by_hand")
        large = texts["update"] == "batch" and min(int(texts["batch_size"]), len(run.data.x)) > _LARGEST_OPENING_BATCH
        if large and self.position == (1, 0, 0) and not state.experiment.origin:
            self._first_epoch_of(Experiment(texts | {"update": "case"}))
            self.notes.append(Message("diagnose.page.one_row"))
        else:
            self._take(state.experiment, state.reach(self.position.epoch))

    def _first_epoch_of(self, experiment: Experiment) -> None:
        service = self._state.service
        self._take(experiment, service.train(service.open(experiment), min(1, experiment.config.epochs), math.inf))

    def _take(self, experiment: Experiment, run: Run) -> None:
        if not run.stepped_epochs:
            raise InputError("no_update_by_hand")
        self.run, self._token = self._state.service.run_of(experiment), self._state.service.open(experiment)


def listed_units(work: Working) -> list[int]:
    """How many units of each layer get input boxes: all that are drawn, or fewer if that makes too many boxes."""
    choices = ([min(size, most) for size in work.layers] for most in range(MAX_DRAWN, 0, -1))
    return next(shown for shown in choices if len(slots(work, shown)) <= MAX_BOXES)


@allow_overflow()
def problem_packet(work: Working, name: str, token: str) -> Packet:
    """The given values of an update, and a box for each result. The results themselves are not sent."""
    drawing, shown = Drawing(work.layers), listed_units(work)
    edges = {place: n for n, place in enumerate(drawing.edge_places())}

    def box(slot: Slot) -> dict[str, object]:
        layer, source, unit = slot.layer, slot.source, slot.unit
        return {
            "name": ".".join(map(str, slot)),
            "symbol": symbol(work, slot),
            "label": in_unicode(symbol(work, slot)),
            "part": f"u{drawing.unit_index(layer, unit)}" if source is None else f"e{edges[layer, source, unit]}",
            "sign": work.names.error_sign if slot.kind == "Err" else 1,
        }

    sentences = [conditions(work)]
    if work.batch_size > 1:
        sentences.append(t("diagnose.page.other_rows", work.lang))
    problem = {
        "name": name,
        "token": token,
        "position": Position(work.step.epoch, work.step.update, work.member)._asdict(),
        "conditions": " ".join(sentences),
        "givens": [f"{number.symbol} = {write(number.number, 7)}" for number in _givens(work, shown)],
        "groups": [
            {"title": t(f"table.{group}", work.lang), "boxes": list(map(box, members))}
            for group, members in groups(work, shown).items()
        ],
    }
    outputs = drawing.units([work.outputs[0], *(np.full(size, np.nan) for size in work.layers[1:])])
    arrays = drawn_parameters(work.net, drawing) | {"outputs": outputs, "targets": drawing.units([work.targets])}
    return Packet({"problem": problem}, arrays)


def _marking(request: Request) -> Packet:
    """Mark the typed values. The argument `values` has a line for each box."""
    work, display, values = requested_working(request), request.display, request.query["values"]
    listed = slots(work, listed_units(work))
    report, first = check_by_hand(work, dict(zip(listed, values.split("\n"), strict=True)), bool(request["tell"]))
    marked = verdict(report, Drawing(work.layers), [(first.layer, first.source, first.unit)] if first else [], display)
    return Packet(marked | {"first": listed.index(first) if first else None}, {})


@allow_overflow()
def _hint(request: Request) -> Packet:
    """The worked solution for one box."""
    work = requested_working(request)
    return Packet(hint(work, slots(work, listed_units(work))[request["box"]]), {})


def _givens(work: Working, shown: list[int]) -> list[Number]:
    moving = (slot for slot in slots(work, shown) if slot.kind == "new")
    places = [(slot.layer, slot.source, slot.unit) for slot in sorted(moving, key=lambda slot: slot.layer)]
    return [
        *(work.output(0, unit) for unit in range(shown[0])),
        *map(work.target, range(shown[-1])),
        equations.rate(work),
        *map(work.parameter, places),
        *filter(None, (work.mask(layer, unit) for layer, units in enumerate(shown) for unit in range(units))),
        *(work.state(name, place) for name in work.method.state_names for place in places),
        *(_other_rows(work, places) if work.batch_size > 1 else ()),
    ]


def _other_rows(work: Working, places: Iterable[Param]) -> list[Number]:
    """What the rest of the batch adds to each parameter's sum, by correct backpropagation, in the notation's sign."""
    signals, targets = work.thinned_net.forward(work.batch_outputs[0]), work.run.data.y[work.step.rows]
    errors = backprop.backward(work.thinned_net, signals, targets, work.run.objective.loss)
    others = np.arange(work.batch_size) != work.member
    pairs = [(outputs[others], error[others]) for outputs, error in zip(signals.outputs, errors, strict=False)]
    sums = [np.empty(0), *(work.names.error_sign * np.vstack([e.sum(axis=0), o.T @ e]) for o, e in pairs)]
    return [Number(f"R({work.names.parameter(*place)})", entry(sums, place)) for place in places]


REQUESTS = {"marking": _marking, "hint": _hint}
