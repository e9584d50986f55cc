"""The runs that a bench compares, shared by the Compare page and the lessons."""

from collections.abc import Mapping

from bpviz.app.bench import Bench
from bpviz.app.player import Scene
from bpviz.app.workshop import WORKSHOP
from bpviz.errors import InputError
from bpviz.runs.forks import Fork, read_changes, ready_comparisons
from bpviz.runs.run import Run
from bpviz.view.comparison import compare_scene
from bpviz.view.look import Look
from bpviz.view.packet import Packet


def ready_for(bench: Bench) -> dict[str, list[dict[str, str]]]:
    """The comparisons that take one click."""
    return ready_comparisons(bench.experiment, WORKSHOP.ask(bench.experiment, lambda run: len(run.data.x)))


def changes_of(bench: Bench) -> list[dict[str, str]]:
    """Each run's changes. Until some are chosen, a sweep of the learning rate, or else of the method."""
    if bench.moment["vs"]:
        return read_changes(bench.moment["vs"])
    ready = ready_for(bench)
    return ready["methods"] if "method" in ready["rates"][0] else ready["rates"]


def fork(bench: Bench, changes: Mapping[str, str]) -> Fork:
    """A fork that is known to run. Its parent is trained as far as it needs."""
    parent, epoch = bench.experiment, int(bench.moment["fork"])
    forked = Fork(parent, WORKSHOP.reach(parent, epoch) if epoch else 0, changes)
    WORKSHOP.admit(forked)
    return forked


def scene_for(bench: Bench) -> Scene:
    """A run that no longer fits the experiment is named, and left out."""
    forks = []
    try:
        wanted = changes_of(bench)
    except InputError as error:
        wanted = []
        bench.note(error.message)
    for changes in wanted:
        try:
            forks.append(fork(bench, changes))
        except InputError as error:
            bench.note(error.message)
    forks = forks or [fork(bench, {})]

    def scene(_run: Run, _moment: Mapping[str, str], look: Look) -> Packet:
        tokens, runs = zip(*map(WORKSHOP.in_job, forks), strict=True)
        return compare_scene(forks, runs, tokens, look)

    return scene
