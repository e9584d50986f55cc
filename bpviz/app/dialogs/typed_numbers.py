"""The dialog in which a user types or pastes rows, weights and biases."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import streamlit as st

from bpviz.app.notices import worded
from bpviz.app.server import workers
from bpviz.app.session import Session
from bpviz.engine.arrays import Array
from bpviz.errors import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.presets import TYPED_PRESET
from bpviz.experiments.settings import read_hidden
from bpviz.experiments.typed import MOST_NUMBERS, Matrix, read_matrix, write_matrix, write_value
from bpviz.runs.run import Run
from bpviz.service.steps import Position, working_at
from bpviz.text import Message

_OWN_ROWS_UP_TO = 8  # a data set this small is offered for editing


def open_dialog(session: Session) -> None:
    """The boxes start with the numbers on screen. What was typed but not used comes back."""
    state = session.state
    if not st.session_state.get(_store(session), {}).get("unused"):
        st.session_state[_store(session)] = workers.ask(state.experiment, lambda ask: _on_screen(session, ask.run))
    st.dialog(session.t("editor.title"), width="large")(_form)(session)


def _store(session: Session) -> str:
    """Each notation lays the numbers out in its own way, so each keeps its own texts."""
    return f"editor.texts.{session.display.notation}"


def _on_screen(session: Session, run: Run) -> dict[str, str]:
    moment, net, rows = session.state.moment, run.start, np.arange(1)
    if run.epochs and not session.state.experiment.start:
        step = working_at(run, Position(int(moment["epoch"]), int(moment["at"].split(".")[0]), 0), session.display).step
        net, rows = step.before, step.rows[:_OWN_ROWS_UP_TO]
    values = session.state.experiment.texts
    whole = len(run.data.x) <= _OWN_ROWS_UP_TO or values["dataset"] == "typed"
    arrays = {"x": run.data.x if whole else run.data.x[rows], "y": run.data.y if whole else run.data.y[rows]}
    for layer, weights in enumerate(net.weights if net.unroll().size <= MOST_NUMBERS else ()):
        biases = [] if net.biases is None else [net.biases[layer][None]]
        if session.display.notation == "ng":
            arrays[f"w{layer}"] = np.vstack([*biases, weights]).T
        else:
            arrays |= {f"w{layer}": weights} | {f"b{layer}": row for row in biases}
    texts = {name: write_matrix(_rounded(array), "  ", "\n") for name, array in arrays.items()}
    return texts | {"hidden": values["hidden"], "own": "yes" if whole else ""}


def _rounded(array: Array) -> Matrix:
    """Six digits, except for a number that is short already."""
    return [[value if len(repr(value)) < 13 else float(f"{value:.6g}") for value in row] for row in array.tolist()]


def _form(session: Session) -> None:
    texts: dict[str, str] = st.session_state[_store(session)]
    ng = session.display.notation == "ng"

    def box(name: str, label: Message, widget: Callable[..., str | None] = st.text_area, **options: object) -> None:
        """`texts` outlives the widgets, which vanish with the dialog or with their layer."""
        key = f"editor.box.{name}"

        def typed() -> None:
            texts[name], texts["unused"] = st.session_state[key], "yes"

        if st.session_state.get(key) != texts.get(name, ""):  # setting it anyway could undo an edit on its way here
            st.session_state[key] = texts.get(name, "")
        widget(label.render(session.display.lang), key=key, on_change=typed, **options)

    st.caption(session.t("editor.ng_guide" if ng else "editor.guide") + " " + session.t("editor.now"))
    left, right = st.columns([2, 3])
    with left:
        own = st.toggle(session.t("editor.own_rows"), value=bool(texts["own"]), help=session.t("editor.own_help"))
        box("x", Message("editor.x"), disabled=not own)
        box("y", Message("editor.y"), disabled=not own)
        box("hidden", Message("setting.hidden.label"), st.text_input)
    with right:
        try:
            layers = len(read_hidden(texts["hidden"])) + 1
        except InputError:
            layers = len(session.state.experiment.config.hidden) + 1
        for layer in range(layers):
            box(f"w{layer}", _label("w", layer, ng))
            if not ng:
                box(f"b{layer}", _label("b", layer, ng), st.text_input, placeholder=session.t("editor.no_biases"))
    if st.button(session.t("editor.use"), type="primary"):
        try:
            _use(session, texts, own)
        except InputError as error:
            st.error(worded(session, error.message))
        else:
            st.rerun()


def _label(kind: str, layer: int, ng: bool) -> Message:
    return Message("editor.theta" if ng else f"editor.{kind}", n=layer + 1, next=layer + 2)


def _use(session: Session, texts: dict[str, str], own_rows: bool) -> None:
    state = session.state
    values = dict(state.experiment.texts)
    if own_rows:
        x = read_matrix(texts["x"], Message("editor.x"))
        y = read_matrix(texts["y"], Message("editor.y"), (len(x), None))
        ends: tuple[int, ...] = len(x[0]), len(y[0])
        values |= {} if values["dataset"] == "typed" else TYPED_PRESET
        values |= {"dataset": "typed", "x": write_matrix(x), "y": write_matrix(y)}
    else:
        ends = workers.SERVICE.run_of(state.experiment).start.layers
    layers = (ends[0], *read_hidden(texts["hidden"]), ends[-1])
    read = _read_thetas if session.display.notation == "ng" else _read_weights
    weights, biases = read(texts, layers, values["biases"] != "absent")
    kind = "absent" if not biases else "frozen" if values["biases"] == "frozen" else "trained"
    values |= {"init": "typed", "w": write_value(weights), "theta": write_value(biases), "biases": kind}
    workers.SERVICE.open(Experiment(values))  # so that a fault is named here, beside what was typed
    state.open(values)
    texts["unused"] = ""


def _read_weights(texts: dict[str, str], layers: tuple[int, ...], _biased: bool) -> tuple[list[Matrix], list[Matrix]]:
    shapes = list(enumerate(pairwise(layers)))
    weights = [read_matrix(texts.get(f"w{n}", ""), _label("w", n, False), shape) for n, shape in shapes]
    if not any(texts.get(f"b{n}", "").strip() for n, _ in shapes):
        return weights, []
    return weights, [read_matrix(texts.get(f"b{n}", ""), _label("b", n, False), (1, shape[1])) for n, shape in shapes]


def _read_thetas(texts: dict[str, str], layers: tuple[int, ...], biased: bool) -> tuple[list[Matrix], list[Matrix]]:
    thetas = [
        np.array(read_matrix(texts.get(f"w{n}", ""), _label("w", n, True), (units, sources + biased))).T
        for n, (sources, units) in enumerate(pairwise(layers))
    ]
    return [theta[int(biased) :].tolist() for theta in thetas], [theta[:1].tolist() for theta in thetas if biased]
