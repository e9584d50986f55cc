"""Lessons: how does it work, and how does the example from my course go?"""

from bpviz.app import notices, player
from bpviz.app.session import Session


def page(session: Session) -> None:
    """The player draws the words too."""
    reading, state = session.reading, session.lesson_state
    session.read_url(state, reading.follow)
    reading.refresh()
    scene = reading.scene()
    notices.problems(session, state, "lessons")
    player.show(session, state, "lesson", scene, reading.link)
