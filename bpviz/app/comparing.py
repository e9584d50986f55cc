"""The runs that a state compares, shared by the Compare page and the lessons."""

from collections.abc import Mapping

from bpviz.app.experiment_state import ExperimentState
from bpviz.app.player import Scene
from bpviz.app.workshop import WORKSHOP
from bpviz.errors import InputError
from bpviz.experiments.forks import Fork, read_changes, ready_comparisons
from bpviz.runs.run import Run
from bpviz.service.comparison import compare_scene
from bpviz.service.display import Display
from bpviz.service.packet import Packet


def ready_for(state: ExperimentState) -> dict[str, list[dict[str, str]]]:
    """The comparisons that take one click."""
    return ready_comparisons(state.experiment, WORKSHOP.ask(state.experiment, lambda run: len(run.data.x)))


def changes_of(state: ExperimentState) -> list[dict[str, str]]:
    """Each run's changes. Until some are chosen, a sweep of the learning rate, or else of the method."""
    if state.moment["vs"]:
        return read_changes(state.moment["vs"])
    ready = ready_for(state)
    return ready["methods"] if "method" in ready["rates"][0] else ready["rates"]


def fork(state: ExperimentState, changes: Mapping[str, str]) -> Fork:
    """A fork that is known to run. Its parent is trained as far as it needs."""
    parent, epoch = state.experiment, int(state.moment["fork"])
    forked = Fork(parent, WORKSHOP.reach(parent, epoch) if epoch else 0, changes)
    WORKSHOP.admit(forked)
    return forked


def scene_for(state: ExperimentState) -> Scene:
    """A run that no longer fits the experiment is named, and left out."""
    forks = []
    try:
        wanted = changes_of(state)
    except InputError as error:
        wanted = []
        state.note(error.message)
    for changes in wanted:
        try:
            forks.append(fork(state, changes))
        except InputError as error:
            state.note(error.message)
    forks = forks or [fork(state, {})]

    def scene(_run: Run, _moment: Mapping[str, str], display: Display) -> Packet:
        tokens, runs = zip(*map(WORKSHOP.in_job, forks), strict=True)
        return compare_scene(forks, runs, tokens, display)

    return scene
