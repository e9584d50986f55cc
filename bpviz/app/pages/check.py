"""Check: is this gradient right, and what is wrong with mine?"""

import streamlit as st

from bpviz.app import controls, notices, player
from bpviz.app.dialogs import worksheets
from bpviz.app.pages import check_code, check_hand
from bpviz.app.server import workers
from bpviz.app.session import Session
from bpviz.errors import InputError
from bpviz.service.checking import refuse_unless_checkable


def page(session: Session) -> None:
    """Gradient checking for the shared experiment, or a check of the viewer's own code or arithmetic."""
    parts = {"gradient": _gradient, "code": check_code.show, "hand": check_hand.show}
    _switch(session, list(parts))
    worksheets.button(session)
    part = session.state.moment["part"]
    if part != "code":  # the probe has nothing to do with the experiment
        if not session.state.practising:
            controls.sidebar(session)
        notices.problems(session, session.state, "check")
    parts[part](session)


def _switch(session: Session, parts: list[str]) -> None:
    st.session_state["check.part"] = session.state.moment["part"]
    place = st.container(key="parts") if session.presenting else st.sidebar  # which the presentation view hides
    place.radio(
        session.t("diagnose.page.part"),
        parts,
        format_func=lambda part: session.t(f"diagnose.page.{part}"),
        help=session.t("diagnose.page.part_help"),
        horizontal=session.presenting,
        label_visibility="collapsed" if session.presenting else "visible",
        key="check.part",
        on_change=lambda: session.state.move({"part": st.session_state["check.part"]}),
    )


def _gradient(session: Session) -> None:
    try:
        workers.ask(session.state.experiment, lambda request: refuse_unless_checkable(request.run))
    except InputError as error:
        st.info(notices.worded(session, error.message))
        session.write_url(session.state.link())
    else:
        player.show(session, session.state, "check", "check", session.state.link)
