"""Carries a viewer's own data across a reload, which begins a new session.

The old session holds the data for two more minutes. A page that is left puts the data's key into a cookie for as
long, named by the tag in its URL. So the same link finds nothing in another browser.
"""

from collections.abc import Iterable

import streamlit as st

from bpviz.errors import InputError
from bpviz.experiments.uploads import Upload, find

_SCRIPT = """<script>
onpagehide = () => %s.forEach((pair) => { document.cookie = `${pair}; max-age=120; path=/; samesite=strict`; });
</script>"""


def prepare(brought: Iterable[Upload]) -> None:
    """Tell the page what to leave behind."""
    if cookies := [f"bpviz_{upload.tag}={upload.key}" for upload in brought]:
        st.html(_SCRIPT % cookies, unsafe_allow_javascript=True)


def recovered() -> Upload | None:
    """The data that the URL names, if this browser brought it and the server still has it."""
    try:
        return find(st.context.cookies.get(f"bpviz_{st.query_params.get('upload')}", ""))
    except InputError:
        return None
