"""The dialog that opens a saved run."""

import streamlit as st

from bpviz.app.notices import uploader, worded
from bpviz.app.session import Session
from bpviz.errors import InputError
from bpviz.runs.storage import MOST_BYTES


def button(session: Session) -> None:
    """The button for it."""
    if st.button(session.t("files.open"), width="stretch"):
        st.dialog(session.t("files.open"))(_form)(session)


def _form(session: Session) -> None:
    file = uploader(session, session.t("files.choose"), MOST_BYTES // 10**6)
    if file is None:
        return
    uploads = session.state.uploads
    try:
        session.state.bring(uploads.make({"file": uploads.add_file(file.getvalue()), "name": file.name}), {})
    except InputError as error:
        uploads.tidy()
        st.error(worded(session, error.message))
    else:
        st.rerun()
