"""Why a run is not learning: each finding has its evidence, its moment, its units, and one change to try."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import allow_overflow
from bpviz.explain.health.measurements import Measurements
from bpviz.runs.run import Run
from bpviz.text import t
from bpviz.validation import require


class Finding(NamedTuple):
    """`change` is one setting and its new value, as the dashboard writes it."""

    name: str
    epoch: int
    evidence: Mapping[str, float]
    change: tuple[str, str]
    units: Sequence[tuple[int, int]] = ()

    def words(self, lang: str = "en") -> tuple[str, str]:
        """Its title, and its evidence as a sentence, with 1.2e-05 as the player writes it."""
        evidence = t(f"finding.{self.name}.evidence", lang, **self.evidence)
        short = re.sub(r"(?<=\d)e([-+])0?", lambda part: "e−" if part[1] == "-" else "e", evidence)
        return t(f"finding.{self.name}.title", lang), short

    def __repr__(self) -> str:
        return ". ".join(self.words())


def _scale_rate(run: Run, factor: float, at_most: float = np.inf) -> tuple[str, str]:
    """Another rate, or for a method that has none, another start."""
    return ("rate", f"{min(run.descent.rate * factor, at_most):.3g}") if run.descent else _reseed(run)


def _reseed(run: Run) -> tuple[str, str]:
    return "seed", str((run.config.seed + 1) % 2**32)


def _diverged(measured: Measurements) -> Finding | None:
    run = measured.run
    if run.stop_reason != "diverged":
        return None
    change = _scale_rate(run, 0.1, at_most=0.1)
    if measured.penalty_overshoots:
        change = ("l2", f"{run.config.l2 / 1000:.3g}")
    elif measured.unscaled:
        change = ("scale", "on")
    turned = int(np.argmax(run.cost > 10 * run.cost[0]))
    return Finding("diverged", turned, {"first": run.cost[0], "last": run.cost[-1], "epochs": run.epochs}, change)


def _unscaled(measured: Measurements) -> Finding | None:
    if not measured.unscaled:
        return None
    values = measured.run.data.x[:, measured.unscaled[0]]
    evidence = {"count": len(measured.unscaled), "low": values.min(), "high": values.max()}
    return Finding("unscaled", 0, evidence, ("scale", "on"), [(0, unit) for unit in measured.unscaled])


def _unreachable(measured: Measurements) -> Finding | None:
    y, output = measured.run.data.y, measured.run.config.output
    if output in ("sigmoid", "softmax") and (y.min() < 0 or y.max() > 1):
        return Finding("unreachable", 0, {"low": y.min(), "high": y.max()}, ("output", "linear"))
    sums = y.sum(axis=1)
    if output == "softmax" and not np.allclose(sums, 1, atol=0.02):
        return Finding("unreachable_sum", 0, {"sum": sums[np.abs(sums - 1).argmax()]}, ("output", "sigmoid"))
    return None


def _oscillating(measured: Measurements) -> Finding | None:
    run = measured.run
    if run.epochs < 10 or not run.descent or run.start.has_steps:
        return None
    late = run.cost[run.epochs // 2 :]
    rises = np.diff(late)
    share = np.mean((rises > 0.05 * late[:-1]) & (rises > 0.01 * measured.guessing))
    if share < 0.2 or late.mean() < 0.1 * measured.guessing:
        return None
    evidence = {"share": share, "rise": rises.max()}
    return Finding("oscillating", run.epochs // 2 + int(rises.argmax()) + 1, evidence, _scale_rate(run, 0.2))


def _identical(measured: Measurements) -> Finding | None:
    twins = sorted(set(measured.twins(0)) & set(measured.twins(last := measured.run.epochs)))
    return Finding("identical", last, {"count": len(twins)}, ("init", "scaled"), twins) if twins else None


def _dead(measured: Measurements) -> Finding | None:
    run = measured.run
    if run.start.activations[0].shape != "kinked" or run.start.has_steps:
        return None
    for layer, outputs in enumerate(measured.last[0].outputs[1:-1], 1):
        dead = np.flatnonzero(~outputs.any(axis=0))
        if 2 * len(dead) >= outputs.shape[1]:
            at_start = int((~measured.first.outputs[layer].any(axis=0)).sum())
            evidence = {"count": len(dead), "size": outputs.shape[1], "layer": layer, "at_start": at_start}
            change = _scale_rate(run, 0.1) if at_start < len(dead) else ("activation", "tanh")
            return Finding("dead", run.epochs, evidence, change, [(layer, int(unit)) for unit in dead])
    return None


def _saturated(measured: Measurements) -> Finding | None:
    run = measured.run
    flat = measured.flat_shares(measured.last[0])
    layer = max(flat, key=lambda one: flat[one].mean(), default=0)
    if measured.learned or not flat or flat[layer].mean() < 0.8:
        return None
    from_the_start = measured.flat_shares(measured.first)[layer].mean() > 0.4
    change = ("scale", "on") if measured.unscaled else ("init", "scaled") if from_the_start else _scale_rate(run, 0.1)
    units = [(layer, int(unit)) for unit in np.flatnonzero(flat[layer] >= 0.8)]
    return Finding("saturated", run.epochs, {"share": flat[layer].mean(), "layer": layer}, change, units)


def _vanishing(measured: Measurements) -> Finding | None:
    run = measured.run
    if measured.learned or len(run.config.hidden) < 3 or run.config.activation != "sigmoid":
        return None
    first, last = np.abs(measured.last[1][0]).mean(), np.abs(measured.last[1][-1]).mean()
    if not 0 < first < last / 300:
        return None
    units = [(1, unit) for unit in range(run.config.hidden[0])]
    evidence = {"first": first, "last": last, "ratio": last / first}
    return Finding("vanishing", run.epochs, evidence, ("activation", "tanh"), units)


def _overfitting(measured: Measurements) -> Finding | None:
    run, held = measured.run, measured.run.held_cost
    if held is None or len(run.data.held_x) < 4 or not np.isfinite(held).all():
        return None
    best = int(held.argmin())
    worse = held[-1] > 1.5 * held[best] and held[-1] - held[best] > 0.15 * measured.guessing
    if not worse or run.cost[-1] > 0.8 * run.cost[best] or run.start.has_steps:
        return None
    evidence = {"best": held[best], "last": held[-1], "epoch": best, "training": run.cost[-1]}
    usual = 0.3 if run.config.loss == "cross_entropy" else 0.03
    return Finding("overfitting", best, evidence, ("l2", f"{max(usual, 10 * run.config.l2):.3g}"))


def _stopped_early(measured: Measurements) -> Finding | None:
    run = measured.run
    if run.stop_reason != "weights_settled" or run.config.stop_change is None or measured.left < 0.45:
        return None
    evidence = {"epoch": run.epochs, "cost": run.cost[-1], "guessing": measured.guessing}
    return Finding("stopped_early", run.epochs, evidence, ("stop_change", ""))


def _plateau(measured: Measurements) -> Finding | None:
    run, config = measured.run, measured.run.config
    middle = run.epochs // 2
    still = run.stop_reason == "weights_settled" or (run.epochs >= 20 and run.cost[-1] > 0.97 * run.cost[middle])
    if measured.left < 0.45 or not still or measured.at_noise:
        return None
    change = _scale_rate(run, 10) if measured.left > 0.9 else _reseed(run)
    if run.start.has_steps:
        change = ("method", "descent")
    elif run.start.fixed_layers:
        change = ("centers", str(min(512, 3 * config.hidden[0])))
    elif not config.hidden:
        change = ("hidden", "4")
    elif run.start.activations[0].shape == "straight":
        change = ("activation", "tanh")
    elif config.l2 / len(run.data.x) > 0.003:
        change = ("l2", f"{config.l2 / 100:.3g}")
    elif min(config.hidden) == 1:
        change = ("hidden", ",".join(str(max(size, 4)) for size in config.hidden))
    evidence = {"epoch": middle, "then": run.cost[middle], "cost": run.cost[-1], "guessing": measured.guessing}
    return Finding("plateau", middle, evidence, change)


def _rising(measured: Measurements) -> Finding | None:
    """A cost that climbs in nearly every late epoch, or whose last quarter lies well above an earlier one."""
    run = measured.run
    if measured.learned or not run.epochs or run.start.has_steps:
        return None
    late = run.cost[run.epochs // 2 :]
    steadily = np.mean(np.diff(late) > 0) >= 0.9 and late[-1] > (1 + 1e-6) * late[0]
    levels = [run.cost[0], *(part.mean() for part in np.array_split(run.cost[1:], min(4, run.epochs)))]
    if not steadily and min(levels[-1], run.cost[-1]) < 1.05 * min(levels):
        return None
    lowest = int(run.cost.argmin())
    evidence = {"epoch": lowest, "first": run.cost[lowest], "last": run.cost[-1]}
    return Finding("rising", run.epochs, evidence, _scale_rate(run, 0.1))


def _unfinished(measured: Measurements) -> Finding | None:
    run = measured.run
    most = run.recording.most_epochs
    if measured.left < 0.45 or run.stop_reason != "max_epochs" or run.epochs >= most or measured.at_noise:
        return None
    evidence = {"epochs": run.epochs, "cost": run.cost[-1], "guessing": measured.guessing}
    return Finding("unfinished", run.epochs, evidence, ("epochs", str(min(most, max(100, 5 * run.epochs)))))


_CAUSES: tuple[Callable[[Measurements], Finding | None], ...] = (
    _unscaled,
    _identical,
    _dead,
    _saturated,
    _vanishing,
    _oscillating,
    _stopped_early,
    _overfitting,
)


@allow_overflow()
def findings(run: Run) -> list[Finding]:
    """Why a run is not learning; nothing if it is healthy.

    The other numbers of a hopeless run mean little, and the curve's shape is named only if nothing explains it.
    """
    require("run", run, Run)
    measured = Measurements(run)
    hopeless = _unreachable(measured) or _diverged(measured)
    found = [hopeless] if hopeless else [finding for cause in _CAUSES if (finding := cause(measured))]
    if not found and (shape := _rising(measured) or _plateau(measured) or _unfinished(measured)):
        found = [shape]
    if run.config.method.has_mistake:  # no other change would cure that
        return [finding._replace(change=("mistake", "none")) for finding in found]
    return found
