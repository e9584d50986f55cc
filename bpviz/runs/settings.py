"""The dashboard's settings, each declared once. Its widget, its place in the URL and its check follow from here.

A setting's value is text, as it is typed and as the URL holds it.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from bpviz.data.builtin import DATASETS, GENERATED, NOISE, SAMPLES, TRUTH_TABLES
from bpviz.data.prepare import TEST_SHARE
from bpviz.engine.activations import HIDDEN_UNITS, OUTPUT_UNITS
from bpviz.engine.chance import SEED
from bpviz.engine.checks import Range, hidden_sizes, one_of, quote
from bpviz.engine.descent import BATCH_SIZE, RATE, REDUCTIONS
from bpviz.engine.losses import LOSS_NAMES
from bpviz.errors import InputError
from bpviz.runs.config import EPOCHS, EPSILON, L2, STOP_CHANGE, STOP_ERROR
from bpviz.runs.presets import DEFAULT_DATASET, PRESETS, TYPED_PRESET
from bpviz.runs.typed import read_layers, write_layers

Values = Mapping[str, str]
SWITCH = ("on", "off")


def read_number(text: str, bounds: Range) -> float:
    """A typed number. It may have full-width digits, and a comma where that can mean only one thing."""
    plain = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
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
    optional: bool = False  # empty means "off"
    slider_step: float | None = None

    def clean(self, text: str) -> str:
        """The one way to write this value, or an error that names the setting."""
        if isinstance(self.accepts, tuple):
            return one_of(self.name, text.strip().lower(), self.accepts)
        if not isinstance(self.accepts, Range):
            return self.accepts(text)
        if self.optional and not text.strip():
            return ""
        return repr(read_number(text, self.accepts) + 0).removesuffix(".0")


def _generated(values: Values) -> bool:
    return values["dataset"] in GENERATED


def _measured(values: Values) -> bool:
    return values["dataset"] not in (*TRUTH_TABLES, "typed")


def _typed(name: str, chooser: str) -> Setting:
    """Typed numbers have no control of their own; they apply when the setting `chooser` says "typed"."""
    return Setting(
        name, "typed", "", lambda text: write_layers(read_layers(text, name)), lambda values: values[chooser] == "typed"
    )


SETTINGS = {
    setting.name: setting
    for setting in (
        Setting("dataset", "main", DEFAULT_DATASET, (*DATASETS, "typed")),
        Setting("hidden", "main", "4", lambda text: ",".join(map(str, read_hidden(text)))),
        Setting("rate", "main", "0.9", RATE),
        Setting("update", "main", "batch", ("case", "batch", "epoch")),
        Setting("batch_size", "main", "10", BATCH_SIZE, lambda values: values["update"] == "batch"),
        Setting("samples", "data", "250", SAMPLES, _generated, slider_step=10),
        Setting("noise", "data", "0.05", NOISE, _generated, slider_step=0.01),
        Setting("test_share", "data", "0.2", TEST_SHARE, _measured, slider_step=0.05),
        Setting("scale", "data", "on", SWITCH, _measured),
        Setting("data_seed", "data", "0", replace(SEED, name="data_seed"), _measured),
        Setting("activation", "network", "sigmoid", tuple(HIDDEN_UNITS)),
        Setting("output", "network", "sigmoid", tuple(OUTPUT_UNITS)),
        Setting("biases", "network", "trained", ("trained", "frozen", "absent")),
        Setting("init", "network", "scaled", ("scaled", "epsilon", "zeros", "typed")),
        Setting("epsilon", "network", "0.5", EPSILON, lambda values: values["init"] == "epsilon"),
        Setting("seed", "network", "0", SEED),
        Setting("loss", "training", "squared", LOSS_NAMES),
        Setting("l2", "training", "0", L2),
        Setting("reduce", "training", "mean", REDUCTIONS, lambda values: values["update"] != "case"),
        Setting("shuffle", "training", "on", SWITCH, lambda values: values["update"] != "epoch"),
        Setting("epochs", "stopping", "500", EPOCHS),
        Setting("stop_change", "stopping", "", STOP_CHANGE, optional=True),
        Setting("stop_error", "stopping", "", STOP_ERROR, lambda values: values["dataset"] != "sine", optional=True),
        _typed("x", "dataset"),
        _typed("y", "dataset"),
        _typed("w", "init"),
        _typed("theta", "init"),
    )
}


def starting_values(dataset: str = DEFAULT_DATASET) -> dict[str, str]:
    """Every setting, at values that visibly learn this data set."""
    preset = TYPED_PRESET if dataset == "typed" else PRESETS[dataset]
    return {name: setting.default for name, setting in SETTINGS.items()} | preset | {"dataset": dataset}
