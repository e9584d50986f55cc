"""The part of Check that takes what a student's program printed or saved. None of their code runs here."""

from collections.abc import Callable
from functools import lru_cache, partial

import streamlit as st

from bpviz.diagnosis.exercise import probe
from bpviz.diagnosis.exercise.pasted_output import read_printed
from bpviz.diagnosis.exercise.verdict import judge
from bpviz.diagnosis.gradient import printed
from bpviz.diagnosis.report import Report
from bpviz.errors import InputError
from bpviz.hosts.streamlit import notices, player
from bpviz.hosts.streamlit.boxes import box
from bpviz.hosts.streamlit.dialogs import open_run
from bpviz.hosts.streamlit.session import StreamlitSession
from bpviz.runs.run import Run
from bpviz.text import Message
from bpviz.views.check.own_code import example_scene, function_scene, loop_scene, probe_scene
from bpviz.views.common.page import Handler

_EXERCISE = {"python": probe.python_text, "octave": probe.octave_text}
_LOOPS, _OCTAVE = ("loop", "pytorch"), ("matrices", "octave")


def show(session: StreamlitSession) -> None:
    """Draw the lines to add to a program, a box for its output, and the report."""
    state, lang = session.state, session.display.lang
    with st.container(key="own-code"):
        kind = box(
            session,
            partial(st.radio, options=[*printed.SCRIPTS, *_EXERCISE], horizontal=True),
            "language",
            session.t("diagnose.page.language"),
            "loop" if state.experiment.log else "function",
            format_func=lambda name: session.t(f"diagnose.page.{name}"),
        )
        left, right = st.columns(2)
        lines = _EXERCISE[kind](lang) if kind in _EXERCISE else printed.script(kind, lang)
        left.code(lines, language="octave" if kind in _OCTAVE else "python", height=200, wrap_lines=True)
        with right:
            intro = "exercise" if kind in _EXERCISE else "loop" if kind in _LOOPS else "function"
            st.caption(session.t(f"diagnose.page.{intro}_intro"))
            if kind in _LOOPS:
                open_run.form(session, {"part": "code"})
            scene = _loop(session) if kind in _LOOPS else _pasted(session, kind in _EXERCISE)
    if scene:
        player.show(session, "check-code", scene)
    session.write_url()


def _loop(session: StreamlitSession) -> Handler | None:
    """The scene of the opened loop's recorded run, whatever settings have been changed since."""
    upload = session.state.experiment.upload
    if not (upload and (recording := upload.recording)):
        return lambda request: example_scene(request.run, request.display, of_loop=True)
    if not (log := recording.log):
        st.info(session.t("diagnose.page.not_logged"))
        return None
    return lambda request: loop_scene(Run(recording, recording.max_epochs), request.display, log)


def _pasted(session: StreamlitSession, exercise: bool) -> Handler | None:
    """Draw the box for pasted output, and return the scene of its report. The text shows which script printed it."""
    text = box(session, st.text_area, "printed", session.t("diagnose.page.paste"), height=100)
    st.button(session.t("diagnose.page.check"), type="primary")  # leaving the box is what sends its text
    report, own = None, printed.is_ours(text)
    try:
        if own:
            report = _judged(text)
        elif text.strip():
            report = judge(*read_printed(text, probe.SIZE))
    except InputError as error:
        unmarked = not own and not exercise and error.message.key == "error.printed_count"
        st.error(notices.as_markdown(session, Message("error.pasted_incomplete") if unmarked else error.message))
    if not own and (report or exercise):
        return lambda request: probe_scene(request.run, request.display, report)
    if not text.strip():
        return lambda request: example_scene(request.run, request.display, of_loop=False)
    if report and (gradient := report.gradient):
        return lambda request: function_scene(request.run, request.display, report, gradient)
    for block in report.blocks if report else ():  # there is no network to draw
        st.text("\n".join("    ".join(row) for row in block.cells(session.display.lang)))
    return None


def _judged(text: str) -> Report:
    judged: Callable[[str], Report] = st.session_state.setdefault("code.judged", lru_cache(1)(printed.judge_printed))
    return judged(text)
