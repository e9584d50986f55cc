"""The tools at the top of every page: notation, language, presentation view and Copy link."""

from importlib.resources import files

import streamlit as st

from bpviz.app import reloading
from bpviz.app.session import LOOK_CHOICES, Session
from bpviz.runs.own import OWN_DATASETS
from bpviz.view.scene import strings

_COPY_LINK = (files("bpviz.app") / "copy-link.js").read_text("utf-8")


def show(session: Session) -> None:
    """None of them changes the run."""
    with st.container(key="tools", horizontal=True, vertical_alignment="center"):
        for name in ("notation", "lang"):
            _switch(session, name)
        st.session_state["present"] = session.presenting
        st.toggle(
            session.t("tools.present"),
            key="present",
            on_change=lambda: setattr(session, "presenting", st.session_state["present"]),
        )
        copy_link = st.components.v2.component("bpviz_copy_link", js=_COPY_LINK, isolate_styles=False)
        data = {"text": strings("link.", session.look.lang), "look": session.look._asdict(), "private": OWN_DATASETS}
        copy_link(key="copy_link", data=data, width="content")
        reloading.prepare(session.bench.brought.values())


def _switch(session: Session, name: str) -> None:
    def changed() -> None:
        session.look = session.look._replace(**{name: st.session_state[name]})

    st.session_state[name] = getattr(session.look, name)
    st.segmented_control(
        session.t(f"{name}.label"),
        LOOK_CHOICES[name],
        format_func=lambda choice: session.t(f"{name}.{choice}"),
        required=True,
        key=name,
        on_change=changed,
        label_visibility="collapsed",
    )
