"""A saved run as an experiment of the dashboard."""

from collections.abc import Mapping

from bpviz.data.dataset import Dataset
from bpviz.engine.methods.annealing import Annealing
from bpviz.engine.methods.descent import Descent
from bpviz.engine.methods.planted import Planted
from bpviz.engine.radial import RadialBasis
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.settings import SETTINGS
from bpviz.experiments.typed import write_matrix
from bpviz.experiments.uploads import Upload
from bpviz.runs.config import Config
from bpviz.runs.run import Run
from bpviz.runs.storage import METHODS


class UploadedRun(Upload):
    """Under its own settings it has its stored history. Under others it trains anew, from its stored start."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._data, self.start = run.data, run.training.start
        self.settings = _settings(run.config) | {"dataset": "saved", "own": self.key}
        self.trained = {Experiment(self.settings).key: run.training}

    def dataset(self, _values: Mapping[str, str]) -> Dataset:
        """The rows as they were saved."""
        return self._data


def _settings(config: Config) -> dict[str, str]:
    method = config.method
    name = next(name for name, kind in METHODS.items() if type(method) is kind)
    values: dict[str, object] = {
        "method": "descent" if name == "planted" else name,
        "init": "saved",
        "biases": "absent" if not config.biases else "trained" if config.train_biases else "frozen",
        "shuffle": "on" if config.shuffle else "off",
    }
    values |= {name: getattr(config, name) for name in ("loss", "l2", "epochs", "seed", "stop_change", "stop_error")}
    values |= {name: kind for name in ("activation", "output") if (kind := getattr(config, name)) != "step"}
    if isinstance(method, Descent):
        update = {1: "case", None: "epoch"}.get(method.batch_size, "batch")
        values |= {"rate": method.rate, "reduce": method.reduce, "update": update, "batch_size": method.batch_size}
    if isinstance(method, Planted):
        values["mistake"] = method.mistake
    if isinstance(method, Annealing):
        values |= vars(method)
    if isinstance(method, RadialBasis):
        few = not isinstance(method.centers, int) and 1 < len(method.centers) * len(method.centers[0]) <= 600
        values |= {
            "centers": write_matrix(method.centers)
            if few and not isinstance(method.centers, int)
            else config.hidden[0],
            "width": method.width,
        }
    return {name: str(value) for name, value in values.items() if value is not None and name in SETTINGS}
