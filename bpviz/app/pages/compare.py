"""Compare: what does this one change do?"""

import streamlit as st

from bpviz.app import comparing, controls, notices, player
from bpviz.app.experiment_state import ExperimentState
from bpviz.app.session import Session, current
from bpviz.errors import InputError
from bpviz.experiments.forks import CHANGEABLE, LAYERED_METHODS, MOST_RUNS, write_changes
from bpviz.experiments.settings import SETTINGS


def page() -> None:
    """Up to four runs from the same weights."""
    session = current()
    state = session.state
    session.read_url(state)
    controls.sidebar(session)
    with st.container(horizontal=True, vertical_alignment="center", key="forking"):
        _ready_made(session)
        if st.button(session.t("compare.add")):  # a dialog takes the keyboard's focus, as a popover does not
            st.dialog(session.t("compare.add"))(_one_change)(session)
        _origin(session)
    scene = comparing.scene_for(state)
    notices.problems(session, state)
    player.show(session, state, "compare", scene, state.link)


def _ready_made(session: Session) -> None:
    def choose(runs: list[dict[str, str]]) -> None:
        session.state.problems = []
        session.state.move({"vs": write_changes(runs)})

    for name, runs in comparing.ready_for(session.state).items():
        st.button(session.t(f"compare.{name}"), on_click=choose, args=(runs,))


def _one_change(session: Session) -> None:
    state = session.state
    names = [name for name in CHANGEABLE if SETTINGS[name].applies(state.experiment.texts)]
    name = st.selectbox(session.t("compare.what"), names, format_func=lambda one: session.t(f"setting.{one}.label"))
    accepts, key, label = SETTINGS[name].accepts, f"compare.value.{name}", session.t("compare.to")
    if isinstance(accepts, tuple):
        choices = [
            one for one in (LAYERED_METHODS if name == "method" else accepts) if one != state.experiment.texts[name]
        ]
        st.selectbox(label, choices, format_func=lambda one: session.t(f"setting.{name}.{one}"), key=key)
    else:
        st.text_input(label, key=key, value=state.experiment.texts[name], autocomplete="off")
    if st.button(session.t("compare.fork"), type="primary"):
        try:
            _add(state, name, st.session_state[key])
        except InputError as error:
            st.error(notices.worded(session, error.message))
        else:
            st.rerun()
    st.caption(session.t("compare.fork_help"))


def _add(state: ExperimentState, name: str, value: str) -> None:
    """The first run that is added by hand replaces the ready-made ones, beside the current run."""
    changes = {name: SETTINGS[name].clean(value)}
    runs = comparing.changes_of(state) if state.moment["vs"] else []
    runs = runs if {} in runs else [{}]
    if len(runs) == MOST_RUNS:
        raise InputError("too_many_runs", limit=MOST_RUNS)
    comparing.fork(state, changes, len(runs))
    state.problems = []
    state.move({"vs": write_changes([*runs, changes])})


def _origin(session: Session) -> None:
    """The epoch on offer is the one that Train stood at."""
    moment = session.state.moment
    epochs = list(dict.fromkeys(["0", moment["fork"], moment["epoch"]]))
    if len(epochs) == 1:
        st.caption(session.t("compare.from_help"), width="content")
        return
    st.session_state["compare.fork"] = moment["fork"]
    st.segmented_control(
        session.t("compare.from"),
        epochs,
        format_func=lambda one: (
            session.t("compare.from_epoch", epoch=int(one)) if int(one) else session.t("compare.from_start")
        ),
        required=True,
        key="compare.fork",
        on_change=lambda: session.state.move({"fork": st.session_state["compare.fork"]}),
        label_visibility="collapsed",
    )
