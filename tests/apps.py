"""The dashboard's script without a browser."""

from streamlit.testing.v1 import AppTest

from tests.harness import ROOT
from tests.packets import unpack


def open_app(**link):
    app = AppTest.from_file(ROOT / "bpviz/app/main.py", default_timeout=120)
    app.query_params.update(link)
    return app.run()


def errors(app):
    """The error messages on the page, as they read."""
    assert not app.exception
    return " ".join(error.value for error in app.error).replace("\\", "").replace("\u2060", "")


def scene(app):
    """The header and the arrays that the player was given."""
    assert not app.exception
    return unpack(app.get("bidi_component")[0].proto.bytes)
