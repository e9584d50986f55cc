"""The parts that both table dialogs share: how a file is read, the questions about it, and the notes."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from bpviz.app.notices import worded
from bpviz.app.session import Session
from bpviz.data.tables.options import CHOICES, AmbiguityError
from bpviz.errors import InputError
from bpviz.text import Message

ENCODINGS = ("UTF-8", "UTF-16", "GB18030", "Big5", "Shift_JIS", "CP949", *(f"Windows-{n}" for n in range(1250, 1259)))
_ANSWERS: dict[str, tuple[Any, ...]] = {**CHOICES, "header": (True, False), "encoding": ENCODINGS}


def options(session: Session, answers: dict[str, Any], key: str) -> None:
    """Every guess can be overruled."""

    def keep(name: str) -> None:
        value = st.session_state[f"{key}.{name}"]
        answers[name] = None if value == "auto" else value

    with st.expander(session.t("tables.options")), st.container(horizontal=True, vertical_alignment="bottom"):
        for name, choices in _ANSWERS.items():
            st.session_state[f"{key}.{name}"] = "auto" if answers.get(name) is None else answers[name]
            labels = {choice: _answer(session, name, choice) for choice in ("auto", *choices)}
            label = session.t(f"tables.{name}.label")
            st.selectbox(
                label, labels, format_func=labels.__getitem__, key=f"{key}.{name}", on_change=keep, args=(name,)
            )
        name = "match_case"
        st.session_state[f"{key}.{name}"] = bool(answers.get(name))
        st.toggle(session.t("tables.match_case"), key=f"{key}.{name}", on_change=keep, args=(name,))


def _answer(session: Session, name: str, choice: object) -> str:
    if choice == "auto":
        return session.t("tables.automatic")
    return str(choice) if name == "encoding" else session.t(f"tables.{name}.{str(choice).lower()}")


def problem(session: Session, error: InputError, answers: dict[str, Any]) -> None:
    """A refusal, or a question with a button for each answer."""
    sentence = worded(session, error.message)
    if not isinstance(error, AmbiguityError):
        st.error(sentence)
        return
    st.warning(sentence)
    with st.container(horizontal=True):
        for choice in _ANSWERS[error.option]:
            st.button(_answer(session, error.option, choice), on_click=answers.update, args=({error.option: choice},))


def notes(session: Session, messages: Sequence[Message]) -> None:
    """A list, which scrolls when it is long."""
    if messages:
        with st.container(height=230 if len(messages) > 4 else "content", border=True):
            st.markdown("\n".join(f"- {worded(session, message)}" for message in messages))


def preview(columns: Sequence[tuple[str, Sequence[object]]]) -> None:
    """The first rows. The grid draws names and cells as they are, without markup."""
    st.dataframe(
        {str(place): cells for place, (_, cells) in enumerate(columns)},
        column_config={str(place): name for place, (name, _) in enumerate(columns)},
        hide_index=True,
        height=min(30 * len(columns[0][1]) + 40, 190),
        row_height=30,
    )
