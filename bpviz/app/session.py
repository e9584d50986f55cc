"""One viewer's state, shared by all pages and mirrored in the URL."""

from collections.abc import Callable, Mapping

import streamlit as st

from bpviz.app import reloading
from bpviz.app.bench import Bench
from bpviz.engine.checks import one_of
from bpviz.errors import InputError
from bpviz.explain.notation import NOTATIONS
from bpviz.text import LANGUAGES, Message, t
from bpviz.view.look import Look

LOOK_CHOICES = {"lang": LANGUAGES, "notation": tuple(NOTATIONS)}


class Session:
    """Reading a lesson leaves the viewer's own experiment alone, so each has a bench."""

    def __init__(self) -> None:
        self.look = self._usual = Look("zh" if (st.context.locale or "").lower().startswith("zh") else "en")
        self.presenting = False
        self._look_problems: list[Message] = []
        self.bench = Bench()
        if own := reloading.recovered():
            self.bench.brought[own.settings["dataset"]] = own
        self.lesson = self.variant = ""
        self.lesson_bench = Bench()
        self.pages: dict[str, st.Page] = {}
        self._written: dict[str, str] = {}

    def t(self, key: str, /, **params: object) -> str:
        """A string in this viewer's language."""
        return t(key, self.look.lang, **params)

    def read_look(self) -> None:
        """Take the language, notation and view from a URL that this session did not write."""
        self._look_problems = []
        if link := self._foreign_link():
            self.presenting = link.get("present") == "on"
            for name, choices in LOOK_CHOICES.items():
                try:
                    choice = one_of(name, link.get(name, getattr(self._usual, name)), choices)
                    self.look = self.look._replace(**{name: choice})
                except InputError as error:
                    self._look_problems.append(error.message)

    def read_url(self, bench: Bench, follow: Callable[[Mapping[str, str]], None] | None = None) -> None:
        """Follow a URL that this session did not write. Moving to another page empties it, which changes nothing."""
        if link := self._foreign_link():
            if (own := bench.brought.get(link.get("dataset", ""))) and own.tag == link.get("upload"):
                link["own"] = own.key
            (follow or bench.open)(link)
            bench.problems += self._look_problems

    def write_url(self, link: Mapping[str, str]) -> None:
        """Make the URL lead back to here."""
        look = {name: value for name, value in self.look._asdict().items() if value != getattr(self._usual, name)}
        self._written = {**link, **look, **({"present": "on"} if self.presenting else {})}
        if st.query_params.to_dict() != self._written:
            st.query_params.from_dict(self._written)

    def _foreign_link(self) -> dict[str, str]:
        link = {name: text for name, text in st.query_params.to_dict().items() if name != "own"}
        return {} if link == self._written else link

    def go(self, page: str, bench: Bench, changes: Mapping[str, str] | None = None) -> None:
        """Open a bench's experiment and moment on a page, with any changes."""
        if bench is not self.bench or changes:
            self.bench.open({**bench.experiment.values, **bench.moment, **(changes or {})})
        st.switch_page(self.pages[page])


def current() -> Session:
    """The session of the viewer whose script is running."""
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    session: Session = st.session_state["session"]
    return session
