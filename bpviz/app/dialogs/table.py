"""The dialog in which a viewer uploads or pastes a table. All of it lives in that viewer's session."""

# pandas is loaded when the first table arrives, so that the first page opens sooner.
# ruff: noqa: PLC0415
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import streamlit as st

from bpviz.app.dialogs import table_questions
from bpviz.app.notices import plain, uploader
from bpviz.app.session import Session
from bpviz.data.tables.options import TASKS, Reading
from bpviz.errors import InputError

if TYPE_CHECKING:
    from bpviz.data.tables.table import Table

_PREVIEW_ROWS = 50


@dataclass
class Draft:
    """It outlives the dialog, so that closing that loses nothing."""

    content: bytes | None = None
    name: str = ""  # the file's; pasted rows have none
    pasted: str = ""
    answers: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)
    read: "tuple[Reading, Table] | None" = None


def button(session: Session) -> None:
    """The sidebar's button."""
    if st.sidebar.button(session.t("tables.open"), width="stretch"):
        st.dialog(session.t("tables.title"), width="large")(_form)(session)


def _form(session: Session) -> None:
    draft: Draft = st.session_state.setdefault("tables.draft", Draft())
    _source(session, draft)
    if draft.name and not st.session_state["tables.file"]:
        st.caption(plain(session.t("tables.source", name=draft.name)))
    if draft.content is None:
        st.caption(session.t("tables.guide"))
        return
    table_questions.options(session, draft.answers, "tables.option")
    above = st.container()  # below the preview, a question would be off a small screen
    try:
        _choose(session, draft, _table(draft, draft.content))
    except InputError as error:
        with above:
            table_questions.problem(session, error, draft.answers)


def _source(session: Session, draft: Draft) -> None:
    def uploaded() -> None:
        file = st.session_state["tables.file"]
        st.session_state["tables.draft"] = Draft(file.getvalue(), file.name) if file else Draft()

    def pasted() -> None:
        text = st.session_state["tables.text"]
        st.session_state["tables.draft"] = Draft(
            text.encode() if text.strip() else None, "", text, {"encoding": "UTF-8"}
        )

    left, right = st.columns(2)
    with left:
        uploader(session, session.t("tables.upload"), key="tables.file", on_change=uploaded)
    st.session_state["tables.text"] = draft.pasted
    right.text_area(session.t("tables.paste"), key="tables.text", on_change=pasted, height=68)
    if draft.content is None:
        right.button(session.t("tables.read"))  # leaving the box is what sends its text


def _table(draft: Draft, content: bytes) -> "Table":
    from bpviz.data.tables.table import Table

    reading = Reading(**draft.answers)
    if draft.read is None or draft.read[0] != reading:
        table = Table(content, reading)
        if draft.read and [one.name for one in draft.read[1].fields] != [one.name for one in table.fields]:
            draft.choices.clear()
        draft.read = reading, table
    return draft.read[1]


def _choose(session: Session, draft: Draft, table: "Table") -> None:
    from bpviz.data.tables.encode import encode
    from bpviz.data.tables.plan import make_plan
    from bpviz.experiments.uploaded_table import UploadedTable, suggested_settings

    table_questions.preview([(one.name, one.cells.iloc[:_PREVIEW_ROWS].tolist()) for one in table.fields])
    left, right = st.columns(2)
    with left:
        choices = _choices(session, draft, table)
    plan = make_plan(table, **choices)
    values = session.state.experiment.texts
    split = {name: values[name] for name in ("test_share", "data_seed")} if values["dataset"] == "table" else {}
    data, notes = encode(table, plan, float(split.get("test_share", 0.2)), int(split.get("data_seed", 0)))
    with right:
        table_questions.notes(session, notes)
    if left.button(session.t("tables.use"), type="primary"):
        old = session.state.experiment.upload
        same_task = isinstance(old, UploadedTable) and (old.plan.target, old.plan.task) == (plan.target, plan.task)
        session.state.bring(UploadedTable(table, plan, values if same_task else suggested_settings(data) | split))
        st.rerun()


def _choices(session: Session, draft: Draft, table: "Table") -> dict[str, Any]:
    """Another target brings its own task and features."""
    from bpviz.data.tables.plan import left_out, usual_target, usual_task

    def chosen(name: str) -> None:
        value = st.session_state[f"tables.{name}"]
        if name in ("sheet", "target"):
            draft.choices.clear()
        if name == "sheet":
            table_questions.settle(draft.answers, name, value)
        else:
            draft.choices[name] = value

    def widget(name: str) -> dict[str, Any]:
        st.session_state[f"tables.{name}"] = table.sheet if name == "sheet" else choices[name]
        label, hint = session.t(f"tables.{name}.label"), session.t(f"tables.{name}.help")
        return {"label": label, "help": hint, "key": f"tables.{name}", "on_change": chosen, "args": (name,)}

    target = table.find(draft.choices["target"]) if "target" in draft.choices else usual_target(table)
    others, unusable = [one for one in table.fields if one is not target], left_out(table, target)
    features = [one.name for one in others if one not in unusable]
    choices = {"target": target.name, "task": usual_task(target), "features": features} | draft.choices
    with st.container(horizontal=True):
        if len(table.sheets) > 1:
            st.selectbox(options=table.sheets, **widget("sheet"))
        st.selectbox(options=[one.name for one in table.fields], **widget("target"))
        st.selectbox(options=TASKS, format_func=lambda task: session.t(f"tables.task.{task}"), **widget("task"))
    st.multiselect(options=[one.name for one in others], **widget("features"))
    return choices
