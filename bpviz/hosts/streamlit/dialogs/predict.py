"""The dialog that sends new rows through the network, as it is on screen."""

# pandas is loaded when the dialog first opens, so that the first page opens sooner.
# ruff: noqa: PLC0415
from functools import partial
from typing import Any
from zlib import crc32

import streamlit as st

from bpviz.data.builtin import shown_names
from bpviz.data.dataset import Dataset
from bpviz.data.tables.options import Reading
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.experiments.typed import read_moves
from bpviz.hosts.streamlit.boxes import box
from bpviz.hosts.streamlit.dialogs import table_questions
from bpviz.hosts.streamlit.notices import plain, uploader
from bpviz.hosts.streamlit.server import workers
from bpviz.hosts.streamlit.session import StreamlitSession
from bpviz.views.common.request import Request
from bpviz.views.train.dragged_weights import network_on_screen

_MAX_BOXES = 60
_MAX_LABEL = 300  # characters; long names often differ only at their ends
_PREVIEW_ROWS = 200


def button(session: StreamlitSession) -> None:
    """Draw the button that opens the dialog. The digits have a drawing pad instead."""
    state = session.state

    def now(request: Request) -> tuple[Network, Dataset, int]:
        epoch, net = network_on_screen(request.run, state.moment)
        return net, request.run.data, epoch

    if state.experiment.texts["dataset"] != "digits" and st.button(session.t("predict.open"), width="stretch"):
        st.session_state["predict.answers"] = {}
        if dragged := read_moves(state.moment["dragged"]):
            state.reach(int(dragged[0][0]))  # the server may have dropped the run meanwhile
        st.dialog(session.t("predict.title"), width="large")(_form)(session, *workers.run_job(state.experiment, now))


def _form(session: StreamlitSession, net: Network, data: Dataset, epoch: int) -> None:
    from bpviz.data.tables.new_rows import predict_file, predict_rows, results, to_csv

    answers: dict[str, Any] = st.session_state["predict.answers"]
    lang = session.display.lang
    iterates = session.state.experiment.config.method.counts_iterations
    source = session.t("predict.iteration" if iterates else "predict.epoch", epoch=epoch)
    if session.state.moment["dragged"]:
        st.caption(f"{source} {session.t('files.with_dragged')}")
    elif epoch:
        st.caption(source)
    else:
        st.info(session.t("predict.untrained"))
    file = uploader(session, session.t("predict.upload"), key="predict.file", on_change=answers.clear)
    try:
        if file:
            table_questions.options(session, answers, "predict.option")
            prediction = predict_file(net, data, file.getvalue(), Reading(**answers))
        elif len(data.columns) <= _MAX_BOXES and not data.image_side:
            prediction = predict_rows(net, data, [_typed_row(session, data)], Reading(**answers))
        else:
            st.caption(session.t("predict.too_wide", limit=_MAX_BOXES))
            return
    except InputError as error:
        table_questions.problem(session, error, answers)
        return
    columns = results(prediction, data, lang)
    if not file:
        first = columns[0][1][0]
        value = first if isinstance(first, str) else ", ".join(f"{cells[0]:.6g}" for _, cells in columns)
        st.success(plain(session.t("predict.result", name=data.target_name, value=value)))
    given = [(one.name, one.cells.iloc[:_PREVIEW_ROWS].tolist()) for one in prediction.given] if file else []
    table_questions.preview([*((name, cells[:_PREVIEW_ROWS]) for name, cells in columns), *given])
    if len(prediction.values) > _PREVIEW_ROWS:
        st.caption(session.t("predict.first_rows", shown=_PREVIEW_ROWS, rows=len(prediction.values)))
    table_questions.notes(session, prediction.messages)
    label = session.t("predict.download")
    csv = partial(to_csv, prediction, data, lang)  # made on demand, or the browser would cache every version of it
    st.download_button(label, csv, "predictions.csv", "text/csv", on_click="ignore")


def _typed_row(session: StreamlitSession, data: Dataset) -> list[str]:
    """Draw a box for each column, filled with a typical value, and return what they hold."""
    from bpviz.data.tables.grid import cell_text

    st.caption(session.t("predict.guide"))
    across = min(4, len(data.columns))  # a row of boxes at a time, so that Tab and a phone keep the columns' order
    row, places = [], [place for _ in data.columns[::across] for place in st.columns(across)]
    translated = dict(zip(data.feature_names, shown_names(data, session.display.lang), strict=True))
    for number, column in enumerate(data.columns):
        place, key = places[number], f"predict-{crc32(repr((number, column.name, column.categories)).encode())}"
        name = " / ".join(dict.fromkeys([translated.get(column.name, column.name), column.name]))
        label = plain(name[:_MAX_LABEL] + (f" ({column.unit})" if column.unit else ""))
        if column.categories:
            menu = partial(place.selectbox, options=column.categories, format_func=lambda one: one or "∅")
            row.append(box(session, menu, key, label, str(column.fill)))
        else:
            typical = cell_text(float(f"{column.fill:.6g}")).removesuffix(".0")
            typed = box(session, place.text_input, key, label, typical, autocomplete="off").strip()
            row.append(typed + "%" if column.unit == "%" and typed[-1:].isdigit() else typed)  # as its label says
    return row
