"""The player as a Streamlit component."""

from collections.abc import Callable, Mapping
from typing import Any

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

# One import serves every call: several that wait together may end in any order, and an old scene would then win.
_LOADER = """
const loaded = import(new URL("%s", location.href).href);
export default function (component) {
  const mounted = loaded.then((main) => main.mount(component));
  return () => mounted.then((unmount) => unmount());
}
"""


@st.fragment
def show(session: Session, bench: Bench, key: str, scene: Scene, link: Callable[[], Mapping[str, str]]) -> None:
    """Draw a scene of a bench's run, act on what the player reports, and keep the URL at `link()`."""
    root = "/".join(["", *filter(None, [st.get_option("server.baseUrlPath").strip("/")]), PREFIX])
    packet = WORKSHOP.ask(bench.experiment, lambda run: scene(run, bench.moment, session.look))
    address = f"{root}/run/{WORKSHOP.admit(bench.experiment)}/{bench.experiment.config.epochs}/"
    bench.shown = f"{address} {bench.jumps} {session.look} {packet.header.get('variant')}"
    header = {
        "id": bench.shown,
        "source": address,
        "standsAt": f"{root}/moment/{bench.ticket}",
        "look": session.look._asdict(),
        "moment": bench.moment,
    }
    component = st.components.v2.component(
        "bpviz_player",
        js=_LOADER % f"{root}/player/{assets.version()}/hosts/streamlit.js",
        css=assets.stylesheet(),
        isolate_styles=False,
    )
    reported = component(
        key=key,
        data=Packet(header, {}).join(packet).to_bytes(),
        on_moment_change=lambda: bench.hear(st.session_state[key]["moment"]),
        on_request_change=lambda: _change(bench, st.session_state[key].get("request")),
    )
    if (request := reported.get("request")) and request.get("page") in session.pages:
        bench.move(request["moment"])
        session.go(request["page"], bench, _settings(request))
    session.write_url(link())


def _change(bench: Bench, request: Mapping[str, Any] | None) -> None:
    """As a callback, this spares drawing the old scene once more, which can restart the player."""
    if request and "page" not in request:
        bench.move(request["moment"])
        bench.change(_settings(request))
        bench.move(request.get("afterwards", {}))
        st.rerun()


def _settings(request: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(text) for name, text in request.get("settings", {}).items() if name in SETTINGS}
