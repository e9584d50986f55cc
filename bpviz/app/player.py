"""The player as a Streamlit component."""

from collections.abc import Callable, Mapping

import streamlit as st

from bpviz.app.bench import Bench
from bpviz.app.routes import PREFIX
from bpviz.app.session import Session
from bpviz.app.workshop import WORKSHOP
from bpviz.runs.run import Run
from bpviz.runs.settings import SETTINGS
from bpviz.view import assets
from bpviz.view.look import Look
from bpviz.view.packet import Packet

Scene = Callable[[Run, Mapping[str, str], Look], Packet]

_LOADER = """
export default function (component) {
  const mounted = import(new URL("%s", location.href).href).then((main) => main.mount(component));
  return () => mounted.then((unmount) => unmount());
}
"""


@st.fragment
def show(session: Session, bench: Bench, key: str, scene: Scene, link: Callable[[], Mapping[str, str]]) -> None:
    """Draw a scene of a bench's run, act on what the player reports, and keep the URL at `link()`."""
    root = "/".join(["", *filter(None, [st.get_option("server.baseUrlPath").strip("/")]), PREFIX])
    packet = WORKSHOP.ask(bench.experiment, lambda run: scene(run, bench.moment, session.look))
    address = f"{root}/run/{WORKSHOP.admit(bench.experiment)}/{bench.experiment.config.epochs}/"
    identity = f"{address} {bench.jumps} {session.look} {packet.header.get('variant')}"
    header = {"id": identity, "source": address, "look": session.look._asdict(), "moment": bench.moment}

    def moved() -> None:
        moment = st.session_state[key]["moment"]
        if moment["id"] == identity:  # a late report about the run before must not move this one
            bench.move(moment)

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
        bench.move(request.get("moment", {}))
        settings = {name: str(text) for name, text in request.get("settings", {}).items() if name in SETTINGS}
        if request.get("page") in session.pages:
            session.go(request["page"], bench, settings)
        bench.change(settings)
        bench.move(request.get("afterwards", {}))
        st.rerun()
    session.write_url(link())
