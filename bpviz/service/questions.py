"""Every question that the player can ask about a run. Its arguments are text, and are read here."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from bpviz.engine.network import Network
from bpviz.engine.one_weight import moved
from bpviz.experiments.forks import MOST_RUNS
from bpviz.explain.display import Display
from bpviz.explain.health.advice import Search
from bpviz.explain.step.working import Working
from bpviz.figures.options import Measure, Options, measure_all
from bpviz.runs.config import EPOCHS
from bpviz.runs.run import Run
from bpviz.service.advice import advice_packet
from bpviz.service.charts import MAX_POINTS, MAX_POINTS_ZOOMED, compare_figure, train_figure
from bpviz.service.checking import CHECK_CHARTS, check_figure, check_packet, check_scene
from bpviz.service.dragging import dragged
from bpviz.service.findings import findings_packet
from bpviz.service.frames import MOST_FRAMES, Animation, Row
from bpviz.service.hand import hint_packet, marking_packet
from bpviz.service.measurements import UnfinishedError
from bpviz.service.moving import curve_packet, slope_packet
from bpviz.service.packet import Packet, figure_packet
from bpviz.service.results import Offer
from bpviz.service.scene import step_scene, train_scene
from bpviz.service.steps import Position, chain_packet, step_packet, working_at
from bpviz.validation import Range


@dataclass(frozen=True)
class Request:
    """A question's run and arguments, with what its host can do. A host that only plays a run leaves those out."""

    run: Run
    query: Mapping[str, str]
    deadline: float = math.inf  # by `perf_counter`; a long answer comes in pieces
    trainer: Callable[[int], Run] | None = None  # goes on towards an epoch until the deadline
    others: tuple[Run, ...] = ()  # the runs that the argument `runs` names
    offer: Offer | None = None  # rows that can be chosen
    adviser: Callable[[int], Search] | None = None  # goes on with the trials for an epoch until the deadline
    measure: Measure = measure_all  # keeps its results, and raises `UnfinishedError` at the deadline

    def train(self, epoch: int) -> Run:
        """The run, trained towards an epoch as far as there is time for."""
        return self.trainer(epoch) if self.trainer else self.run

    def until(self, stop: str) -> "Request":
        """The same of the run as it stood at an epoch, if one is given. Others may have trained it further."""
        if not stop:
            return self
        last = min(int(Range("epoch", 0, math.inf, whole=True).check(int(stop))), self.run.config.epochs)

        def stopped(run: Run) -> Run:
            return Run(run.recording, run.config.epochs, last)

        return replace(self, run=stopped(self.run), trainer=lambda epoch: stopped(self.train(min(epoch, last))))

    def __getitem__(self, name: str) -> int:
        return int(self.query[name])

    @property
    def display(self) -> Display:
        """The language and the notation."""
        return Display.checked(self.query["lang"], self.query["notation"])

    @property
    def row(self) -> Row:
        """A row's number, or a drawn digit."""
        return self.query["row"] if self.query["row"].startswith("d") else self["row"]

    @property
    def reached(self) -> int:
        """The last epoch that the viewer has, who may have stopped the training."""
        return int(EPOCHS.check(self["trained"])) if "trained" in self.query else self.run.epochs

    @property
    def position(self) -> Position:
        """A row of an update."""
        return Position(*(self[name] for name in Position._fields))

    @property
    def working(self) -> Working:
        """The numbers of that row."""
        return working_at(self.run, self.position, self.display)

    @property
    def table_style(self) -> tuple[int, bool]:
        """The decimals, and whether results are left blank."""
        return int(Range("digits", 1, 12, whole=True).check(self["digits"])), self.query["results"] == "blank"

    @property
    def network(self) -> Network:
        """That of the epoch, with the parameters that the viewer has moved."""
        pairs = [float(number) for number in self.query.get("moved", "").split(",") if number]
        return moved(self.run.network_at(self["epoch"]), pairs)

    @property
    def chart_options(self) -> Options:
        """The argument `zoom` is the two ends of the x axis with a colon between them, or nothing."""
        low, _, high = self.query.get("zoom", "").partition(":")
        zoom = (min(float(low), float(high)), max(float(low), float(high))) if high else None
        return Options(self.display, zoom, MAX_POINTS_ZOOMED if zoom else MAX_POINTS, self.measure)

    @property
    def animation(self) -> Animation:
        """The run's frames."""
        return Animation(self.run, self.display, self.offer)


