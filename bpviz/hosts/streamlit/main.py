"""The script that Streamlit runs for every viewer."""

from functools import partial
from importlib.resources import files

import streamlit as st

from bpviz.experiments.settings import SETTINGS
from bpviz.hosts.streamlit import check_parts, missing_data, notices, player, sidebar, top_bar
from bpviz.hosts.streamlit.dialogs import typed_numbers
from bpviz.hosts.streamlit.session import current
from bpviz.service.session import PAGE_NAMES


def _page(name: str) -> None:
    """The player goes first, so that its picture need not wait until the browser has drawn the controls."""
    session.arrive(name)
    if session.page_state.awaited:
        missing_data.page(session)
        return
    if name == "check":
        check_parts.show(session)
    else:
        make_scene = session.prepare()
        notices.problems(session)
        player.show(session, name, make_scene)
    typeable = name == "step" and SETTINGS["init"].applies(session.state.experiment.texts)
    if typeable and st.sidebar.button(session.t("editor.open"), width="stretch"):
        typed_numbers.open_dialog(session)
    if session.has_controls:
        sidebar.show(session)


def _asset(name: str) -> str:
    return (files("bpviz.hosts.streamlit") / name).read_text("utf-8")


session = current()
session.restore()
session.start_run()
st.set_page_config(page_title="bpviz", page_icon=_asset("icon.svg"), layout="wide", initial_sidebar_state=250)
st.logo(_asset("logo.svg"), size="large")
st.html(f"<style>{_asset('page.css')}{_asset('present.css') if session.presenting else ''}</style>")
top_bar.show(session)
session.pages = {
    name: st.Page(partial(_page, name), title=session.t(f"page.{name}"), url_path=name, default=name == PAGE_NAMES[0])
    for name in PAGE_NAMES
}
st.navigation(list(session.pages.values()), position="top").run()
