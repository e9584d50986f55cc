"""The dashboard's script without a browser."""

from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from bpviz.views.common.controls import FOLDED
from tests.harness import ROOT
from tests.packets import unpack


def open_app(page="train", **link):
    app = AppTest.from_file(ROOT / "bpviz/hosts/streamlit/main.py", default_timeout=120)
    app.query_params.update(link)
    return visit(app, page)


def visit(app, page):
    app._page_hash = calc_hash(page)  # AppTest.switch_page knows only pages that are files
    for group in FOLDED:
        app.session_state[f"group.{group}"] = True
    return app.run()


def errors(app):
    """The error messages on the page, as they read."""
    assert not app.exception
    return " ".join(error.value for error in app.error).replace("\\", "").replace("\u2060", "")


def scene(app):
    """The header and the arrays that the player was given."""
    assert not app.exception
    return unpack(app.get("bidi_component")[-1].proto.bytes)
