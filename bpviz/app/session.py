"""One tab's state, shared by all pages. The URL says what is on screen, and the browser keeps a copy of the rest."""

import json
import secrets
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from bpviz.app.kept_state import KeptState
from bpviz.app.uploads import OPENED
from bpviz.errors import InputError
from bpviz.explain.display import Display
from bpviz.explain.lessons.library import with_folder
from bpviz.explain.notation import NOTATIONS
from bpviz.service.pages.lessons import Reading
from bpviz.text import LANGUAGES, Message, t
from bpviz.validation import one_of

DISPLAY_CHOICES = {"lang": LANGUAGES, "notation": tuple(NOTATIONS)}
FORMAT = 2  # of what the browser keeps; a tab that was open across an upgrade may hold another
SESSIONS: "WeakValueDictionary[str, Session]" = WeakValueDictionary()  # by their tickets
LESSON_FOLDER: list[Path] = []  # a lecturer's, if the server was started with one


class Session:
    """Reading a lesson leaves the viewer's own experiment alone, so each has its state."""

    def __init__(self) -> None:
        self.display = self._usual = Display("zh" if (st.context.locale or "").lower().startswith("zh") else "en")
        self.presenting = False
        self._display_problems: list[Message] = []
        self.state = KeptState()
        for upload in OPENED:
            self.state.open(upload.settings | {"upload": upload.tag})
        self.lesson_state = KeptState()
        self.reading = Reading(self.lesson_state, lambda: with_folder(next(iter(LESSON_FOLDER), None)))
        self.pages: dict[str, st.Page] = {}
        self.typed: dict[str, str] = {}  # what stands in each box that is no setting, by the box's name
        self.returned: dict[str, Any] | None = None  # the browser's copy, once it has sent it; emptied when it is used
        self._written: dict[str, str] = {}
        self._navigated = True  # whether the browser has come to a URL that no page has followed yet
        self.ticket = secrets.token_urlsafe(16)
        SESSIONS[self.ticket] = self

    def kept(self) -> dict[str, Any]:
        """All that the viewer has typed, chosen and brought, as one plain object."""
        return self.returned or {
            "format": FORMAT,
            "ticket": self.ticket,
            "file_secret": self.state.uploads.file_secret,  # the browser drops this and the ticket after a time away
            "typed": self.typed,
            "uploads": self.state.uploads.kept(),
            "own": self.state.kept(),
            "lesson": [self.reading.name, self.reading.variant, self.lesson_state.kept()],
        }

    def take_back(self, kept: dict[str, Any], typing: dict[str, str]) -> None:
        """Accept the browser's copy, for the next run to use. Its session, if that is still here, may know more."""
        if earlier := SESSIONS.get(kept.get("ticket", "")):
            kept, files = json.loads(json.dumps(earlier.kept())), earlier.state.uploads
            self.state.uploads.files |= files.files
            self.state.uploads.unsent |= files.unsent
        usable = kept.get("format") == FORMAT
        self.returned = kept | {"ticket": self.ticket, "typed": kept["typed"] | typing} if usable else {}

    def restore(self) -> None:
        """Go on from what `take_back` accepted."""
        if not (kept := self.returned):
            return
        self.returned, self.typed = {}, kept["typed"] | self.typed
        self.state.uploads.restore(kept["uploads"], kept.get("file_secret"))
        self.state.restore(kept["own"])
        lesson, variant, reading = kept["lesson"]
        if lesson and self.reading.name in ("", lesson):
            self.reading.name, self.reading.variant = lesson, self.reading.variant or variant
            self.lesson_state.restore(reading)

    def t(self, key: str, /, **params: object) -> str:
        """A string in this viewer's language."""
        return t(key, self.display.lang, **params)

    def read_display(self) -> None:
        """Take the language, notation and view from a URL that this session did not write."""
        self._display_problems = []
        self._navigated |= bool((context := get_script_run_ctx()) and context.is_history_navigation)
        if link := self._foreign_link():
            self.presenting = link.get("present") == "on"
            for name, choices in DISPLAY_CHOICES.items():
                try:
                    choice = one_of(name, link.get(name, getattr(self._usual, name)), choices)
                    self.display = self.display._replace(**{name: choice})
                except InputError as error:
                    self._display_problems.append(error.message)

    def read_url(self, state: KeptState, follow: Callable[[Mapping[str, str]], None] | None = None) -> None:
        """Follow a URL that this session did not write. Moving to another page empties it, which changes nothing."""
        if link := self._foreign_link():
            (follow or state.open)(link)
            state.problems += self._display_problems
        self._navigated = state.pinned = False
        state.resume()

    def write_url(self, link: Mapping[str, str]) -> None:
        """Make the URL lead back to here."""
        display = {name: value for name, value in self.display._asdict().items() if value != getattr(self._usual, name)}
        before, self._written = self._written, {**link, **display, **({"present": "on"} if self.presenting else {})}
        if not before == self._written == st.query_params.to_dict():
            st.query_params.from_dict(self._written)

    def _foreign_link(self) -> dict[str, str]:
        """Every press brings the browser's URL, which may lag behind. So it counts only on arrival, Back or Forward."""
        link = st.query_params.to_dict()
        return link if self._navigated and link != self._written else {}

    def go(self, page: str, state: KeptState, wish: Mapping[str, Any] | None = None) -> None:
        """Open an experiment and its moment on a page, with whatever the player wishes."""
        if page == "lessons":
            self.reading.follow((wish or {}).get("link", {}))
        else:
            self.state.take_over(state, wish or {})
        st.switch_page(self.pages[page])


def current() -> Session:
    """The session of the viewer whose script is running."""
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    session: Session = st.session_state["session"]
    return session
