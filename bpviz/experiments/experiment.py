"""An experiment: a checked value for every setting, and the data and configuration that they stand for."""

import numpy as np

from bpviz.data.builtin import load_dataset
from bpviz.data.dataset import Dataset, Scaling
from bpviz.data.plane import extended, placed
from bpviz.data.prepare import standard_scaling
from bpviz.engine.methods.annealing import Annealing
from bpviz.engine.methods.descent import Descent
from bpviz.engine.methods.optimisers import LBFGS, ConjugateGradient
from bpviz.engine.methods.perceptron import PerceptronRule
from bpviz.engine.methods.planted import Planted
from bpviz.engine.network import Network
from bpviz.engine.radial import RadialBasis
from bpviz.experiments.presets import DEFAULT_DATASET
from bpviz.experiments.settings import SETTINGS, Values, starting_values
from bpviz.experiments.typed import read_layers, read_matrix
from bpviz.experiments.uploads import UPLOADED, find
from bpviz.runs.config import Config, Method
from bpviz.runs.run import begin
from bpviz.runs.trainer import Training
from bpviz.text import Message

_ALWAYS_LINKED = ("dataset", "hidden", "rate", "update", "epochs", "seed")


class Experiment:
    """A setting that is not given, or does not apply, takes its data set's starting value."""

    def __init__(self, given: Values) -> None:
        dataset = SETTINGS["dataset"].clean(given.get("dataset", DEFAULT_DATASET))
        self._start = starting_values(dataset, SETTINGS["method"].clean(given["method"]) if "method" in given else None)
        self.values = dict(self._start)
        for name, setting in SETTINGS.items():  # whether one applies depends only on those declared before it
            if name in given and setting.applies(self.values):
                self.values[name] = setting.clean(given[name])
        self.own = find(self.values["own"]) if dataset in UPLOADED else None
        self.start = self._given_network() if self.values["init"] in ("typed", "saved") else None
        if self.start:
            self.values["hidden"] = ",".join(map(str, self.start.layers[1:-1]))
        self.config = self._config()

    def link(self) -> dict[str, str]:
        """The URL parameters that bring this experiment back."""
        usual = self._start | {"method": starting_values(self.values["dataset"])["method"]}
        applying = {
            name: text for name, text in self.values.items() if SETTINGS[name].applies(self.values) and name != "own"
        }
        link = {name: text for name, text in applying.items() if name in _ALWAYS_LINKED or text != usual[name]}
        return link | ({"upload": self.own.tag} if self.own else {})

    @property
    def key(self) -> tuple[str, ...]:
        """Equal for experiments that can share one training: those that differ at most in their epoch limit."""
        return tuple(text for name, text in self.values.items() if name != "epochs")

    def differs(self, other: "Experiment", *names: str) -> bool:
        """Whether any of these settings has another value there."""
        return any(self.values[name] != other.values[name] for name in names)

    def data(self) -> Dataset:
        """The rows to learn."""
        data, derived = self._plain_data(), self.values["derived"]
        return extended(data, derived.split(",")) if derived else data

    def _plain_data(self) -> Dataset:
        values = self.values
        if values["dataset"] == "points":
            points = read_matrix(values["points"], Message("setting.dataset.points"))
            return placed(np.array(points), unit_per_class=values["output"] == "softmax")
        if self.own:
            return self.own.dataset(values)
        if values["dataset"] == "typed":
            x, y = (np.array(read_matrix(values[name], Message(f"name.{name}"))) for name in "xy")
            scaling = standard_scaling(x) if values["scale"] == "on" else Scaling.none(x.shape[1])
            return Dataset(scaling.apply(x), y, x_scaling=scaling)
        return load_dataset(
            values["dataset"],
            samples=int(values["samples"]),
            noise=float(values["noise"]),
            test_share=float(values["test_share"]),
            seed=int(values["data_seed"]),
            scale=values["scale"] == "on",
            unit_per_class=values["output"] == "softmax",
        )

    def begin(self) -> Training:
        """A training of this experiment: a new one, unless it is a saved run."""
        if self.own and self.key in self.own.trained:
            return self.own.trained[self.key]
        return begin(self.data(), self.config, self.start)

    def _given_network(self) -> Network:
        """The typed weights, or a saved run's. Biases that are not given start at 0."""
        values, saved = self.values, self.own and self.own.start
        weights = read_layers(values["w"], "w")
        typed = [[bias for row in matrix for bias in row] for matrix in read_layers(values["theta"], "theta")]
        if saved and values["init"] == "saved":
            weights, typed = (
                [layer.tolist() for layer in saved.weights],
                [layer.tolist() for layer in saved.biases or ()],
            )
        biases = None if values["biases"] == "absent" else typed or [[0.0] * len(matrix[0]) for matrix in weights]
        return Network(weights, biases, values["activation"], values["output"])

    def _method(self) -> Method:
        values, rate = self.values, float(self.values["rate"])
        batch_size = {"case": 1, "batch": int(values["batch_size"]), "epoch": None}[values["update"]]
        match values["method"]:
            case "cg":
                return ConjugateGradient()
            case "lbfgs":
                return LBFGS()
            case "annealing":
                return Annealing(
                    float(values["temperature"]), float(values["cooling"]), float(values["jump"]), int(values["moves"])
                )
            case "perceptron":
                return PerceptronRule(rate)
            case "rbf":
                text, width = values["centers"], float(values["width"]) if values["width"] else None
                centers = int(text) if text.isdigit() else read_matrix(text, Message("name.centers"))
                return RadialBasis(centers, width, rate=rate, batch_size=batch_size, reduce=values["reduce"])
        if values["mistake"] != "none":
            return Planted(rate, batch_size, values["reduce"], mistake=values["mistake"])
        return Descent(rate, batch_size, values["reduce"])

    def _config(self) -> Config:
        values = self.values
        return Config(
            hidden=tuple(int(size) for size in values["hidden"].split(",") if size),
            activation=values["activation"],
            output=values["output"],
            loss=values["loss"],
            l2=float(values["l2"]),
            epochs=int(values["epochs"]),
            seed=int(values["seed"]),
            shuffle=values["shuffle"] == "on",
            train_biases=values["biases"] == "trained",
            method=self._method(),
            biases=values["biases"] != "absent",
            epsilon={"epsilon": float(values["epsilon"]), "zeros": 0.0}.get(values["init"]),
            stop_change=float(values["stop_change"]) if values["stop_change"] else None,
            stop_error=float(values["stop_error"]) if values["stop_error"] else None,
        )
