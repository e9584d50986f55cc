"""Train: what happens as it learns?"""

from time import perf_counter

import streamlit as st

from bpviz.app import controls, notices, player
from bpviz.app.session import Session, current
from bpviz.runs.run import Run
from bpviz.view.frames import Film
from bpviz.view.packet import Packet
from bpviz.view.scene import train_scene

HEAD_START_SECONDS = 0.03


def page() -> None:
    """The controls beside the player."""
    session = current()
    controls.sidebar(session)
    notices.problems(session)
    _player(session)


@st.fragment
def _player(session: Session) -> None:
    def scene(run: Run) -> Packet:
        epoch, row = int(session.moment["epoch"]), session.moment["row"]
        if not run.epochs or run.epochs < epoch:
            run.training.advance(run.config.epochs, perf_counter() + HEAD_START_SECONDS)
        film = Film(run)
        listed = row != "all" and int(row) in film.result.rows
        return train_scene(film, epoch, int(row) if listed else 0, session.lang)

    player.show(session, "train", scene)
