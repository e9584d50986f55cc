"""An experiment that is being worked on: what the controls hold, what can be run, and where the player stands."""

import math
import re
from collections.abc import Mapping
from typing import Any, Protocol

from bpviz.engine.one_weight import check_movable
from bpviz.equations.display import Display
from bpviz.errors import InputError
from bpviz.experiments.drafts import OWN_DATA, Draft
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.moment import MOMENT, START
from bpviz.experiments.presets import PRESETS
from bpviz.experiments.settings import SETTINGS, Texts
from bpviz.experiments.typed import read_moves
from bpviz.experiments.uploads import UPLOADED, Upload
from bpviz.runs.run import Run
from bpviz.text import Message, t
from bpviz.validation import quote
from bpviz.views.common.packet import Packet

Action = Mapping[str, Any]  # a change that the viewer asks for in the player; `protocol.d.ts` lists its keys

_OF_ONE_RUN = ("epoch", "at", "fork", "stop", "earlier_stops", "select", "row", "dragged", "zoom", "hidden_lines")


def _with_work(link: Mapping[str, str]) -> dict[str, str]:
    """A link to work by hand means practice, unless it has an experiment or an update of its own, and no sheet."""
    own = "sheet" not in link and link.keys() & {*SETTINGS, "epoch", "at"}
    return {"work": "own" if own else "practice", **link} if link.get("part") == "hand" else dict(link)


class RunStore(Protocol):
    """What a page needs of the service, which holds the runs. `service/service.py` describes these methods."""

    def open(self, experiment: Experiment) -> str: ...
    def holds(self, experiment: Experiment) -> bool: ...
    def leave(self, experiment: Experiment) -> None: ...
    def run_of(self, experiment: Experiment) -> Run: ...
    def train(self, token: str, limit: int, seconds: float) -> Run: ...


