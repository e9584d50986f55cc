"""Streamlit's own words, such as "No results", in the viewer's language. Streamlit has only English."""

from importlib.resources import files

import streamlit as st

from bpviz.views.common.scene import strings

_SCRIPT = (files("bpviz.hosts.streamlit") / "streamlit-words.js").read_text("utf-8")


def translate(lang: str) -> None:
    """Add the script that replaces those words. It takes no room on the page."""
    english, wanted = strings("streamlit.", "en"), strings("streamlit.", lang)
    pairs = [[english[key], wanted[key]] for key in english if english[key] != wanted[key]]
    st.components.v2.component("bpviz_words", js=_SCRIPT, isolate_styles=False)(key="words", data={"pairs": pairs})
