"""The part of Check in which a student pastes what their own program made of the probe. None of their code runs."""

from functools import partial

import streamlit as st

from bpviz.app import notices, player
from bpviz.app.boxes import box
from bpviz.app.session import Session
from bpviz.errors import InputError
from bpviz.explain.grading import probe
from bpviz.explain.grading.diagnosis import judge
from bpviz.explain.grading.pasted_output import read_printed
from bpviz.service.reports import probe_scene

_SCRIPTS = {"python": probe.python_text, "octave": probe.octave_text}


def show(session: Session) -> None:
    """The script, a box for its output, and the report."""
    with st.container(key="own-code"):
        left, right = st.columns(2)
        with left:
            language = box(
                session,
                partial(st.radio, options=list(_SCRIPTS), horizontal=True),
                "language",
                session.t("diagnose.page.language"),
                "python",
                format_func=lambda name: session.t(f"diagnose.page.{name}"),
                help=session.t("diagnose.page.language_help"),
            )
            st.code(_SCRIPTS[language](session.display.lang), language=language, height=222)
        with right:
            st.caption(session.t("diagnose.page.code_intro"))
            label, hint = session.t("diagnose.page.paste"), session.t("diagnose.page.paste_help")
            text = box(session, st.text_area, "printed", label, help=hint, height=160)
            st.button(session.t("diagnose.page.check"), type="primary")  # leaving the box is what sends its text
            report = None
            try:
                report = judge(*read_printed(text, probe.SIZE)) if text.strip() else None
            except InputError as error:
                st.error(notices.worded(session, error.message))
    state = session.state
    player.show(session, state, "check-code", lambda ask: probe_scene(ask.run, ask.display, report), state.link)
