"""Train: what happens as it learns?"""

from bpviz.app import controls, notices, player
from bpviz.app.session import Session


def page(session: Session) -> None:
    """The player goes first, so that its picture need not wait until the browser has drawn the controls."""
    notices.problems(session, session.state, "train")
    player.show(session, session.state, "train", "train", session.state.link)
    controls.sidebar(session)
