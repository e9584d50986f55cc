"""The search for settings that fix a run. It proposes trials and scores them; its caller trains them.

A trial is exactly the run that the viewer gets by accepting the advice. The time budget is estimated from the shapes
and not measured, so a busy server gives the same advice.
"""

import math
from typing import NamedTuple

from bpviz.engine import backprop
from bpviz.engine.arrays import allow_overflow
from bpviz.errors import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.settings import Texts
from bpviz.health.changes import candidates, changed, replaces_given, usual_values
from bpviz.health.findings import findings
from bpviz.health.measurements import Measurements
from bpviz.runs.recording import Recording
from bpviz.runs.run import Run
from bpviz.runs.size import epoch_seconds, signal_count

BUDGET = 10.0  # seconds of training, for all trials of a run
MAX_TRIALS = 80
BRIEF, LONGEST = 1.5, 5.0  # seconds: a trial gets BRIEF, or up to LONGEST to reach its data's default epochs
MIN_EPOCHS = 20  # a shorter trial tells nothing
LONGEST_EPOCH = 0.1  # seconds
MAX_SIGNALS = 2_000_000
HELPS = 0.8  # a trial helps if its cost is below this share of both the run's cost and the baseline
_SHAPE_THE_DATA = ("scale", "output")


class Outcome(NamedTuple):
    """How a run ended. `cost` and `held_cost` use the viewer's loss with no penalty, so that trials are comparable."""

    texts: Texts
    cost: float  # of the training rows; if the viewer's run overfits, of the held-out rows
    held_cost: float
    shown_cost: float  # the same as `cost`, but as the run's own curve shows it
    accuracy: float
    found: tuple[str, ...]


