"""The script that Streamlit runs for every viewer."""

from importlib.resources import files

import streamlit as st

from bpviz.app import top_bar
from bpviz.app.pages import check, compare, lessons, step, train
from bpviz.app.session import current

PAGES = {"train": train.page, "step": step.page, "compare": compare.page, "check": check.page, "lessons": lessons.page}


def _asset(name: str) -> str:
    return (files("bpviz.app") / name).read_text("utf-8")


session = current()
session.read_display()
st.set_page_config(page_title="bpviz", page_icon=_asset("icon.svg"), layout="wide", initial_sidebar_state=250)
st.logo(_asset("logo.svg"), size="large")
st.html(f"<style>{_asset('page.css')}</style>")
top_bar.show(session)
session.pages = {
    name: st.Page(page, title=session.t(f"page.{name}"), url_path=name, default=name == "train")
    for name, page in PAGES.items()
}
st.navigation(list(session.pages.values()), position="top").run()