def _scene(ask: Request) -> Packet:
    """The first packet of a page. A head start lets it show something at once."""
    ask = ask.until(ask.query.get("stop", "")) if ask.query["view"] == "train" else ask
    run = ask.train(ask.run.config.epochs) if ask.run.epochs < max(1, ask["epoch"]) else ask.run
    if ask.query["view"] == "train":
        return train_scene(run, ask.query, ask.display, ask.offer)
    return (step_scene if ask.query["view"] == "step" else check_scene)(run, ask.query, ask.display)


def _row(ask: Request) -> Packet:
    return ask.animation.row_signals(list(map(int, ask.query["epochs"].split(",")[: MOST_FRAMES + 2])), ask.row)


def _moved(ask: Request) -> Packet:
    net = ask.network
    return ask.animation.frame_with(net, ask["epoch"], ask.row).join(slope_packet(ask.run, net, ask["place"]))


def _curve(ask: Request) -> Packet:
    return curve_packet(ask.run, ask.network, ask["place"], float(ask.query["reach"]), ask["done"], ask.deadline)


def _figure(ask: Request) -> Packet:
    """There is no figure until its slow work is done, so the player asks again."""
    try:
        if ask.others:
            figure = compare_figure(ask.others[:MOST_RUNS], ask.query, ask.chart_options)
        else:
            chart = check_figure if ask.query["chart"] in CHECK_CHARTS else train_figure
            figure = chart(ask.run, ask.query, ask.chart_options)
    except UnfinishedError:
        return Packet({"figure": None}, {})
    return figure_packet(figure)


def _mean_errors(ask: Request) -> Packet:
    """The mean of |T − O| at those of some epochs that are trained."""
    epochs = list(map(int, ask.query["epochs"].split(",")[:20]))
    run = ask.train(max(epochs))
    misses = [run.data.y - run.network_at(epoch).predict(run.data.x) for epoch in sorted(epochs) if epoch <= run.epochs]
    finished = bool(run.stop_reason) or len(misses) == len(epochs)
    return Packet({"finished": finished}, {"errors": np.array([np.abs(miss).mean() for miss in misses])})


QUESTIONS: dict[str, Callable[[Request], Packet]] = {
    "scene": _scene,
    "more": lambda ask: ask.animation.following(ask["after"], ask.row, ask.deadline, ask.train),
    "frame": lambda ask: ask.animation.frames([ask["epoch"]], ask.row),
    "row": _row,
    "moved": _moved,
    "curve": _curve,
    "findings": lambda ask: findings_packet(Run(ask.run.recording, ask.run.config.epochs, ask.reached), ask.display),
    "advice": lambda ask: advice_packet(ask.adviser(ask.reached) if ask.adviser else None, ask.display),
    "step": lambda ask: step_packet(ask.train(max(1, ask["epoch"])), ask.position, ask.display, *ask.table_style),
    "chain": lambda ask: chain_packet(ask.run, ask.position, ask.display, ask["edge"]),
    "marking": lambda ask: marking_packet(ask.working, ask.display, ask.query["values"], bool(ask["tell"])),
    "hint": lambda ask: hint_packet(ask.working, ask["box"]),
    "dragged": lambda ask: dragged(ask.run, ask.query["drag"], float(ask.query["value"])),
    "mean_errors": _mean_errors,
    "figure": _figure,
    "check": lambda ask: check_packet(ask.train(ask["epoch"]), ask["epoch"], ask.chart_options),
}
