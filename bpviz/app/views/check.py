"""Check: is this gradient right?"""

import streamlit as st

from bpviz.app import controls, notices, player
from bpviz.app.session import Session, current
from bpviz.app.workshop import WORKSHOP
from bpviz.errors import InputError
from bpviz.view.checking import check_scene, refuse_unless_checkable


def page() -> None:
    """Gradient checking for the shared experiment."""
    session = current()
    session.read_url(session.bench)
    controls.sidebar(session)
    notices.problems(session, session.bench)
    _gradient(session)


def _gradient(session: Session) -> None:
    try:
        WORKSHOP.ask(session.bench.experiment, refuse_unless_checkable)
    except InputError as error:
        st.info(notices.plain(error.message.render(session.look.lang)))
        session.write_url(session.bench.link())
    else:
        player.show(session, session.bench, "check", check_scene, session.bench.link)
