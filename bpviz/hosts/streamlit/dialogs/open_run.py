"""The dialog that opens a saved run."""

from collections.abc import Mapping

import streamlit as st

from bpviz.errors import InputError
from bpviz.hosts.streamlit.notices import uploader, worded
from bpviz.hosts.streamlit.session import StreamlitSession
from bpviz.runs.storage import MAX_BYTES


def button(session: StreamlitSession) -> None:
    """The button for it."""
    if st.button(session.t("files.open"), width="stretch"):
        st.dialog(session.t("files.open"))(_dialog)(session)


def _dialog(session: StreamlitSession) -> None:
    if form(session, {}):
        st.rerun()


def form(session: StreamlitSession, moment: Mapping[str, str]) -> bool:
    """A place to choose the file, and why it was refused. True once, when it has been opened at this moment."""
    key = f"run.file.{len(moment)}"

    def chosen() -> None:
        uploads, file = session.state.uploads, st.session_state[key]
        try:
            if file:
                session.state.bring(
                    uploads.make({"file": uploads.add_file(file.getvalue()), "name": file.name}), moment
                )
                st.session_state["run.opened"] = True
        except InputError as error:
            uploads.tidy()
            st.session_state["run.refusal"] = error.message

    uploader(session, session.t("files.choose"), MAX_BYTES // 10**6, key=key, on_change=chosen)
    if refusal := st.session_state.pop("run.refusal", None):
        st.error(worded(session, refusal))
    return bool(st.session_state.pop("run.opened", False))
