"""The sidebar: one control for each setting that applies."""

import streamlit as st

from bpviz.app.session import Session
from bpviz.engine.checks import Range
from bpviz.runs.settings import SETTINGS, SWITCH, Setting

_FOLDED = ("data", "network", "training", "stopping")


def sidebar(session: Session) -> None:
    """A few controls are visible, and the rest fold away."""
    with st.sidebar:
        _group(session, "main")
        for group in _FOLDED:
            if _settings(session, group):
                with st.expander(session.t(f"group.{group}"), key=f"group.{group}"):
                    _group(session, group)


def _settings(session: Session, group: str) -> list[Setting]:
    return [setting for setting in SETTINGS.values() if setting.group == group and setting.applies(session.draft)]


def _group(session: Session, group: str) -> None:
    for setting in _settings(session, group):
        _control(session, setting)


def _control(session: Session, setting: Setting) -> None:
    """Numbers are typed as text, so that a bad one stays in its box beside a message of ours."""
    name, accepts, text = setting.name, setting.accepts, session.draft[setting.name]
    key, label, hint = f"setting.{name}", session.t(f"setting.{name}.label"), session.t(f"setting.{name}.help")

    def changed() -> None:
        value = st.session_state[key]
        session.change({name: SWITCH[not value] if isinstance(value, bool) else str(value)})

    def option(choice: str) -> str:
        return session.t(f"setting.{name}.{choice}")

    if accepts == SWITCH:
        st.session_state[key] = text == "on"
        st.toggle(label, key=key, help=hint, on_change=changed)
    elif isinstance(accepts, Range) and setting.slider_step:
        kind = int if accepts.whole else float
        st.session_state[key] = kind(text)
        low, high, step = kind(accepts.low), kind(accepts.high), kind(setting.slider_step)
        st.slider(label, low, high, step=step, key=key, help=hint, on_change=changed)
    else:
        st.session_state[key] = text
        if not isinstance(accepts, tuple):
            empty = session.t("setting.off") if setting.optional else None
            st.text_input(label, key=key, help=hint, on_change=changed, placeholder=empty, autocomplete="off")
        elif name in ("update", "reduce"):
            st.segmented_control(
                label,
                accepts,
                format_func=option,
                required=True,
                key=key,
                help=hint,
                on_change=changed,
                width="stretch",
            )
        else:
            st.selectbox(label, accepts, format_func=option, key=key, help=hint, on_change=changed)
