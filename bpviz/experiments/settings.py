"""The dashboard's settings, each declared once. Its widget, its place in the URL and its check follow from here.

A setting's value is text, as it is typed and as the URL holds it.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from bpviz.data.builtin import DATASETS, GENERATED, NOISE, SAMPLES, TRUTH_TABLES
from bpviz.data.encoding import DERIVED
from bpviz.data.prepare import TEST_SHARE
from bpviz.engine.losses import LOSS_NAMES
from bpviz.engine.methods.annealing import COOLING, JUMP, MOVES, TEMPERATURE
from bpviz.engine.methods.descent import BATCH_SIZE, RATE, REDUCTIONS
from bpviz.engine.methods.planted import MISTAKES
from bpviz.engine.radial import CENTERS, WIDTH
from bpviz.engine.randomness import SEED
from bpviz.errors import InputError
from bpviz.experiments.presets import DEFAULT_DATASET, FIRST_POINTS, METHOD_PRESETS, OTHER_PRESETS, PRESETS
from bpviz.experiments.typed import plain_signs, read_layers, read_matrix, write_layers, write_matrix
from bpviz.experiments.uploads import UPLOADED
from bpviz.runs.config import EPOCHS, EPSILON, L2, STOP_CHANGE, STOP_ERROR
from bpviz.text import Message
from bpviz.validation import Range, hidden_sizes, one_of, quote

Values = Mapping[str, str]
SWITCH = ("on", "off")


def read_number(text: str, bounds: Range) -> float:
    """A typed number. It may have full-width digits, and a comma where that can mean only one thing."""
    plain = plain_signs(text).strip()
    if not re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", plain):
        plain = plain.replace(",", ".")
    elif bounds.whole:
        plain = plain.replace(",", "")
    try:
        return bounds.check(float(plain))
    except ValueError:
        raise bounds.refusal(text) from None


def read_hidden(text: str) -> tuple[int, ...]:
    """Layer sizes as people write them: "4, 4", "4 4", "4-4", "4，4" or "[4, 4]". Nothing, or 0, means no layer."""
    plain = unicodedata.normalize("NFKC", text).strip(" \t[]()").removesuffix(",").rstrip()
    if plain.lower() in ("", "0", "none"):
        return ()
    parts = re.split(r" ?[,;、] ?| - |(?<=\d)[-–x×](?=\d)| ", " ".join(plain.split()))
    for part in sorted(parts, reverse=True):  # name a stray word before an empty place
        if not re.fullmatch(r"0|-?(?!0)\d{1,18}", part):  # "1,024" must not pass for layers of 1 and 24
            raise InputError("hidden_text", part=quote(part), value=quote(text))
    return hidden_sizes([int(part) for part in parts])


@dataclass(frozen=True)
class Setting:
    """One control. `accepts` is its choices, its range, or a function that gives typed text its clean form."""

    name: str
    group: str
    default: str
    accepts: tuple[str, ...] | Range | Callable[[str], str]
    applies: Callable[[Values], bool] = lambda _: True
    empty: str = ""  # the word for what an empty value means, if one is allowed
    slider_step: float | None = None

    def clean(self, text: str) -> str:
        """The one way to write this value, or an error that names the setting."""
        if isinstance(self.accepts, tuple):
            return one_of(self.name, text.strip().lower(), self.accepts)
        if not isinstance(self.accepts, Range):
            return self.accepts(text)
        if self.empty and not text.strip():
            return ""
        return repr(read_number(text, self.accepts) + 0).removesuffix(".0")


def _generated(values: Values) -> bool:
    return values["dataset"] in GENERATED


def _measured(values: Values) -> bool:
    return values["dataset"] not in (*TRUTH_TABLES, "points", "typed", "saved")


def _typed(name: str, chooser: str) -> Setting:
    """Typed numbers have no control of their own; they apply when the setting `chooser` says "typed"."""
    return Setting(
        name, "typed", "", lambda text: write_layers(read_layers(text, name)), lambda values: values[chooser] == "typed"
    )


def _under(*methods: str) -> Callable[[Values], bool]:
    return lambda values: values["method"] in methods


def _clean_centers(text: str) -> str:
    """One number is a count; anything else is the centres themselves."""
    rows = read_matrix(text, Message("setting.centers.label"))
    return str(CENTERS.check(rows[0][0])) if len(rows) == len(rows[0]) == 1 else write_matrix(rows)


def _clean_derived(text: str) -> str:
    chosen = {one_of("derived", name.strip(), DERIVED) for name in text.split(",") if name.strip()}
    return ",".join(name for name in DERIVED if name in chosen)


_layered = _under("descent", "cg", "lbfgs", "annealing")
_batched = _under("descent", "rbf")
_by_row = _under("descent", "rbf", "perceptron")

SETTINGS = {
    setting.name: setting
    for setting in (
        Setting("dataset", "main", DEFAULT_DATASET, (*DATASETS, "points", "typed", *UPLOADED)),
        Setting("method", "main", "descent", tuple(METHOD_PRESETS)),
        Setting("hidden", "main", "4", lambda text: ",".join(map(str, read_hidden(text))), _layered),
        Setting("centers", "main", "12", _clean_centers, _under("rbf")),
        Setting("width", "main", "", WIDTH, _under("rbf"), empty="automatic"),
        Setting("rate", "main", "0.9", RATE, _by_row),
        Setting("update", "main", "batch", ("case", "batch", "epoch"), _batched),
        Setting(
            "batch_size", "main", "10", BATCH_SIZE, lambda values: _batched(values) and values["update"] == "batch"
        ),
        Setting("temperature", "main", "0.005", TEMPERATURE, _under("annealing")),
        Setting("cooling", "main", "0.99", COOLING, _under("annealing")),
        Setting("samples", "data", "250", SAMPLES, _generated, slider_step=10),
        Setting("noise", "data", "0.05", NOISE, _generated, slider_step=0.01),
        Setting("test_share", "data", "0.2", TEST_SHARE, _measured, slider_step=0.05),
        Setting(
            "scale",
            "data",
            "on",
            SWITCH,
            lambda values: values["dataset"] not in (*TRUTH_TABLES, "points", "digits", "saved"),
        ),
        Setting("data_seed", "data", "0", replace(SEED, name="data_seed"), _measured),
        Setting(
            "derived",
            "data",
            "",
            _clean_derived,
            lambda values: values["dataset"] not in ("sine", "iris", "digits", "saved"),
        ),
        Setting("activation", "network", "sigmoid", ("sigmoid", "tanh", "relu", "linear"), _layered),
        Setting("output", "network", "sigmoid", ("sigmoid", "linear", "softmax"), _layered),
        Setting("biases", "network", "trained", ("trained", "frozen", "absent")),
        Setting(
            "init",
            "network",
            "scaled",
            ("scaled", "epsilon", "zeros", "typed", "saved"),
            lambda values: values["method"] != "rbf",
        ),
        Setting(
            "epsilon",
            "network",
            "0.5",
            EPSILON,
            lambda values: values["method"] != "rbf" and values["init"] == "epsilon",
        ),
        Setting("seed", "network", "0", SEED),
        Setting("loss", "training", "squared", LOSS_NAMES, _layered),
        Setting("l2", "training", "0", L2, lambda values: values["method"] != "perceptron"),
        Setting(
            "reduce", "training", "mean", REDUCTIONS, lambda values: _batched(values) and values["update"] != "case"
        ),
        Setting("shuffle", "training", "on", SWITCH, lambda values: _by_row(values) and values["update"] != "epoch"),
        Setting("mistake", "training", "none", ("none", *MISTAKES), _under("descent")),
        Setting("jump", "training", "1", JUMP, _under("annealing")),
        Setting("moves", "training", "50", MOVES, _under("annealing")),
        Setting("epochs", "stopping", "500", EPOCHS),
        Setting("stop_change", "stopping", "", STOP_CHANGE, empty="off"),
        Setting("stop_error", "stopping", "", STOP_ERROR, lambda values: values["dataset"] != "sine", empty="off"),
        Setting("own", "typed", "", str, lambda values: values["dataset"] in UPLOADED),
        Setting(
            "points",
            "typed",
            FIRST_POINTS,
            lambda text: write_layers(read_layers(text, "points")),
            lambda values: values["dataset"] == "points",
        ),
        _typed("x", "dataset"),
        _typed("y", "dataset"),
        _typed("w", "init"),
        _typed("theta", "init"),
    )
}


def starting_values(dataset: str = DEFAULT_DATASET, method: str | None = None) -> dict[str, str]:
    """Every setting, at values that visibly learn this data set, by its own method unless one is given."""
    values = {name: setting.default for name, setting in SETTINGS.items()}
    values |= (PRESETS | OTHER_PRESETS).get(dataset, {}) | {"dataset": dataset}
    method = method or values["method"]
    return values | METHOD_PRESETS[method] | {"method": method}
