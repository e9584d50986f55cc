"""A session in Streamlit: its URL is Streamlit's query parameters, and the browser keeps a copy of the rest."""

import json
import secrets
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from bpviz.hosts.streamlit.kept_state import KeptState
from bpviz.hosts.streamlit.uploads import OPENED
from bpviz.lessons.library import with_folder
from bpviz.service.session import Session
from bpviz.text import t

FORMAT = 2  # of what the browser keeps; a tab that was open across an upgrade may hold another
SESSIONS: "WeakValueDictionary[str, StreamlitSession]" = WeakValueDictionary()  # by their tickets
LESSON_FOLDER: list[Path] = []  # a lecturer's, if the server was started with one


class StreamlitSession(Session[KeptState]):
    """Streamlit forgets a widget when it is not drawn, so widgets only show what this holds."""

    def __init__(self) -> None:
        lang = "zh" if (st.context.locale or "").lower().startswith("zh") else "en"
        super().__init__(KeptState, lambda: with_folder(next(iter(LESSON_FOLDER), None)), lang)
        for upload in OPENED:
            self.state.open(upload.settings | {"upload": upload.tag})
        self.pages: dict[str, st.Page] = {}
        self.typed: dict[str, str] = {}  # what stands in each box that is no setting, by the box's name
        self.returned: dict[str, Any] | None = None  # the browser's copy, once it has sent it; emptied when it is used
        self._written: dict[str, str] = {}
        self._navigated = True  # whether the browser has come to a URL that no page has followed yet
        self.ticket = secrets.token_urlsafe(16)
        SESSIONS[self.ticket] = self

    def kept(self) -> dict[str, Any]:
        """All that the viewer has typed, chosen and uploaded, as one plain object for the browser to store."""
        return self.returned or {
            "format": FORMAT,
            "ticket": self.ticket,
            "file_secret": self.state.uploads.file_secret,  # the browser drops this and the ticket after a time away
            "typed": self.typed,
            "uploads": self.state.uploads.kept(),
            "own": self.state.kept(),
            "lesson": [self.reading.name, self.reading.variant, self.lesson_state.kept()],
        }

    def accept_copy(self, kept: dict[str, Any], typing: dict[str, str]) -> None:
        """Accept the browser's copy, for the next rerun to use. If its session still exists, that is used instead."""
        if earlier := SESSIONS.get(kept.get("ticket", "")):
            kept, files = json.loads(json.dumps(earlier.kept())), earlier.state.uploads
            self.state.uploads.files |= files.files
            self.state.uploads.unsent |= files.unsent
        usable = kept.get("format") == FORMAT
        self.returned = kept | {"ticket": self.ticket, "typed": kept["typed"] | typing} if usable else {}

    def restore(self) -> None:
        """Restore the copy that `accept_copy` accepted."""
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

    def start_run(self) -> None:
        """Take the language from a URL that this session did not write, since the menu of pages is drawn in it."""
        self._navigated |= bool((context := get_script_run_ctx()) and context.is_history_navigation)
        if link := self._foreign_link():
            self.read_display(link)

    def arrive(self, page: str) -> None:
        """Follow a URL that this session did not write. Streamlit's menu empties the URL, which changes nothing."""
        if link := self._foreign_link():
            self.open(page, link)
        else:
            self.navigate(page)
        self._navigated = self.page_state.pinned = False
        self.page_state.resume()

    def write_url(self) -> None:
        """Make the URL lead back to what is on screen."""
        before, self._written = self._written, self.link()
        if not before == self._written == st.query_params.to_dict():
            st.query_params.from_dict(self._written)

    def _foreign_link(self) -> dict[str, str]:
        """The URL's parameters, if this session did not write them.

        Every rerun carries the browser's URL, which may lag behind. So it counts only on arrival, Back or Forward.
        """
        link = st.query_params.to_dict()
        return link if self._navigated and link != self._written else {}


def current() -> StreamlitSession:
    """The session of the viewer whose script is running."""
    if "session" not in st.session_state:
        st.session_state["session"] = StreamlitSession()
    session: StreamlitSession = st.session_state["session"]
    return session
