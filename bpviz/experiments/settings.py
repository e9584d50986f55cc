"""The table of the dashboard's settings. A setting's control, its URL parameter and its check follow from its row.

A field of `Config` or of a method is declared there, and its row only says where and when its control appears. A field
of `Config` without a row gets a control at the end of the group "training".

Controls and links hold text. `Setting.read` turns that into a value, once, for `Experiment`.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, Literal

from bpviz.data.builtin import DATASETS, GENERATED, NOISE, SAMPLES, TRUTH_TABLES
from bpviz.data.encoding import DERIVED
from bpviz.data.prepare import TEST_SHARE
from bpviz.engine.activations import HIDDEN_UNITS
from bpviz.engine.methods.annealing import COOLING, JUMP, MOVES, TEMPERATURE
from bpviz.engine.methods.base import METHODS
from bpviz.engine.methods.descent import BATCH_SIZE, MOMENTUM, RATE, REDUCTIONS
from bpviz.engine.methods.radial_basis import CENTERS
from bpviz.engine.mistakes import PLANTABLE
from bpviz.engine.radial import WIDTH
from bpviz.engine.randomness import INITS, SEED
from bpviz.errors import InputError
from bpviz.experiments.presets import (
    DEFAULT_DATASET,
    FIRST_POINTS,
    METHOD_PRESETS,
    OTHER_PRESETS,
    PRESETS,
    method_preset,
)
from bpviz.experiments.typed import plain_signs, read_layers, read_matrix, read_moves, write_value
from bpviz.experiments.uploads import UPLOADED
from bpviz.runs.config import EPSILON, Config
from bpviz.text import Message
from bpviz.validation import Range, hidden_sizes, one_of, quote

Texts = Mapping[str, str]  # each setting's text, by its name
Condition = Callable[[Texts], bool]
SWITCH = ("on", "off")

# The fields of `Config` that have a control of the same name and value. `conversion.py` translates the others.
_TRANSLATED = ("method", "biases", "train_biases", "init", "epsilon")
CONFIG_SETTINGS = {field.name: field for field in fields(Config) if field.name not in _TRANSLATED}


def read_number(text: str, bounds: Range) -> float:
    """Parse a typed number and check its range. Full-width digits and an unambiguous comma are accepted."""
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
    """Parse layer sizes as people type them: "4, 4", "4 4", "4-4", "4，4" or "[4, 4]". "" or "0" means none."""
    plain = unicodedata.normalize("NFKC", text).strip(" \t[]()").removesuffix(",").rstrip()
    if plain.lower() in ("", "0", "none"):
        return ()
    parts = re.split(r" ?[,;、] ?| - |(?<=\d)[-–x×](?=\d)| ", " ".join(plain.split()))
    for part in sorted(parts, reverse=True):  # report a stray word rather than an empty part
        if not re.fullmatch(r"0|-?(?!0)\d{1,18}", part):  # "1,024" must not pass for layers of 1 and 24
            raise InputError("hidden_text", part=quote(part), value=quote(text))
    return hidden_sizes([int(part) for part in parts])


def _always(_texts: Texts) -> bool:
    return True


@dataclass(frozen=True)
class Setting:
    """One control of the dashboard, which is also one parameter of its URL."""

    name: str
    group: str  # of the sidebar; those of the group "typed" have no control there
    default: str
    accepts: tuple[str, ...] | Range | Callable[[str], Any]  # its choices, its range, or the function that reads it
    applies: Condition = _always  # it may depend only on the settings above it in `SETTINGS`
    empty: str = ""  # the word for what an empty text means, if one is allowed; its value is None
    slider_step: float | None = None
    per_layer: bool = False  # it takes one choice for all hidden layers, or one for each
    # Whether Compare can vary it, and if so whether the other run goes on from the same weights or starts anew.
    fork: Literal["continues", "restarts"] | None = None

    def read(self, text: str) -> Any:
        """Parse a text into this setting's value. Raises an `InputError` that names the setting if it is invalid."""
        if self.empty and not text.strip():
            return None
        if self.per_layer and "," in text:
            return tuple(map(self.read, text.split(",")))
        if isinstance(self.accepts, tuple):
            choice = one_of(self.name, text.strip().lower(), self.accepts)
            return choice == "on" if self.accepts == SWITCH else choice
        return read_number(text, self.accepts) if isinstance(self.accepts, Range) else self.accepts(text)

    def clean(self, text: str) -> str:
        """The standard text for the same value, such as "0.5" for " 0,50"."""
        return write_value(self.read(text))


def _is(name: str, *choices: str) -> Condition:
    return lambda texts: texts[name] in choices


def _is_not(name: str, *choices: str) -> Condition:
    return lambda texts: texts[name] not in choices


def _both(first: Condition, second: Condition) -> Condition:
    return lambda texts: first(texts) and second(texts)


def _takes(name: str) -> Condition:
    """The condition that the chosen method has a setting of this name."""
    return lambda values: name in METHODS[values["method"]].setting_names()


def _of_config(name: str, group: str, applies: Condition = _always, **options: Any) -> Setting:
    """The control for a field of `Config`, with that field's default and accepted values."""
    field = CONFIG_SETTINGS[name]
    accepts = SWITCH if isinstance(field.default, bool) else field.metadata["accepts"]
    empty = "off" if field.default is None else ""
    return replace(Setting(name, group, write_value(field.default), accepts, applies, empty), **options)


def _of_method(bounds: Range, group: str, default: str, **options: Any) -> Setting:
    """The control for a number that applies to every method that has a field of its name."""
    return Setting(bounds.name, group, default, bounds, _takes(bounds.name), **options)


