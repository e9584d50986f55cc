"""Compare: what does this one change do?"""

from bpviz.app import controls, notices, player
from bpviz.app.session import Session
from bpviz.service.pages.scenes import page_scene


def page(session: Session) -> None:
    """Up to four runs, from the same weights wherever they can be."""
    controls.sidebar(session)
    scene = page_scene("compare", session.state)
    notices.problems(session, session.state, "compare")
    player.show(session, session.state, "compare", scene, session.state.link)
