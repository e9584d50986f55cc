"""Between the dashboard's settings and a `Config`, in both directions.

Most fields of `Config` have a control of the same name and value, and are copied. Only the others are named here.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bpviz.engine.methods.base import METHODS, Method
from bpviz.engine.randomness import INITS
from bpviz.experiments.settings import CONFIG_SETTINGS
from bpviz.experiments.typed import MAX_NUMBERS
from bpviz.runs.config import Config


def config_from(values: Mapping[str, Any]) -> Config:
    """The `Config` that the values of the dashboard's settings describe."""
    return Config(
        **{name: values[name] for name in CONFIG_SETTINGS},
        init=values["init"] if values["init"] in INITS else "scaled",
        epsilon={"epsilon": values["epsilon"], "zeros": 0.0}.get(values["init"]),
        biases=values["biases"] != "absent",
        train_biases=values["biases"] == "trained",
        method=_method_from(values),
    )


def values_from(config: Config) -> dict[str, Any]:
    """The values of the dashboard's settings for a saved run's `Config`.

    The layers and the initial weights are left out, because a saved run brings its own network.
    """
    values = {name: getattr(config, name) for name in CONFIG_SETTINGS if name != "hidden"}
    for name in ("activation", "output"):
        if values[name] == "step":  # the perceptron rule chooses step units, and no control offers them
            del values[name]
    values["biases"] = "absent" if not config.biases else "trained" if config.train_biases else "frozen"
    values |= config.method.settings()
    values["method"] = "descent" if config.method.has_mistake else config.method.name
    if "batch_size" in values:
        values["update"] = {1: "case", None: "epoch"}.get(values["batch_size"], "batch")
    if np.ndim(values.get("centers", 0)) == 2 and not 1 < np.size(values["centers"]) <= MAX_NUMBERS:
        values["centers"] = config.hidden[0]  # a link cannot hold these centres, so it holds their number
    return {name: value for name, value in values.items() if value is not None}


def _method_from(values: Mapping[str, Any]) -> Method:
    batch_size = {"case": 1, "batch": values["batch_size"], "epoch": None}[values["update"]]
    arguments = {**values, "batch_size": batch_size}
    method = METHODS[values["method"] if values["mistake"] == "none" else "planted"]
    return method(**{name: arguments[name] for name in method.setting_names()})
