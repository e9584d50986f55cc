"""Forks: runs that go on from the same weights, each with settings of its own."""

from collections.abc import Sequence

from bpviz.engine.methods.base import METHODS
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.presets import METHOD_PRESETS
from bpviz.experiments.settings import SETTINGS, Texts
from bpviz.runs.recording import Recording
from bpviz.runs.run import Run
from bpviz.text import Message
from bpviz.validation import one_of

MOST_RUNS = 4
CHANGEABLE = ("rate", "update", "batch_size", "method", "l2", "activation", "loss", "mistake", "momentum")
LAYERED_METHODS = tuple(name for name in METHOD_PRESETS if METHODS[name].layered)


class Fork(Experiment):
    """The parent's weights at an epoch, trained on with some settings changed."""

    def __init__(self, parent: Experiment, epoch: int, changes: Texts) -> None:
        methods = {parent.texts["method"], changes.get("method", parent.texts["method"])}
        if len(methods) > 1 and not methods <= set(LAYERED_METHODS):
            raise InputError("fork_method")
        super().__init__({**parent.texts, **changes})
        for name in changes:
            if not SETTINGS[name].applies(self.texts):
                raise InputError("fork_setting", name=Message(f"setting.{name}.label"))
        self.parent, self.epoch, self.changes = parent, epoch, changes

    @property
    def key(self) -> tuple[str, ...]:
        """From the start, a fork is an experiment like any other, and shares its recording."""
        return (*super().key, str(self.epoch), *self.parent.key) if self.epoch else super().key

    def recording_from(self, parent: Run) -> Recording:
        """An empty recording that starts from the parent's run, which must have reached the epoch."""
        _, net, state = parent.recording.replay(self.epoch)
        if "activation" in self.changes:
            net = Network(net.weights, net.biases, self.config.activation, net.output)
        recording = Recording(parent.data, self.config, net, offset=self.epoch)
        if recording.method.state_names == parent.config.method.state_names:  # its velocity goes on too
            recording.first_state = state
        return recording


def read_changes(text: str) -> list[dict[str, str]]:
    """Each run's changes from a link's form: "same|rate:0.1|method:descent,update:case"."""
    runs = text.split("|")
    if len(runs) > 2 * MOST_RUNS:  # runs that do not apply at present are kept beside those that do
        raise InputError("too_many_runs", limit=MOST_RUNS)
    pairs = [[] if run == "same" else [part.partition(":")[::2] for part in run.split(",")] for run in runs]
    return [{name: SETTINGS[one_of("change", name, CHANGEABLE)].clean(value) for name, value in run} for run in pairs]


def write_changes(runs: Sequence[Texts]) -> str:
    """The inverse of `read_changes`."""
    return "|".join(",".join(f"{name}:{value}" for name, value in run.items()) or "same" for run in runs)


def ready_comparisons(parent: Experiment, rows: int) -> dict[str, list[dict[str, str]]]:
    """The comparisons that take one click, for an experiment with this many training rows."""
    values, method = parent.values, parent.values["method"]
    by_row = {} if SETTINGS["rate"].applies(parent.texts) else {"method": "descent"}
    rates = [min(values["rate"] * factor, 1e12) for factor in (0.1, 1, 10, 100)]
    ready = {"rates": [by_row | {"rate": SETTINGS["rate"].clean(f"{rate:.6g}")} for rate in rates]}
    if SETTINGS["update"].applies(parent.texts | by_row):
        smaller = {"batch_size": str(max(2, rows // 2))} if values["batch_size"] >= rows else {}
        modes = [{"update": "case"}, *[{"update": "batch"} | smaller] * (rows > 2), {"update": "epoch"}]
        ready["updates"] = [by_row | mode for mode in modes]
    if method in LAYERED_METHODS:
        ready["methods"] = [{"method": name} for name in ("descent", "cg", "lbfgs")]
    return ready
