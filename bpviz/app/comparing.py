"""The runs that a viewer compares, shared by the Compare page and the lessons."""

from collections.abc import Mapping, Sequence

from bpviz.app.experiment_state import ExperimentState
from bpviz.app.server import workers
from bpviz.errors import InputError
from bpviz.experiments.forks import MOST_RUNS, Fork, read_changes, ready_comparisons, write_changes
from bpviz.runs.size import signal_count
from bpviz.service.cache import check_signals
from bpviz.service.comparison import compare_scene
from bpviz.service.packet import Packet
from bpviz.service.questions import Request


def ready_for(state: ExperimentState) -> dict[str, list[dict[str, str]]]:
    """The comparisons that take one click."""
    return ready_comparisons(state.experiment, len(workers.SERVICE.run_of(state.experiment).data.x))


def changes_of(state: ExperimentState) -> list[dict[str, str]]:
    """Each run's changes. Until some are chosen, a sweep of the learning rate, or else of the method."""
    if state.moment["vs"]:
        return read_changes(state.moment["vs"])
    ready = ready_for(state)
    return ready["methods"] if "method" in ready["rates"][0] else ready["rates"]


def fork(state: ExperimentState, changes: Mapping[str, str], beside: Sequence[Fork] = ()) -> Fork:
    """A fork that is known to run beside some others. Its parent is trained as far as it needs."""
    parent = workers.reach(state.experiment, int(state.moment["fork"]))
    forked = Fork(state.experiment, parent.epochs, changes)
    if len(beside) == MOST_RUNS:
        raise InputError("too_many_runs", limit=MOST_RUNS)
    check_signals((len(beside) + 1) * signal_count(parent.recording))
    workers.SERVICE.open(forked)
    return forked


class Comparison:
    """A run that does not fit the experiment, or the server, is named and left out. It returns when it fits again."""

    def __init__(self, state: ExperimentState) -> None:
        self.forks: list[Fork] = []
        self.left_out: list[dict[str, str]] = []
        try:
            wanted = changes_of(state)
        except InputError as error:
            wanted = []
            state.note(error.message)
        for changes in wanted:
            try:
                self.forks.append(fork(state, changes, self.forks))
            except InputError as error:
                self.left_out.append(changes)
                state.note(error.message)
        self.forks = self.forks or [fork(state, {})]

    def scene(self, ask: Request) -> Packet:
        """What the player gets."""
        tokens, runs = list(map(workers.SERVICE.open, self.forks)), list(map(workers.SERVICE.run_of, self.forks))
        kept = Packet({"leftOut": write_changes(self.left_out)}, {})
        return compare_scene(self.forks, runs, tokens, ask.display).join(kept)
