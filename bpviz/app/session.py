"""One viewer's state, shared by all pages and mirrored in the URL."""

from collections.abc import Callable, Mapping

import streamlit as st

from bpviz.app import reloading
from bpviz.app.experiment_state import ExperimentState
from bpviz.errors import InputError
from bpviz.explain.notation import NOTATIONS
from bpviz.service.display import Display
from bpviz.text import LANGUAGES, Message, t
from bpviz.validation import one_of

DISPLAY_CHOICES = {"lang": LANGUAGES, "notation": tuple(NOTATIONS)}


class Session:
    """Reading a lesson leaves the viewer's own experiment alone, so each has its state."""

    def __init__(self) -> None:
        self.display = self._usual = Display("zh" if (st.context.locale or "").lower().startswith("zh") else "en")
        self.presenting = False
        self._display_problems: list[Message] = []
        self.state = ExperimentState()
        if upload := reloading.recovered():
            self.state.uploads[upload.settings["dataset"]] = upload
        self.lesson = self.variant = ""
        self.lesson_state = ExperimentState()
        self.pages: dict[str, st.Page] = {}
        self._written: dict[str, str] = {}

    def t(self, key: str, /, **params: object) -> str:
        """A string in this viewer's language."""
        return t(key, self.display.lang, **params)

    def read_display(self) -> None:
        """Take the language, notation and view from a URL that this session did not write."""
        self._display_problems = []
        if link := self._foreign_link():
            self.presenting = link.get("present") == "on"
            for name, choices in DISPLAY_CHOICES.items():
                try:
                    choice = one_of(name, link.get(name, getattr(self._usual, name)), choices)
                    self.display = self.display._replace(**{name: choice})
                except InputError as error:
                    self._display_problems.append(error.message)

    def read_url(self, state: ExperimentState, follow: Callable[[Mapping[str, str]], None] | None = None) -> None:
        """Follow a URL that this session did not write. Moving to another page empties it, which changes nothing."""
        if link := self._foreign_link():
            if (upload := state.uploads.get(link.get("dataset", ""))) and upload.tag == link.get("upload"):
                link["upload_key"] = upload.key
            (follow or state.open)(link)
            state.problems += self._display_problems

    def write_url(self, link: Mapping[str, str]) -> None:
        """Make the URL lead back to here."""
        display = {name: value for name, value in self.display._asdict().items() if value != getattr(self._usual, name)}
        self._written = {**link, **display, **({"present": "on"} if self.presenting else {})}
        if st.query_params.to_dict() != self._written:
            st.query_params.from_dict(self._written)

    def _foreign_link(self) -> dict[str, str]:
        link = {name: text for name, text in st.query_params.to_dict().items() if name != "upload_key"}
        return {} if link == self._written else link

    def go(self, page: str, state: ExperimentState, changes: Mapping[str, str] | None = None) -> None:
        """Open an experiment and its moment on a page, with any changes."""
        if state is not self.state or changes:
            self.state.open({**state.experiment.texts, **state.moment, **(changes or {})})
        st.switch_page(self.pages[page])


def current() -> Session:
    """The session of the viewer whose script is running."""
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    session: Session = st.session_state["session"]
    return session