def _layered(values: Texts) -> bool:
    return METHODS[values["method"]].layered


def _read_centers(text: str) -> object:
    """One number is a count, a row of whole numbers is a count for each layer, and anything else is centres."""
    rows = read_matrix(text, Message("setting.centers.label"))
    if len(rows) == len(rows[0]) == 1:
        return CENTERS.check(rows[0][0])
    counts = len(rows) == 1 and rows[0][0] > 1 and all(value >= 1 and value.is_integer() for value in rows[0])
    return [CENTERS.check(count) for count in rows[0]] if counts else rows


def _read_derived(text: str) -> list[str]:
    chosen = {one_of("derived", name.strip(), DERIVED) for name in text.split(",") if name.strip()}
    return [name for name in DERIVED if name in chosen]


def _matrix(name: str) -> Callable[[str], Any]:
    return partial(read_matrix, name=Message(name))


_batched = _takes("batch_size")
_not_rbf = _is_not("method", "rbf")
_generated = _is("dataset", *GENERATED)
_splittable = _is_not("dataset", *TRUTH_TABLES, "points", "typed", "saved")
_scalable = _is_not("dataset", *TRUTH_TABLES, "points", "digits", "saved")
_ACTIVATIONS = tuple(name for name in HIDDEN_UNITS if name != "step")

SETTINGS = {
    setting.name: setting
    for setting in (
        Setting("dataset", "main", DEFAULT_DATASET, (*DATASETS, "points", "typed", *UPLOADED)),
        Setting("method", "training", "descent", tuple(METHOD_PRESETS), fork="continues"),
        _of_config("hidden", "main", _layered, accepts=read_hidden, fork="restarts"),
        _of_config("activation", "main", _layered, accepts=_ACTIVATIONS, per_layer=True, fork="continues"),
        Setting("centers", "main", "12", _read_centers, _takes("centers")),
        _of_method(WIDTH, "main", "", empty="automatic"),
        _of_method(RATE, "main", "0.9", fork="continues"),
        Setting("update", "main", "batch", ("case", "batch", "epoch"), _batched, fork="continues"),
        Setting("batch_size", "training", "10", BATCH_SIZE, _both(_batched, _is("update", "batch")), fork="continues"),
        _of_method(TEMPERATURE, "main", "0.005"),
        _of_method(COOLING, "main", "0.99"),
        Setting("samples", "data", "250", SAMPLES, _generated, slider_step=10),
        Setting("noise", "data", "0.05", NOISE, _generated, slider_step=0.01),
        Setting("test_share", "data", "0.2", TEST_SHARE, _splittable, slider_step=0.05),
        Setting("scale", "data", "on", SWITCH, _scalable, fork="restarts"),
        Setting("data_seed", "data", "0", replace(SEED, name="data_seed"), _splittable),
        Setting("derived", "data", "", _read_derived, _is_not("dataset", "sine", "iris", "digits", "saved")),
        _of_config("output", "network", _layered, accepts=("sigmoid", "linear", "softmax", "tanh")),
        Setting("biases", "network", "trained", ("trained", "frozen", "absent")),
        Setting("init", "network", "scaled", (*INITS, "epsilon", "zeros", "typed", "saved"), _not_rbf, fork="restarts"),
        Setting("epsilon", "network", "0.5", EPSILON, _both(_not_rbf, _is("init", "epsilon")), fork="restarts"),
        _of_config("seed", "network", fork="restarts"),
        _of_method(MOMENTUM, "training", "0", fork="continues"),
        _of_config("loss", "training", _layered, fork="continues"),
        _of_config("l2", "training", _is_not("method", "perceptron"), fork="continues"),
        _of_config("l1", "training", _is_not("method", "perceptron"), fork="continues"),
        _of_config("dropout", "training", lambda texts: METHODS[texts["method"]].takes_dropout, fork="continues"),
        Setting("reduce", "training", "mean", REDUCTIONS, _both(_batched, _is_not("update", "case"))),
        _of_config("shuffle", "training", _both(_takes("rate"), _is_not("update", "epoch"))),
        Setting("mistake", "training", "none", ("none", *PLANTABLE), _is("method", "descent"), fork="continues"),
        _of_method(JUMP, "training", "1"),
        _of_method(MOVES, "training", "50"),
        _of_config("epochs", "stopping"),
        _of_config("stop_change", "stopping"),
        _of_config("stop_error", "stopping", _is_not("dataset", "sine")),
        Setting("upload_key", "typed", "", str, _is("dataset", *UPLOADED)),
        Setting("points", "typed", FIRST_POINTS, _matrix("setting.dataset.points"), _is("dataset", "points")),
        Setting("x", "typed", "", _matrix("name.x"), _is("dataset", "typed"), empty="off"),
        Setting("y", "typed", "", _matrix("name.y"), _is("dataset", "typed"), empty="off"),
        Setting("w", "typed", "", partial(read_layers, name="w"), _is("init", "typed"), empty="off"),
        Setting("theta", "typed", "", partial(read_layers, name="theta"), _is("init", "typed"), empty="off"),
        Setting("moved", "typed", "", read_moves),
    )
}
SETTINGS |= {name: _of_config(name, "training") for name in CONFIG_SETTINGS if name not in SETTINGS}


def starting_values(dataset: str = DEFAULT_DATASET, method: str | None = None) -> dict[str, str]:
    """Every setting's text, at values that visibly learn a data set, with its preset method or the given one."""
    values = {name: setting.default for name, setting in SETTINGS.items()}
    values |= (PRESETS | OTHER_PRESETS).get(dataset, {}) | {"dataset": dataset}
    method = method or values["method"]
    return values | method_preset(dataset, method) | {"method": method}
