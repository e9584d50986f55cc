"""The dialog that makes a worksheet for each student of a class."""

from functools import partial
from urllib.parse import urljoin

import streamlit as st

from bpviz.equations.notation import NOTATIONS
from bpviz.errors import InputError
from bpviz.exercises.worksheets.class_list import read_class
from bpviz.exercises.worksheets.problem import SIZES
from bpviz.exercises.worksheets.sheet import FORMATS, Worksheet, worksheet, write
from bpviz.hosts.streamlit.boxes import box
from bpviz.hosts.streamlit.notices import as_markdown
from bpviz.hosts.streamlit.session import StreamlitSession

_MAX_NOTES = 5


def button(session: StreamlitSession) -> None:
    """Draw the button that opens the dialog."""
    if st.sidebar.button(session.t("sheets.open"), width="stretch"):
        st.dialog(session.t("sheets.open"), width="medium")(_form)(session)


def _form(session: StreamlitSession) -> None:
    t = session.t
    st.caption(t("sheets.intro"))
    left, right = st.columns(2)
    text = box(session, left.text_area, "sheets-names", t("sheets.names"), height=236)
    sizes = dict.fromkeys([*SIZES, session.typed.get("sheets-size") or SIZES[0]])
    menu = partial(right.selectbox, options=list(sizes), accept_new_options=True, help=t("sheets.size_help"))
    size = box(session, menu, "sheets-size", t("sheets.size"), "2-2-1")
    menu = partial(right.selectbox, options=list(NOTATIONS), format_func=lambda name: t(f"notation.{name}"))
    notation = box(session, menu, "sheets-notation", t("notation.label"), session.display.notation)
    here = urljoin(st.context.url or "", ".")
    address = box(session, right.text_input, "sheets-address", t("sheets.address"), here, help=t("sheets.address_help"))
    if not st.button(t("sheets.make"), type="primary"):
        return
    try:
        names, notes = read_class(text)
        sheets = [worksheet(one, size, lang=session.display.lang, notation=notation, address=address) for one in names]
    except InputError as error:
        st.error(as_markdown(session, error.message))
        return
    if notes:
        paragraphs = [as_markdown(session, note) for note in notes[:_MAX_NOTES]]
        if len(notes) > _MAX_NOTES:
            paragraphs.append(t("sheets.more", count=len(notes) - _MAX_NOTES))
        st.warning("\n\n".join(paragraphs))
    caption = t("sheets.made", count=len(sheets))
    if any(f"//{host}" in address for host in ("localhost", "127.0.0.1", "[::1]")):
        caption += " " + t("sheets.local")
    st.caption(caption)
    _downloads(session, sheets)


def _downloads(session: StreamlitSession, sheets: list[Worksheet]) -> None:
    """Draw a download button for each format. A file is made only when its button is pressed."""
    for column, suffix in zip(st.container(key="made-sheets").columns(len(FORMATS)), FORMATS, strict=True):
        for kind in ("sheets", "key"):
            label = session.t(f"sheets.{kind}", format=session.t(f"sheets.format.{suffix}"))
            file = partial(write, sheets, suffix, kind == "key")
            column.download_button(label, file, f"{kind}.{suffix}", on_click="ignore", width="stretch")
