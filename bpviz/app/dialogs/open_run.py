"""The dialog that opens a saved run."""

import streamlit as st

from bpviz.app.notices import uploader, worded
from bpviz.app.session import Session
from bpviz.errors import InputError
from bpviz.experiments.uploaded_run import UploadedRun
from bpviz.runs.storage import MOST_BYTES, read


def button(session: Session) -> None:
    """The button for it."""
    if st.button(session.t("files.open"), width="stretch"):
        st.dialog(session.t("files.open"))(_form)(session)


def _form(session: Session) -> None:
    file = uploader(session, session.t("files.choose"), MOST_BYTES // 10**6)
    if file is None:
        return
    try:
        session.state.bring(UploadedRun(read(file, file.name)))
    except InputError as error:
        st.error(worded(session, error.message))
    else:
        st.rerun()
