"""Step: where does this number come from?"""

import streamlit as st

from bpviz.app import controls, editor, notices, player
from bpviz.app.session import current
from bpviz.runs.settings import SETTINGS
from bpviz.view.scene import step_scene


def page() -> None:
    """One update, beat by beat."""
    session = current()
    session.read_url(session.bench)
    typeable = SETTINGS["init"].applies(session.bench.experiment.values)
    if typeable and st.sidebar.button(session.t("editor.open"), width="stretch"):
        editor.open_dialog(session)
    controls.sidebar(session)
    notices.problems(session, session.bench)
    player.show(session, session.bench, "step", step_scene, session.bench.link)
