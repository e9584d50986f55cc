"""An experiment that is being worked on: what the controls hold, what can be run, and where the player stands."""

import re
import secrets
from collections.abc import Mapping
from weakref import WeakValueDictionary

from bpviz.app.moment import MOMENT, START
from bpviz.app.server import workers
from bpviz.errors import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.presets import METHOD_PRESETS, PRESETS
from bpviz.experiments.settings import SETTINGS, Texts, starting_values
from bpviz.experiments.uploads import UPLOADED, Upload
from bpviz.text import Message
from bpviz.validation import quote

STATES: "WeakValueDictionary[str, ExperimentState]" = WeakValueDictionary()  # by their tickets


class ExperimentState:
    """`draft` is what the controls hold. `experiment` is the last draft that could be run."""

    def __init__(self) -> None:
        self.experiment = Experiment({})
        self.draft = dict(self.experiment.texts)
        self.moment = dict(START)
        self.problems: list[Message] = []
        self.uploads: dict[str, Upload] = {}  # by data set
        self.jumps = 0  # counts the times that the moment was set from outside the player
        self.shown = ""  # names the scene that the player has of this experiment
        self.ticket = secrets.token_urlsafe(16)
        STATES[self.ticket] = self

    def change(self, changes: Texts) -> None:
        """Run the draft with these changes. If it cannot be run, say why and keep the last good experiment."""
        dataset = changes.get("dataset", self.draft["dataset"])
        if dataset != self.draft["dataset"]:
            typed = {name: self.draft[name] for name, setting in SETTINGS.items() if setting.group == "typed"}
            typed |= self.uploads[dataset].settings if dataset in self.uploads else {}
            typed |= {"init": "typed"} if dataset == "typed" and typed["w"] else {}
            self.draft = starting_values(dataset) | typed
        elif changes.get("method", self.draft["method"]) != self.draft["method"]:
            fresh = self._starting_values(dataset, changes["method"])
            self.draft |= {
                name: fresh[name] for name in METHOD_PRESETS[self.draft["method"]] | METHOD_PRESETS[changes["method"]]
            }
        if "hidden" in changes and self.draft["init"] in ("typed", "saved"):  # the given weights stay on offer
            self.draft["init"] = "scaled"
        self.draft |= changes
        self.problems = []
        if self._adopt(self.draft) and self.experiment.start:
            self.draft["hidden"] = self.experiment.texts["hidden"]

    def open(self, link: Mapping[str, str]) -> None:
        """Go to the experiment and moment of a link. A bad parameter is named and left out; the others count."""
        self.problems = []
        given = {}
        for name in (name for name in SETTINGS if name in link):
            try:
                given[name] = SETTINGS[name].clean(link[name])
            except InputError as error:
                self.problems.append(error.message)
        if self._adopt(given):
            self.draft = dict(self.experiment.texts)
        else:  # the settings do not go together, so they wait in the controls beside their data set's starting run
            self._adopt({"dataset": given["dataset"]} if given.get("dataset") in PRESETS else {})
            waiting = {} if given.get("dataset") in UPLOADED and "upload_key" not in given else given
            self.draft = self.experiment.texts | {
                name: text for name, text in waiting.items() if text not in ("typed", *UPLOADED)
            }
        self.move(START | dict(link))
        if int(self.moment["epoch"]) > self.experiment.config.epochs:
            self.problems.append(Message("app.bad_moment", name="epoch", value=self.moment["epoch"]))
            self.moment["epoch"] = str(self.experiment.config.epochs)
        self.jumps += 1

    def bring(self, upload: Upload) -> None:
        """Turn to a viewer's own data. If it cannot be run, this raises, and nothing changes."""
        workers.SERVICE.open(Experiment(upload.settings))
        self.uploads[upload.settings["dataset"]] = upload
        self.open(upload.settings)

    def move(self, moment: Mapping[str, object]) -> None:
        """Note where the player stands. Another epoch starts at its first update, unless one is given."""
        if str(moment.get("epoch", self.moment["epoch"])) != self.moment["epoch"]:
            self.moment["at"] = START["at"]
        for name in (name for name in MOMENT if name in moment):
            if re.fullmatch(MOMENT[name][1], str(moment[name])):
                self.moment[name] = str(moment[name])
            else:
                self.problems.append(Message("app.bad_moment", name=name, value=quote(moment[name])))

    def hear(self, report: Mapping[str, object]) -> None:
        """Follow the player. A late report about the run before must not move this one."""
        if self.shown and report.get("id") == self.shown:
            self.move(report)

    def note(self, problem: Message) -> None:
        """Add a problem, unless it is shown already."""
        if problem.render() not in [known.render() for known in self.problems]:
            self.problems.append(problem)

    def link(self) -> dict[str, str]:
        """The URL parameters that lead back to here."""
        return self.experiment.link() | {name: text for name, text in self.moment.items() if text != START[name]}

    def _starting_values(self, dataset: str, method: str) -> Texts:
        """A viewer's own data has settings of its own, where a built-in data set has its preset."""
        upload = self.uploads[dataset].settings if dataset in self.uploads else {}
        fixed = {} if method == upload.get("method", "descent") else METHOD_PRESETS[method]
        return starting_values(dataset, method) | {name: upload[name] for name in upload if name not in fixed}

    def _adopt(self, values: Texts) -> bool:
        try:
            experiment = Experiment(values)
            workers.SERVICE.leave(self.experiment)
            workers.SERVICE.open(experiment)
        except InputError as error:
            self.problems.append(error.message)
            return False
        old, self.experiment, self.shown = self.experiment, experiment, ""
        stale = {
            "epoch": experiment.key != old.key,
            "at": experiment.key != old.key,
            "fork": experiment.key != old.key,
            "stop": experiment.key != old.key or experiment.config.epochs != old.config.epochs,
            "select": experiment.differs(old, "dataset", "hidden", "centers", "derived", "output", "x", "y"),
            "row": experiment.differs(old, "dataset", "samples", "test_share", "x", "points"),
        }
        self.moment |= {name: START[name] for name in stale if stale[name]}
        return True
