"""One viewer's experiment and moment, shared by all pages and mirrored in the URL."""

import re
from collections.abc import Mapping

import streamlit as st

from bpviz.app.workshop import WORKSHOP
from bpviz.engine.checks import quote
from bpviz.errors import InputError
from bpviz.runs.experiment import Experiment
from bpviz.runs.settings import SETTINGS, Values, starting_values
from bpviz.text import Message, t

# Where the player stands: each part's default, and the form that it must have.
MOMENT = {
    "epoch": ("0", r"[0-9]{1,7}"),
    "row": ("0", r"[0-9]{1,7}|all"),
    "select": ("", r"([ue][0-9]{1,5})?"),
    "edges": ("weights", r"weights|changes"),
}


class Session:
    """`draft` is what the controls hold. `experiment` is the last draft that could be run."""

    def __init__(self) -> None:
        self.lang = "en"
        self.experiment = Experiment({})
        self.draft = dict(self.experiment.values)
        self.moment = {name: default for name, (default, _) in MOMENT.items()}
        self.problems: list[Message] = []
        self.jumps = 0  # counts the times that the moment was set from outside the player
        self._link: dict[str, str] = {}

    def t(self, key: str, /, **params: object) -> str:
        """A string in this viewer's language."""
        return t(key, self.lang, **params)

    def change(self, changes: Values) -> None:
        """Run the draft with these changes. If it cannot be run, say why and keep the last good experiment."""
        if changes.get("dataset", self.draft["dataset"]) != self.draft["dataset"]:
            self.draft = starting_values(changes["dataset"])
        self.draft |= changes
        self.problems = []
        self._adopt(self.draft)

    def open(self, link: Mapping[str, str]) -> None:
        """Go to the experiment and moment of a link. A bad parameter is named and left out; the others count."""
        self.problems = []
        given = {}
        for name in (name for name in SETTINGS if name in link):
            try:
                given[name] = SETTINGS[name].clean(link[name])
            except InputError as error:
                self.problems.append(error.message)
        self._adopt(given)
        self.draft = dict(self.experiment.values)
        self.move({name: link.get(name, default) for name, (default, _) in MOMENT.items()})
        self.jumps += 1

    def move(self, moment: Mapping[str, object]) -> None:
        """Note where the player stands."""
        for name in MOMENT.keys() & moment.keys():
            if re.fullmatch(MOMENT[name][1], str(moment[name])):
                self.moment[name] = str(moment[name])
            else:
                self.problems.append(Message("app.bad_moment", name=name, value=quote(moment[name])))

    def read_url(self) -> None:
        """Follow a URL that this session did not write. Moving to another page empties it, which changes nothing."""
        link = st.query_params.to_dict()
        if link and link != self._link:
            self.open(link)

    def write_url(self) -> None:
        """Make the URL lead back to here."""
        moment = {name: text for name, text in self.moment.items() if text != MOMENT[name][0]}
        self._link = self.experiment.link() | moment
        if st.query_params.to_dict() != self._link:
            st.query_params.from_dict(self._link)

    def _adopt(self, values: Values) -> None:
        try:
            experiment = Experiment(values)
            WORKSHOP.admit(experiment)
        except InputError as error:
            self.problems.append(error.message)
            return
        old, self.experiment = self.experiment, experiment
        if experiment.key != old.key:
            self.moment["epoch"] = "0"
        if any(experiment.values[name] != old.values[name] for name in ("dataset", "hidden", "output")):
            self.moment["select"] = ""
        if any(experiment.values[name] != old.values[name] for name in ("dataset", "samples", "test_share")):
            self.moment["row"] = "0"


def current() -> Session:
    """The session of the viewer whose script is running."""
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    session: Session = st.session_state["session"]
    return session
