"""Seeded random walks through the settings and the pages. Anything may be refused, but nothing may break."""

import io
import math
import os
import random

import pytest

from bpviz.errors import InputError
from bpviz.experiments.settings import SETTINGS
from bpviz.hosts.streamlit.server import workers
from bpviz.runs import storage
from bpviz.text import t
from bpviz.validation import Range
from bpviz.views.common.drawing import Drawing
from tests.apps import errors, open_app, visit

pytestmark = pytest.mark.slow

WALKS = int(os.environ.get("BPVIZ_WALKS", "6"))
PAGES = ("train", "step", "compare", "check", "lessons")
TEXTS = {
    "hidden": ["", "1", "3", "2,1,2", "12,3", "4,,x"],
    "centers": ["1", "3", "40", "0,0;1,1", "0,0;0,0", "4,2", "x"],
    "activation": ["relu", "leaky_relu", "linear", "sigmoid", "tanh,relu"],
    "derived": ["", "product", "square1,sine2"],
    "epochs": ["0", "1", "2", "7"],
    "samples": ["10", "30"],
    "moves": ["1", "4"],
    "dataset": [name for name in SETTINGS["dataset"].accepts if name != "digits"],
    "points": ["0,0,0", "0,0,2;1,1,2", "1,1,1;1,1,0", "9,9,9"],
    "x": ["0", "1,2;3,4", "1e200,0;0,1", "0,0,0;0,0,0"],
    "y": ["1", "0;1", "5;-3", "1,0;0,1"],
    "w": ["1", "1;1", "0;0;0", "1,2;3,4|1;1"],
    "theta": ["", "0", "1,1|1"],
    "moved": ["", "0,1,2", "1,2,-3,0,1", "1,2,0;2,1,1e300", "1,99999,1", "1,2"],
}


def any_value(rng, name):
    accepts = SETTINGS[name].accepts
    if name not in TEXTS and isinstance(accepts, Range):
        return rng.choice([f"{accepts.low:g}", f"{accepts.high:.12g}", "0.5", "1", "3", "1e-9", "-1", ""])
    return rng.choice(TEXTS.get(name) or accepts)


def ask_everything(experiment, display, rng):
    """What the player would ask the server about this run."""
    token, limit = workers.SERVICE.open(experiment), experiment.config.epochs
    run = workers.SERVICE.train(token, limit, math.inf)
    query = {"epoch": min(rng.randint(1, 7), run.epochs), "update": rng.choice([0, -1]), "member": rng.choice([0, -1])}
    query |= {"edge": rng.randrange(len(Drawing(run.start.layers).edge_places())), "runs": token, "edges": ""}
    query |= {"after": 0, "row": 0, "done": 0, "digits": 4, "results": "filled", **display._asdict()}

    def ask(question, **more):
        return workers.respond(
            token, limit, question, {name: str(value) for name, value in (query | more).items()}
        ).result()

    assert storage.read(io.BytesIO(ask("file", kind="run")), "run").stop_reason == run.stop_reason
    assert ask("file", kind="curves").count(b"\n") == run.epochs + 2
    compile(ask("file", kind="script"), "predict.py", "exec")
    query |= {"names": "1", "surface": "off", "axis": "updates", "costs": "training", "fork": 0, "part": "u1"}
    questions = [(name, {}) for name in ("more", "findings", "advice", "step", "chain", "check")]
    questions += [("figure", {"chart": name}) for name in ("costs", "landscape")]
    questions += [
        ("figure", {"chart": name, "runs": ""})
        for name in ("cost", "history", "gradients", "layer_errors", "unit_errors")
    ]
    for question, more in questions:
        try:
            assert ask(question, **more)
        except InputError as refusal:
            assert str(refusal)  # noqa: PT017


@pytest.mark.parametrize("seed", range(WALKS))
def test_no_walk_ends_in_an_exception(seed):
    rng = random.Random(seed)
    app = open_app(
        epochs="3", samples="30", lang=rng.choice(["en", "zh"]), notation=rng.choice(["han-kamber", "ng", "modern"])
    )
    session = app.session_state["session"]
    state, names = session.state, [name for name in SETTINGS if name != "upload_key"]
    for _ in range(25):
        for name in rng.sample(names, 2) + rng.sample(
            ["dataset", "method", "hidden", "rate", "init", "dropout", "momentum"], 1
        ):
            value, setting = any_value(rng, name), SETTINGS[name]
            if setting.slider_step and value in ("", "-1", "0.5", "1", "3"):
                continue  # a slider cannot hold these
            state.change({name: value})
            state.change({"epochs": any_value(rng, "epochs"), "moves": "2"})
            if state.problems and rng.random() < 0.8:
                state.draft.texts |= state.experiment.texts
        state.move(
            {"epoch": rng.choice([0, 1, 7]), "fork": rng.choice([0, 2]), "part": rng.choice(["gradient", "hand"])}
        )
        page = rng.choice(PAGES)
        assert t("launcher.unexpected_error", session.display.lang) not in errors(visit(app, page)), (
            page,
            state.link(),
        )
        try:
            ask_everything(state.experiment, session.display, rng)
        except Exception as error:
            error.add_note(str(state.link()))
            raise