class ExperimentState:
    """`draft` is what the controls hold. `experiment` is the last draft that could be run."""

    def __init__(self, service: RunStore) -> None:
        self.service = service
        self.experiment = Experiment({})
        self.draft = Draft(self.experiment.texts)
        self.moment = dict(START)
        self.problems: list[Message] = []
        self._refusal: Message | None = None  # why the draft cannot be run
        self.awaited: dict[str, str] = {}  # a link to open as soon as its data can be had
        self.pinned = False  # whether the moment outlasts a changed setting
        self.jumps = 0  # counts the times that the moment was set from outside the player
        self.shown = ""  # names the scene that the player has of this experiment

    def change(self, changes: Texts) -> None:
        """Run the draft with these changes. If it cannot be run, say why and keep the last good experiment."""
        dataset, before = changes.get("dataset"), dict(self.draft.texts)
        if dataset != before["dataset"] and dataset in OWN_DATA and dataset in self.draft.set_aside:
            lasting = {name: text for name, text in self.moment.items() if name not in _OF_ONE_RUN}
            self.open(self.draft.set_aside[dataset] | lasting)
            return
        self.draft.change(changes, self.experiment)
        self.problems = []
        if not self._adopt(self.draft.texts):  # a value without a box could never be put right
            self.draft.texts |= {name: before[name] for name in changes if SETTINGS[name].group == "typed"}
        elif self.experiment.start:
            self.draft.texts["hidden"] = self.experiment.texts["hidden"]

    def open(self, link: Mapping[str, str]) -> None:
        """Go to the experiment and moment of a link. A bad parameter is named and left out; the others count."""
        self.problems, self.awaited = [], {}
        given = self._read(link)
        if given.get("dataset") in UPLOADED and "upload_key" not in given:
            self.awaited = {name: text for name, text in link.items() if name in (*SETTINGS, *MOMENT, "upload")}
            return
        self.draft.chosen = []
        if self._adopt(given):
            self.draft.texts = dict(self.experiment.texts)
        else:  # the settings do not go together, so they wait in the controls beside their data set's starting run
            self._adopt({"dataset": given["dataset"]} if given.get("dataset") in PRESETS else {})
            waiting = {name: text for name, text in given.items() if text != "typed" and name != "points"}
            self.draft.texts = self.experiment.texts | waiting
        self.move(START | _with_work(link))
        if int(self.moment["epoch"]) > self.experiment.config.epochs:
            self.problems.append(Message("app.bad_moment", name="epoch", value=self.moment["epoch"]))
            self.moment["epoch"] = str(self.experiment.config.epochs)
        self._check_dragged()
        self.jumps += 1

    def take_over(self, source: "ExperimentState", action: Action) -> None:
        """Turn to what an action for another page leads to: a link, or the source's experiment with any changes."""
        if "link" in action:  # one without settings stays with this experiment
            self.open(
                action["link"] if SETTINGS.keys() & action["link"].keys() else self.link() | _with_work(action["link"])
            )
        elif (changes := settings_of(action)) or source is not self:
            self.open({**source.experiment.texts, **source.link(), **({**changes, "stop": ""} if changes else {})})

    @property
    def practising(self) -> bool:
        """Whether Check shows a practice problem, which has nothing to do with the experiment."""
        return (self.moment["part"], self.moment["work"]) == ("hand", "practice")

    def offers(self, name: str, choice: str) -> bool:
        """Whether a control has this choice."""
        return self.draft.offers(name, choice)

    def reach(self, epoch: int) -> Run:
        """The run, trained as far as an epoch, or to its end if that comes first."""
        return self._reach(self.experiment, epoch)

    def move(self, moment: Mapping[str, object]) -> None:
        """Note where the player stands. Another epoch starts at its first update, unless one is given.

        Other compared runs are shown whole, unless a zoom is given."""
        if str(moment.get("epoch", self.moment["epoch"])) != self.moment["epoch"]:
            self.moment["at"] = START["at"]
        if any(str(moment.get(name, self.moment[name])) != self.moment[name] for name in ("vs", "fork")):
            self.moment |= {name: START[name] for name in ("zoom", "hidden_lines")}
        for name in (name for name in MOMENT if name in moment):
            if re.fullmatch(MOMENT[name][1], str(moment[name])):
                self.moment[name] = str(moment[name])
            else:
                self.problems.append(Message("app.bad_moment", name=name, value=quote(moment[name])))

    def handle_report(self, report: Mapping[str, object]) -> None:
        """Follow the player. A late report about the run before must not move this one."""
        if self.shown and report.get("id") == self.shown:
            self.move(report)

    def note(self, problem: Message) -> None:
        """Add a problem, unless it is shown already."""
        if problem.render() not in [known.render() for known in self.problems]:
            self.problems.append(problem)

    def notices(self, page: str) -> list[Message]:
        """What a viewer of this page must know to read its numbers rightly."""
        notices = []
        if (mistake := self.experiment.texts["mistake"]) != "none":
            notices.append(Message("planted.banner", name=Message(f"setting.mistake.{mistake}")))
        if self.moment["dragged"] and page not in ("train", "lessons") and not (page == "check" and self.practising):
            notices.append(Message("app.dragged_elsewhere"))
        return notices

    def clear_notes(self) -> None:
        """Forget the problems, but not why the draft cannot be run."""
        self.problems = [problem for problem in self.problems if problem is self._refusal]

    def link(self) -> dict[str, str]:
        """The URL parameters that lead back to here."""
        moment = {name: text for name, text in self.moment.items() if text != START[name]}
        if self.practising:
            moment["sheet"] = self.moment["sheet"]  # without one, a link means its experiment's update
        return self.awaited or self.experiment.link() | moment

    def present(self, scene: Packet, run: str, display: Display) -> Packet:
        """A scene as the player gets it, with its moment and a name that changes with `run`."""
        self.shown = f"{run} {self.jumps} {display} {scene.header.get('variant')}"
        header = {"id": self.shown, "display": display._asdict(), "moment": self.moment}
        return Packet(header | {"about": self._about(display.lang)}, {}).join(scene)

    def _about(self, lang: str) -> dict[str, object]:
        """What the player needs for the heading of a slide, and for the header of a lesson."""
        dataset = self.experiment.texts["dataset"]
        linked = {} if dataset in UPLOADED else {"link": self.experiment.link(), "start": START}
        return {"name": t(f"setting.dataset.{dataset}", lang), **linked}

    def _check_dragged(self) -> None:
        """Name and leave out a link's dragged weights if this experiment has no such epoch or parameters."""
        try:
            for epoch, *pairs in read_moves(self.moment["dragged"]):
                if epoch > self.experiment.config.epochs:
                    raise InputError("moved_epoch", epoch=int(epoch))
                check_movable(self.service.run_of(self.experiment).start, pairs)
        except InputError as error:
            self.problems.append(error.message)
            self.moment["dragged"] = ""

    def _read(self, link: Mapping[str, str]) -> dict[str, str]:
        given = {}
        for name in (name for name in SETTINGS if name in link and name != "upload_key"):
            try:
                given[name] = SETTINGS[name].clean(link[name])
            except InputError as error:
                self.problems.append(error.message)
        upload = self._upload(link.get("upload", ""))
        if upload and upload.settings["dataset"] == given.get("dataset"):
            given["upload_key"] = upload.key
        return given

    def _reach(self, experiment: Experiment, epoch: int) -> Run:
        return self.service.train(self.service.open(experiment), min(epoch, experiment.config.epochs), math.inf)

    def _reach_origin(self, experiment: Experiment) -> None:
        """The service would do this by itself, but not in turn with other viewers."""
        if not self.service.holds(experiment) and (origin := experiment.origin):
            self._reach_origin(origin[0])
            self._reach(*origin)

    def _upload(self, _tag: str) -> Upload | None:
        return None

    def _adopt(self, values: Texts) -> bool:
        try:
            experiment = Experiment(values)
            self._reach_origin(experiment)
            self.service.leave(self.experiment)
            self.service.open(experiment)
        except InputError as error:
            self.note(error.message)
            self._refusal = error.message
            return False
        self._refusal = None
        old, self.experiment, self.shown = self.experiment, experiment, ""
        self.draft.remember(experiment)
        other_data = experiment.differs(old, "dataset", "upload_key")
        anew = other_data or (experiment.key != old.key and not self.pinned)
        other_rows = experiment.differs(old, "samples", "test_share", "x", "points")
        dragged_epoch = int(self.moment["dragged"].partition(",")[0] or 0)
        stale = {
            "epoch": anew,
            "at": anew,
            "fork": other_data,
            "select": other_data or experiment.differs(old, "hidden", "centers", "derived", "output", "x", "y"),
            "row": other_data or (other_rows and self.moment["row"].isdecimal()),
            "dragged": experiment.key != old.key or dragged_epoch > experiment.config.epochs,
            "slider": experiment.key != old.key,
            "earlier_stops": not experiment.origin,
            "stop": experiment.key != old.key or experiment.config.epochs != old.config.epochs,
            "zoom": experiment.key != old.key or experiment.config.epochs < old.config.epochs,
            "hidden_lines": other_data or experiment.differs(old, "hidden", "method"),
        }
        self.moment |= {name: START[name] for name in stale if stale[name]}
        self.moment["epoch"] = str(min(int(self.moment["epoch"]), experiment.config.epochs))
        return True


def settings_of(action: Action) -> dict[str, str]:
    """The settings that the player asks for."""
    return {name: str(text) for name, text in action.get("settings", {}).items() if name in SETTINGS}
