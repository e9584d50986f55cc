"""The changes of settings that the search for advice tries. Each is used wherever its setting applies.

Resetting a setting to its default is always tried, and needs no entry here.
"""

import re
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

import numpy as np

from bpviz.experiments.experiment import Experiment
from bpviz.experiments.presets import METHOD_PRESETS, method_preset
from bpviz.experiments.settings import SETTINGS, Texts, read_hidden, starting_values
from bpviz.experiments.typed import write_value

Values = Callable[[Any], Iterable[object]]  # from a setting's value to those to try


class Change(NamedTuple):
    """A setting and the values to try. It is tried first if one of its `findings` applies, and otherwise later."""

    setting: str
    values: Values
    findings: str = ""
    suits: Callable[[Texts], bool] = lambda _: True


def _to(*values: object) -> Values:
    return lambda _: values


def _times(*factors: float) -> Values:
    return lambda value: [float(f"{value * factor:.3g}") for factor in factors if isinstance(value, int | float)]


def _wider(hidden: tuple[int, ...]) -> list[tuple[int, ...]]:
    return [tuple(max(8, 2 * size) for size in hidden or (0,))]


def _below(*steps: float) -> Values:
    return lambda value: [step for step in steps if step < value]


def _above(*steps: float) -> Values:
    return lambda value: [step for step in steps if step > value]


def _leaky(activation: str | tuple[str, ...]) -> list[str]:
    return [re.sub(r"\brelu", "leaky_relu", write_value(activation))]


def _more_centers(centers: object) -> list[object]:
    """Four times as many in each layer, or the first layer alone."""
    if not (counts := _counts(write_value(centers))):
        return []
    more = [4 * count for count in counts]
    return [more, counts[0]] if len(counts) > 1 else [more]


def _counts(centers: str) -> list[int]:
    """The size of each RBF layer; nothing if the centres themselves are given."""
    value = np.array(SETTINGS["centers"].read(centers))
    return value.ravel().tolist() if value.ndim < 2 else []


def _has_relus(texts: Texts) -> bool:
    return "relu" in texts["activation"]


_OVERSHOOT = "diverged overflowed oscillating swinging rising saturated dead"
CHANGES = (
    Change("scale", _to("on"), "unscaled"),
    Change("output", _to("linear"), "unreachable"),
    Change("output", _to("sigmoid"), "unreachable_sum"),
    Change("stop_change", _to(None), "stopped_early"),
    Change("stop_error", _to(None), "stopped_at_share"),
    Change("l2", _times(0.01, 0), "penalised diverged overflowed"),
    Change("l2", lambda l2: [10 * l2] if l2 >= 0.03 else [0.03, 0.3], "overfitting"),
    Change("l1", _times(0.01, 0), "penalised_l1 dead"),
    Change("l1", _times(10), "overfitting"),
    Change("dropout", _above(0.2, 0.5), "overfitting"),
    Change("dropout", _below(0.5, 0.1), f"cut_off plateau unfinished {_OVERSHOOT}"),
    Change("width", _to(None), "too_wide too_narrow"),
    Change("temperature", _times(0.01, 0.0001), "too_hot"),
    Change("momentum", _below(0.9, 0.5), _OVERSHOOT),
    Change("rate", _times(0.1, 0.01), _OVERSHOOT),
    Change("init", _to("he"), "exploding fading dead plateau", _has_relus),
    Change("activation", _leaky, "dead"),
    Change("init", _to("scaled"), "exploding identical saturated fading"),
    Change("activation", _to("tanh"), "vanishing fading dead plateau straight"),
    Change("epochs", lambda epochs: [max(100, 5 * epochs)], "unfinished halted"),
    Change("rate", _times(10), "plateau unfinished"),
    Change("momentum", _above(0.9), "plateau unfinished"),
    Change("hidden", _wider, "plateau straight cut_off"),
    Change("centers", _more_centers, "plateau"),
    Change("method", _to("adam"), "vanishing fading plateau unfinished", lambda texts: texts["method"] == "descent"),
    Change("seed", lambda seed: [seed + 1], "plateau"),
    Change("hidden", lambda hidden: [hidden[:2]], "vanishing fading"),
    Change("loss", _to("cross_entropy"), "saturated"),
    Change("rate", _times(3, 0.3)),
    Change("activation", _to("relu")),
    Change("update", _to("batch")),
    Change("temperature", _times(0.1)),
    Change("jump", _times(0.2, 5)),
    Change("moves", _times(4)),
    Change("method", _to("descent")),
)
_TUNABLE = [
    name
    for name, setting in SETTINGS.items()
    if setting.group not in ("data", "typed") and name not in ("dataset", "method", "seed")
]


def usual_values(experiment: Experiment, method: str | None = None) -> Texts:
    """The default settings for the experiment's data. A method's defaults override those of an uploaded table."""
    method, upload = method or experiment.texts["method"], experiment.upload
    own = upload.settings if upload and not upload.recording else {}
    return (
        starting_values(experiment.texts["dataset"], method)
        | dict(own)
        | (method_preset(experiment.texts["dataset"], method) if own else {})
    )


def candidates(experiment: Experiment, found: Collection[str]) -> tuple[list[Texts], list[Texts]]:
    """The settings to try after these findings: the likely ones, and the others."""
    texts, usual = experiment.texts, usual_values(experiment)
    moved = {name: usual[name] for name in _TUNABLE if SETTINGS[name].applies(texts) and texts[name] != usual[name]}
    if experiment.start:  # its layers follow from its weights
        moved.pop("hidden", None)
    likely: list[Texts] = []
    others: list[Texts] = []
    for name, values, findings, suits in CHANGES:
        if SETTINGS[name].applies(texts) and suits(texts):
            tried = [{name: write_value(value)} for value in values(experiment.values[name])]
            (others if set(findings.split()).isdisjoint(found) else likely).extend(tried)
    likely += [{name: text} for name, text in moved.items()]
    likely.sort(key=lambda change: not change.keys() <= moved.keys())  # what the viewer moved is suspected first
    return [_with(experiment, one) for one in (*likely, moved)], [_with(experiment, one) for one in others]


def _with(experiment: Experiment, change: Texts) -> Texts:
    texts = experiment.texts | dict(change)
    if texts["method"] != experiment.texts["method"]:
        usual = usual_values(experiment, texts["method"])
        texts |= {name: usual[name] for one in (experiment.texts, texts) for name in METHOD_PRESETS[one["method"]]}
    if "," in texts["activation"]:  # one for each layer that is left, and the last one's for any new layer
        kinds, layers = texts["activation"].split(","), len(read_hidden(texts["hidden"]))
        texts["activation"] = ",".join((kinds + kinds[-1:] * layers)[: max(1, layers)])
    if experiment.start and texts["hidden"] != experiment.texts["hidden"]:  # given weights fit no other layers
        texts["init"] = "scaled"
    return texts | {"mistake": "none"}  # no advice should work around a planted mistake


def changed(old: Texts, new: Texts) -> list[str]:
    """The names of the settings that differ and apply."""
    return [name for name, setting in SETTINGS.items() if setting.applies(new) and new[name] != old[name]]


def replaces_given(old: Texts, new: Texts) -> bool:
    """Whether the new settings no longer start from weights or centres that the viewer gave."""
    weights = old["init"] in ("typed", "saved") and new["init"] != old["init"]
    return weights or (not _counts(old["centers"]) and new["centers"] != old["centers"])
