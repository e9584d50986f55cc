"""The script that Streamlit runs for every viewer."""

from importlib.resources import files

import streamlit as st

from bpviz.app.session import current
from bpviz.app.views import train

session = current()
session.read_url()
icon = (files("bpviz.app") / "icon.svg").read_text("utf-8")
st.set_page_config(page_title="bpviz", page_icon=icon, layout="wide", initial_sidebar_state=250)
st.logo((files("bpviz.app") / "logo.svg").read_text("utf-8"), size="large")
st.html(f"<style>{(files('bpviz.app') / 'page.css').read_text('utf-8')}</style>")
st.navigation([st.Page(train.page, title=session.t("page.train"), default=True)], position="top").run()