class Search:
    """A greedy search: it tries the likely changes, and continues from the best until one fixes the run or time is up.

    If several changes fix the run together, it then tries without each in turn, so as to offer only those needed. It
    holds settings as text, because an `Experiment` would keep a viewer's upload in memory.
    """

    def __init__(self, texts: Texts, run: Run) -> None:
        found = tuple(finding.name for finding in findings(run))
        self.run, self.by_held_out, self.baseline = run, "overfitting" in found, Measurements(run).baseline
        self.before = self._best = self._outcome(texts, run, found)
        self.tried, self.spent, self.too_large = 0, 0.0, False
        self.key = object()  # the cache key of the current trial
        self._fixed = False
        self._trying: Texts = {}
        self._seen: list[Texts] = []
        self._leads = [self.before]  # the outcomes that the search has not continued from yet
        self._queue: list[Texts] = []
        self._later: list[Texts] = []
        if found:
            self._plan(self.before)
            if not run.stop_reason:  # a run that the viewer stopped may only need more epochs
                self._queue.insert(0, texts)

    @property
    def finished(self) -> bool:
        """Whether there is nothing more to try."""
        return not self._queue

    @property
    def offer(self) -> Outcome | None:
        """The best trial, if it helps."""
        return self._best if self._helps(self._best) else None

    @property
    def limit(self) -> int:
        """The epoch limit of the current trial."""
        return int(self._trying["epochs"])

    def begin(self) -> Recording | None:
        """Start the next trial and return its empty recording, or None if that trial is skipped."""
        try:
            recording = self._recording(Experiment(self._queue[0]))
        except InputError:  # these settings conflict
            recording = None
        if not recording:
            self.skip()
        return recording

    def judge(self, trial: Run) -> None:
        """Score the current trial, which has been trained to its end."""
        self.tried += 1
        self.spent += (trial.epochs + 1) * epoch_seconds(trial.recording)
        self._seen.append(self._trying)
        outcome = self._outcome(self._trying, trial, tuple(finding.name for finding in findings(trial)))
        self._leads.append(outcome)
        cheap = outcome.cost < min(0.5 * self.before.cost, 0.3 * self.baseline)
        if self._helps(outcome) and not outcome.found and (cheap or self.by_held_out):
            self._best, self._fixed = outcome, True
            old, new = self.before.texts, outcome.texts
            self._queue[1:] = [{**new, name: old[name]} for name in changed(old, new) if name != "mistake"]
        elif not self._fixed and self._is_best(outcome):
            self._best = outcome
        self.skip()

    def skip(self) -> None:
        """Move to the next candidate."""
        del self._queue[0]
        if self.tried >= MAX_TRIALS:
            self._queue = []
        elif not self._queue and not self._fixed:
            self._refill()

    def _refill(self) -> None:
        if self._best in self._leads:
            self._plan(self._best)
        elif self._later:
            self._queue, self._later = self._later, []
        elif self._leads and not self.offer and not self.too_large:
            # With two faults, fixing one may not lower the cost, but it changes the findings.
            self._plan(min(self._leads, key=lambda lead: (lead.found == self.before.found, lead.cost)))

    def _plan(self, lead: Outcome) -> None:
        self._leads.remove(lead)
        self._queue, self._later = candidates(Experiment(lead.texts), lead.found)
        self._queue.sort(key=lambda texts: replaces_given(self.before.texts, texts))

    def _recording(self, trial: Experiment) -> Recording | None:
        run, old = self.run, self.before.texts
        if run.config.loss != "squared" and trial.texts["output"] != old["output"]:
            return None  # the cross-entropies of different output units are not comparable
        same_data = all(trial.texts[name] == old[name] for name in _SHAPE_THE_DATA)
        data = run.data if same_data else trial.data()
        recording = Recording(data, trial.config, trial.start)
        seconds, limit = epoch_seconds(recording), trial.config.epochs
        wanted = max(int(usual_values(trial)["epochs"]), _round_down(BRIEF / seconds))
        epochs = min(limit, wanted, _round_down(LONGEST / seconds), recording.max_epochs)
        self._trying = trial.texts | {"epochs": str(epochs)}
        no_further = epochs <= run.epochs or run.ended
        known = no_further and set(changed(old, trial.texts)) <= {"epochs"}
        if known or self._trying in self._seen or data.y.shape != run.data.y.shape:
            return None
        heavy = seconds > LONGEST_EPOCH or signal_count(recording) > MAX_SIGNALS
        if heavy or epochs < min(limit, MIN_EPOCHS) or self.spent + epochs * seconds > BUDGET:
            self.too_large = True
            return None
        return recording

    def _is_best(self, outcome: Outcome) -> bool:
        """Whether a trial is the best so far. Earlier ones are likelier fixes, so it must be clearly better."""
        return (self._helps(outcome), -outcome.cost) > (self._helps(self._best), -0.9 * self._best.cost)

    def _helps(self, outcome: Outcome) -> bool:
        """Whether the cost is clearly lower and no other score is worse. A missing score is NaN, and is ignored."""
        before = self.before
        worse = outcome.held_cost > before.held_cost or outcome.accuracy < before.accuracy
        return outcome.cost < HELPS * min(before.cost, self.baseline) and not worse

    @allow_overflow()
    def _outcome(self, texts: Texts, run: Run, found: tuple[str, ...]) -> Outcome:
        if run.stop_reason == "diverged":
            return Outcome(texts, math.inf, math.inf, math.inf, math.nan, found)
        net, data, loss = run.network_at(run.epochs), run.data, self.run.objective.loss
        cost = backprop.cost(net.forward(data.x), data.y, loss)
        held = backprop.cost(net.forward(data.held_x), data.held_y, loss) if len(data.held_x) else math.nan
        shown, accuracy = run.scores[-1, 2:] if self.by_held_out else run.scores[-1, :2]
        return Outcome(texts, held if self.by_held_out else cost, held, shown, accuracy, found)


def _round_down(count: float) -> int:
    """Round down to one significant digit, as a person would set a limit."""
    step = 10 ** (len(str(int(count))) - 1)
    return int(count // step * step)
