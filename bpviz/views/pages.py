"""The pages that show the viewer's own experiment, in the order of the menu. A lesson can show any of them too."""

from bpviz.views import check, compare, step, train
from bpviz.views.common.packet import Packet, figure_packet
from bpviz.views.common.page import Handler
from bpviz.views.common.request import Request, UnfinishedError

PAGES = {"train": train.PAGE, "step": step.PAGE, "compare": compare.PAGE, "check": check.PAGE}
CHARTS = {name: chart for page in PAGES.values() for name, chart in page.charts.items()}


def _figure(request: Request) -> Packet:
    """A chart's figure, or None while it is still being computed, in which case the player repeats the request."""
    try:
        return figure_packet(CHARTS[request.query["chart"]](request))
    except UnfinishedError:
        return Packet({"figure": None}, {})


REQUESTS: dict[str, Handler] = {name: handler for page in PAGES.values() for name, handler in page.requests.items()}
REQUESTS["figure"] = _figure
