"""Why a run is not learning: each finding has its evidence, its moment and its units."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import allow_overflow
from bpviz.health.measurements import Measurements
from bpviz.runs.layers import SATURATED, dead_units, flat_shares, gradient_norms, spreads
from bpviz.runs.run import Run
from bpviz.text import Message
from bpviz.validation import require


def short_powers(text: str) -> str:
    """Write exponents as the player does: 1.2e-05 becomes 1.2e−5."""
    return re.sub(r"(?<=\d)e([-+])0?", lambda part: "e−" if part[1] == "-" else "e", text)


class Finding(NamedTuple):
    """A measured reason why a run does not learn. The search in `advice.py` finds what to do about it."""

    name: str
    epoch: int
    evidence: Mapping[str, float]
    units: Sequence[tuple[int, int]] = ()

    @property
    def title(self) -> Message:
        """What is wrong, in a few words."""
        return Message(f"finding.{self.name}.title")

    @property
    def sentence(self) -> Message:
        """The evidence."""
        return Message(f"finding.{self.name}.evidence", **self.evidence)

    def words(self, lang: str = "en") -> tuple[str, str]:
        """Its title and its evidence in one language."""
        return self.title.render(lang), short_powers(self.sentence.render(lang))

    def __repr__(self) -> str:
        return ". ".join(self.words())


def _diverged(measured: Measurements) -> Finding | None:
    run = measured.run
    if run.stop_reason != "diverged":
        return None
    if run.cost[-1] <= 10 * run.cost[0]:  # the epoch that overflowed is not kept, and none before it shows the rise
        return Finding("overflowed", run.epochs, {"last": run.cost[-1], "epoch": run.epochs + 1})
    turned = int(np.argmax(run.cost > 10 * run.cost[0]))
    return Finding("diverged", turned, {"first": run.cost[0], "last": run.cost[-1], "epochs": run.epochs})


def _exploding(measured: Measurements) -> Finding | None:
    run = measured.run
    if (measured.learned and run.stop_reason != "diverged") or not measured.explodes:
        return None
    first, *_, last, _ = spreads(measured.first)
    norm = np.nanmax(gradient_norms(run.objective, run.start))
    return Finding("exploding", 0, {"first": first, "last": last, "cost": run.cost[0], "norm": norm})


def _unscaled(measured: Measurements) -> Finding | None:
    if not measured.unscaled:
        return None
    values = measured.run.data.x[:, measured.unscaled[0]]
    evidence = {"count": len(measured.unscaled), "low": values.min(), "high": values.max()}
    return Finding("unscaled", 0, evidence, [(0, unit) for unit in measured.unscaled])


def _unreachable(measured: Measurements) -> Finding | None:
    y, output = measured.run.data.y, measured.run.config.output
    least = {"sigmoid": 0, "softmax": 0, "tanh": -1}.get(output)
    if least is not None and (y.min() < least or y.max() > 1):
        return Finding("unreachable", 0, {"low": y.min(), "high": y.max(), "least": least})
    sums = y.sum(axis=1)
    if output == "softmax" and not np.allclose(sums, 1, atol=0.02):
        return Finding("unreachable_sum", 0, {"sum": sums[np.abs(sums - 1).argmax()]})
    return None


def _oscillating(measured: Measurements) -> Finding | None:
    run = measured.run
    if run.epochs < 10 or not run.descent or run.start.has_steps:
        return None
    late = run.cost[run.epochs // 2 :]
    rises = np.diff(late)
    noise = (0.1 if run.config.dropout else 0.01) * measured.baseline  # with dropout, a healthy cost is noisy too
    share = np.mean((rises > 0.05 * late[:-1]) & (rises > noise))
    if share < 0.2 or late.mean() < 0.1 * measured.baseline:
        return None
    evidence = {"share": share, "rise": rises.max(), "momentum": run.descent.momentum}
    name = "swinging" if run.descent.momentum else "oscillating"
    return Finding(name, run.epochs // 2 + int(rises.argmax()) + 1, evidence)


def _temperature_too_high(measured: Measurements) -> Finding | None:
    heat = measured.run.temperature
    if heat is None or measured.learned or heat[0] < 0.15 * measured.baseline or measured.at_noise:
        return None
    return Finding("too_hot", 0, {"first": heat[0], "last": heat[-1], "guessing": measured.baseline})


def _ill_fitting_width(measured: Measurements) -> Finding | None:
    start = measured.run.start
    if measured.learned or not start.is_radial:
        return None
    for layer, outputs in enumerate(measured.first.outputs[1:-1], 1):
        units = [(layer, unit) for unit in range(start.layers[layer])]
        if outputs.mean() > 0.85:
            return Finding("too_wide", 0, {"mean": outputs.mean(), "layer": layer}, units)
        if (unreached := np.mean(outputs.max(axis=1) < 0.05)) > 0.4:
            return Finding("too_narrow", 0, {"share": unreached, "layer": layer}, units)
    return None


def _identical(measured: Measurements) -> Finding | None:
    identical_units = sorted(
        set(measured.identical_units(0)) & set(measured.identical_units(last := measured.run.epochs))
    )
    return Finding("identical", last, {"count": len(identical_units)}, identical_units) if identical_units else None


def _dead(measured: Measurements) -> Finding | None:
    run = measured.run
    if measured.learned or not run.config.method.uses_gradient:
        return None
    for layer, size in enumerate(run.start.layers[1:-1], 1):
        dead = dead_units(run.start, measured.last[0], layer).tolist()
        if 2 * len(dead) >= size:
            at_start = len(dead_units(run.start, measured.first, layer))
            evidence = {"count": len(dead), "size": size, "layer": layer, "at_start": at_start}
            return Finding("dead", run.epochs, evidence, [(layer, unit) for unit in dead])
    return None


def _saturated(measured: Measurements) -> Finding | None:
    run = measured.run
    flat = flat_shares(run.start, measured.last[0], run.config.loss)
    layer = max(flat, key=lambda one: flat[one].mean(), default=0)
    if measured.learned or not run.config.method.uses_gradient or not flat or flat[layer].mean() < 0.8:
        return None
    units = [(layer, int(unit)) for unit in np.flatnonzero(flat[layer] >= SATURATED)]
    return Finding("saturated", run.epochs, {"share": flat[layer].mean(), "layer": layer}, units)


def _vanishing(measured: Measurements) -> Finding | None:
    run = measured.run
    deep = run.start.kinds[:-1].count("sigmoid") >= 3
    if measured.learned or not deep or not run.config.method.uses_gradient:
        return None
    first, last = np.abs(measured.last[1][0]).mean(), np.abs(measured.last[1][-1]).mean()
    if not 0 < measured.step_from(first) < measured.step_from(last) / 300:
        return None
    units = [(1, unit) for unit in range(run.config.hidden[0])]
    evidence = {"first": first, "last": last, "ratio": last / first}
    return Finding("vanishing", run.epochs, evidence, units)


def _shrinking_activations(measured: Measurements) -> Finding | None:
    run = measured.run
    if measured.learned or len(run.config.hidden) < 3 or run.start.is_radial or _vanishing(measured):
        return None
    before, after = spreads(measured.first)[:-1], spreads(measured.last[0])[:-1]
    if not (0 < before[-1] < before[0] / 100 and after[-1] < after[0] / 100):
        return None
    units = [(len(before), unit) for unit in range(run.config.hidden[-1])]
    return Finding("fading", 0, {"first": before[0], "last": before[-1]}, units)


def _cut_off(measured: Measurements) -> Finding | None:
    run, dropout = measured.run, measured.run.config.dropout
    share = 1 - float(np.prod([1 - dropout**size for size in run.config.hidden]))
    if share < 0.05 or measured.cost_share < 0.45 or measured.at_noise:
        return None
    return Finding("cut_off", run.epochs, {"dropout": dropout, "share": share})


def _overfitting(measured: Measurements) -> Finding | None:
    run, held = measured.run, measured.run.held_cost
    if held is None or len(run.data.held_x) < 4 or not np.isfinite(held).all():
        return None
    best = int(held.argmin())
    worse = held[-1] > 1.5 * held[best] and held[-1] - held[best] > 0.15 * measured.baseline
    if not worse or run.cost[-1] > 0.8 * run.cost[best] or run.start.has_steps:
        return None
    evidence = {"best": held[best], "last": held[-1], "epoch": best, "training": run.cost[-1]}
    return Finding("overfitting", best, evidence)


def _stopped_early(measured: Measurements) -> Finding | None:
    run = measured.run
    if measured.cost_share < 0.45:
        return None
    evidence = {"epoch": run.epochs, "cost": run.cost[-1], "guessing": measured.baseline}
    if run.stop_reason == "error_rate" and run.accuracy is not None and run.accuracy[-1] < 0.9:
        return Finding("stopped_at_share", run.epochs, evidence | {"right": run.accuracy[-1]})
    settled = run.stop_reason == "weights_settled" and run.config.stop_change is not None
    return Finding("stopped_early", run.epochs, evidence) if settled else None


def _plateau(measured: Measurements) -> Finding | None:
    run = measured.run
    middle = run.epochs // 2
    still = run.stop_reason == "weights_settled" or measured.has_stalled or measured.oscillates_about_zero
    if not still or not measured.underfits:
        return None
    evidence = {"epoch": middle, "then": run.cost[middle], "cost": run.cost[-1], "guessing": measured.baseline}
    if run.start.has_steps and not run.config.hidden and run.accuracy is not None:
        return Finding("unsettled", run.epochs, {"wrong": 1 - run.accuracy[-1]})
    if penalty := measured.holding_penalty:
        evidence |= {**run.objective.penalty.strengths, "rows": len(run.data.x)}
        return Finding("penalised" if penalty == "l2" else "penalised_l1", run.epochs, evidence)
    return Finding("straight" if measured.best_linear_fit else "plateau", middle, evidence)


def _rising(measured: Measurements) -> Finding | None:
    """A cost that climbs in nearly every late epoch, or whose last quarter lies well above an earlier one."""
    run = measured.run
    if measured.learned or not run.epochs or run.start.has_steps:
        return None
    late = run.cost[run.epochs // 2 :]
    steadily = np.mean(np.diff(late) > 0) >= 0.9 and late[-1] > (1 + 1e-6) * late[0]
    levels = [run.cost[0], *(part.mean() for part in np.array_split(run.cost[1:], min(4, run.epochs)))]
    if not steadily and (measured.oscillates_about_zero or min(levels[-1], run.cost[-1]) < 1.05 * min(levels)):
        return None
    lowest = int(run.cost.argmin())
    evidence = {"epoch": lowest, "first": run.cost[lowest], "last": run.cost[-1]}
    return Finding("rising", run.epochs, evidence)


def _unfinished(measured: Measurements) -> Finding | None:
    run = measured.run
    if measured.cost_share < 0.45 or run.ended or measured.at_noise:
        return None
    evidence = {"epochs": run.epochs, "cost": run.cost[-1], "guessing": measured.baseline}
    return Finding("unfinished" if run.stop_reason else "halted", run.epochs, evidence)


_CAUSES: tuple[Callable[[Measurements], Finding | None], ...] = (
    _unscaled,
    _temperature_too_high,
    _ill_fitting_width,
    _identical,
    _dead,
    _saturated,
    _vanishing,
    _shrinking_activations,
    _cut_off,
    _oscillating,
    _stopped_early,
    _overfitting,
)


@allow_overflow()
def findings(run: Run) -> list[Finding]:
    """Find out why a run is not learning.

    Args:
        run: A trained, loaded or recorded run.

    Returns:
        The findings, each with a `name`, an `epoch`, its `evidence` and the `units` concerned; none for a healthy run.

    Raises:
        InputError: If `run` is not a `Run`.
    """
    require("run", run, Run)
    measured = Measurements(run)
    # The other measurements of a hopeless run mean little. The curve's shape is reported only if nothing explains it.
    hopeless = _unreachable(measured) or _exploding(measured) or _diverged(measured)
    found = [hopeless] if hopeless else [finding for cause in _CAUSES if (finding := cause(measured))]
    if not found and (shape := _rising(measured) or _plateau(measured) or _unfinished(measured)):
        found = [shape]
    return found
