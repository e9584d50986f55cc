"""A saved run as an experiment of the dashboard."""

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.experiments.typed import MAX_NUMBERS, write_value
from bpviz.experiments.uploads import Upload
from bpviz.runs.config import Config
from bpviz.runs.run import Run


class UploadedRun(Upload):
    """Under its own settings it has its stored history. Under others it trains anew, from its stored start."""

    def __init__(self, run: Run, key: str = "") -> None:
        opening = run.epochs if run.recording.saved_at is None else run.recording.saved_at
        nbytes = run.data.nbytes + run.recording.history.bytes_for(run.epochs)
        nbytes += run.recording.log.nbytes if run.recording.log else 0
        dragged = write_value([opening, *run.recording.saved_dragged]) if run.recording.saved_dragged else ""
        super().__init__(_settings(run.config) | {"epoch": str(opening), "dragged": dragged}, nbytes, key)
        self._data, self.recording = run.data, run.recording

    def dataset(self, *_: object, **__: object) -> Dataset:
        """The rows as they were saved."""
        return self._data


def _settings(config: Config) -> dict[str, str]:
    values = {name: getattr(config, name) for name in ("loss", "l2", "l1", "dropout", "epochs", "seed", "shuffle")}
    values |= {"stop_change": config.stop_change, "stop_error": config.stop_error, "dataset": "saved", "init": "saved"}
    values |= {name: kind for name in ("activation", "output") if (kind := getattr(config, name)) != "step"}
    values["biases"] = "absent" if not config.biases else "trained" if config.train_biases else "frozen"
    values |= config.method.settings() | {"method": "descent" if config.method.has_mistake else config.method.name}
    if "batch_size" in values:
        values["update"] = {1: "case", None: "epoch"}.get(values["batch_size"], "batch")
    if np.ndim(values.get("centers", 0)) == 2 and not 1 < np.size(values["centers"]) <= MAX_NUMBERS:
        values["centers"] = config.hidden[0]
    return {name: write_value(value) for name, value in values.items() if value is not None}
