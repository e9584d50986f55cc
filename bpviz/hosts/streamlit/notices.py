"""Errors, warnings and other text that Streamlit draws."""

import re
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from bpviz.data.tables.options import MAX_BYTES
from bpviz.hosts.streamlit.session import StreamlitSession
from bpviz.text import Message


def plain(text: str) -> str:
    """Escape text for Markdown. The word joiner keeps an address from becoming a link."""
    unlinked = re.sub(r"(?<=\S)([:@.])(?=[^\s\d])", "\u2060\\1\u2060", text)
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: "\\" + mark[0], unlinked)


def as_markdown(session: StreamlitSession, message: Message) -> str:
    """A message in the viewer's language, escaped for Markdown, since it may quote what they typed."""
    return plain(message.render(session.display.lang))


def uploader(
    session: StreamlitSession, label: str, limit: int = MAX_BYTES // 2**20, **options: Any
) -> UploadedFile | None:
    """Streamlit's file uploader, whose own words are English, with ours in their place. The limit is in MB."""
    words = "; ".join(f"--bp-{name}: '{session.t(f'files.{name}', limit=limit)}'" for name in ("browse", "most"))
    st.html(f"<style>:root {{ {words} }}</style>")
    file: UploadedFile | None = st.file_uploader(label, max_upload_size=limit, **options)
    return file


def problems(session: StreamlitSession) -> None:
    """Why the last input was not used, and the page's notices.

    The container is always there, or the player below it would restart."""
    state, lang = session.page_state, session.display.lang
    notices = state.notices(session.page)
    with st.container(key="problems"):
        if state.problems:
            sentences = [problem.render(lang) for problem in state.problems]
            st.error(plain(" ".join([*sentences, session.t("app.kept")])))
        if notices:
            st.warning(plain(" ".join(notice.render(lang) for notice in notices)))
        if state.problems or notices:
            st.html("<style>body { --bp-above: 9rem; }</style>")
