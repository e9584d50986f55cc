"""The player as a Streamlit component."""

from collections.abc import Callable

import streamlit as st

from bpviz.app.routes import PREFIX
from bpviz.app.session import Session
from bpviz.app.workshop import WORKSHOP
from bpviz.runs.run import Run
from bpviz.runs.settings import SETTINGS
from bpviz.view import assets
from bpviz.view.packet import Packet

_LOADER = """
export default function (component) {
  const mounted = import(new URL("%s", location.href).href).then((main) => main.mount(component));
  return () => mounted.then((unmount) => unmount());
}
"""


def show(session: Session, key: str, scene: Callable[[Run], Packet]) -> None:
    """Draw a scene of the session's run, and act on what the player reports."""
    root = "/".join(["", *filter(None, [st.get_option("server.baseUrlPath").strip("/")]), PREFIX])
    token, epochs = WORKSHOP.admit(session.experiment), session.experiment.config.epochs
    identity = f"{token}/{epochs}/{session.jumps}/{session.lang}"
    packet = WORKSHOP.submit(token, epochs, scene).result()
    header = {"id": identity, "source": f"{root}/run/{token}/{epochs}/", "moment": session.moment}

    def moved() -> None:
        moment = st.session_state[key]["moment"]
        if moment["id"] == identity:  # a late report about the run before must not move this one
            session.move(moment)

    component = st.components.v2.component(
        "bpviz_player",
        js=_LOADER % f"{root}/player/{assets.version()}/main.js",
        css=assets.stylesheet(),
        isolate_styles=False,
    )
    reported = component(
        key=key,
        data=Packet(header, {}).join(packet).to_bytes(),
        on_moment_change=moved,
        on_request_change=lambda: None,
    )
    if request := reported.get("request"):
        session.move(request.get("moment", {}))
        session.change({name: str(text) for name, text in request.get("settings", {}).items() if name in SETTINGS})
        st.rerun()
    session.write_url()
