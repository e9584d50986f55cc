"""Step: where does this number come from?"""

import streamlit as st

from bpviz.app import controls, notices, player
from bpviz.app.dialogs import typed_numbers
from bpviz.app.session import Session
from bpviz.experiments.settings import SETTINGS


def page(session: Session) -> None:
    """One update, unit by unit."""
    typeable = SETTINGS["init"].applies(session.state.experiment.texts)
    if typeable and st.sidebar.button(session.t("editor.open"), width="stretch"):
        typed_numbers.open_dialog(session)
    controls.sidebar(session)
    notices.problems(session, session.state, "step")
    player.show(session, session.state, "step", "step", session.state.link)
