"""Check: is this gradient right, and what is wrong with mine? Each of its three parts has a module here.

Only the dashboard can take a user's files, so it makes the scenes of `own_code.py` itself.
"""

from bpviz.views.check import by_hand, gradient
from bpviz.views.common.page import Handler, Page
from bpviz.views.common.state import ExperimentState


def _prepare(state: ExperimentState) -> Handler:
    return by_hand.ByHand(state).scene if state.moment["part"] == "hand" else gradient.scene


PAGE = Page(_prepare, gradient.REQUESTS | by_hand.REQUESTS, gradient.CHARTS)
