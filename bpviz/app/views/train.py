"""Train: what happens as it learns?"""

from bpviz.app import controls, notices, player, predict_dialog
from bpviz.app.session import current
from bpviz.view.scene import train_scene


def page() -> None:
    """The controls beside the player."""
    session = current()
    session.read_url(session.bench)
    controls.sidebar(session)
    predict_dialog.button(session)
    notices.problems(session, session.bench)
    player.show(session, session.bench, "train", train_scene, session.bench.link)
