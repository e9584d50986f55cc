"""The runs that a viewer compares, shared by the Compare page and the lessons."""

from collections.abc import Mapping

from bpviz.app.experiment_state import ExperimentState
from bpviz.app.player import Scene
from bpviz.app.server import workers
from bpviz.errors import InputError
from bpviz.experiments.forks import Fork, read_changes, ready_comparisons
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


def fork(state: ExperimentState, changes: Mapping[str, str], beside: int = 0) -> Fork:
    """A fork that is known to run, `beside` so many others. Its parent is trained as far as it needs."""
    parent = workers.reach(state.experiment, int(state.moment["fork"]))
    check_signals((beside + 1) * signal_count(parent.recording))
    forked = Fork(state.experiment, parent.epochs, changes)
    workers.SERVICE.open(forked)
    return forked


def scene_for(state: ExperimentState) -> Scene:
    """A run that no longer fits the experiment, or the server, is named and left out."""
    forks: list[Fork] = []
    try:
        wanted = changes_of(state)
    except InputError as error:
        wanted = []
        state.note(error.message)
    for changes in wanted:
        try:
            forks.append(fork(state, changes, len(forks)))
        except InputError as error:
            state.note(error.message)
    forks = forks or [fork(state, {})]

    def scene(ask: Request) -> Packet:
        tokens = list(map(workers.SERVICE.open, forks))
        return compare_scene(forks, list(map(workers.SERVICE.run_of, forks)), tokens, ask.display)

    return scene
