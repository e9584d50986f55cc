"""Everything that decides a run, apart from its data."""

from dataclasses import dataclass, field, replace

from bpviz.data.dataset import Dataset
from bpviz.engine.activations import OUTPUT_UNITS, hidden_kinds
from bpviz.engine.dropout import DROPOUT
from bpviz.engine.losses import check_targets, loss_for
from bpviz.engine.methods.base import Design, Method
from bpviz.engine.methods.descent import Descent
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective
from bpviz.engine.penalty import Penalty
from bpviz.engine.randomness import INITS, SEED
from bpviz.errors import InputError
from bpviz.validation import MAX_EPOCHS, Range, flag, hidden_sizes, one_of, quote, require

L2 = Range("l2", 0, 1e12)
L1 = Range("l1", 0, 1e12)
EPOCHS = Range("epochs", 0, MAX_EPOCHS, whole=True)
EPSILON = Range("epsilon", 0, 1e6)
STOP_CHANGE = Range("stop_change", 0, 1e6, above_low=True)
STOP_ERROR = Range("stop_error", 0, 1)


@dataclass(frozen=True)
class Config:
    """The network to build, and how to train it."""

    hidden: tuple[int, ...] = (4,)
    activation: str | tuple[str, ...] = "sigmoid"  # for all hidden layers, or for each
    output: str = "sigmoid"
    loss: str = "squared"
    l2: float = 0.0
    epochs: int = 500
    seed: int = 0
    shuffle: bool = True
    train_biases: bool = True
    method: Method = field(default_factory=Descent)
    biases: bool = True
    epsilon: float | None = None  # initial weights lie in ±ε; None scales ε by layer size, and 0 gives zeros
    stop_change: float | None = None  # stop when every |Δw| of an epoch is below this
    stop_error: float | None = None  # stop when at most this share of the training rows is misclassified
    dropout: float = 0.0
    l1: float = 0.0
    init: str = "scaled"  # or "he" or "xavier"

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", hidden_sizes(self.hidden))
        each = isinstance(self.activation, list | tuple)  # their number is checked with the network, which may be given
        kinds = hidden_kinds(self.activation, len(self.activation) if each else 1)
        object.__setattr__(self, "activation", kinds if each else kinds[0])
        if one_of("init", self.init, INITS) != "scaled" and self.epsilon is not None:
            raise InputError("init_epsilon", init=self.init)
        loss_for(one_of("output", self.output, OUTPUT_UNITS), self.loss)
        optional = [bounds for bounds in (EPSILON, STOP_CHANGE, STOP_ERROR) if getattr(self, bounds.name) is not None]
        for bounds in (L2, L1, DROPOUT, EPOCHS, SEED, *optional):
            object.__setattr__(self, bounds.name, bounds.check(getattr(self, bounds.name)))
        for name in ("shuffle", "train_biases", "biases"):
            object.__setattr__(self, name, flag(name, getattr(self, name)))
        if not isinstance(self.method, Method):
            raise InputError("method", value=quote(self.method))

    def initial_network(self, data: Dataset) -> Network:
        """The seeded network that fits this data."""
        layers = (data.x.shape[1], *self.hidden, data.y.shape[1])
        design = Design(layers, self.activation, self.output, self.biases, self.seed, self.epsilon, self.init)
        return self.method.initial_network(design, data.x)

    def around(self, start: Network) -> "Config":
        """These settings with the shape and units of a network."""
        activation = self.activation if start.is_radial else start.activation
        shape = replace(self, hidden=start.layers[1:-1], biases=start.biases is not None)
        return replace(shape, activation=activation, output=start.output)


def objective_for(net: Network, data: Dataset, config: Config) -> Objective:
    """The cost to lower, once the network, the data and the loss are known to fit each other."""
    require("net", net, Network)
    require("data", data, Dataset)
    if net.layers[0] != data.x.shape[1]:
        raise InputError("input_width", network=net.layers[0], data=data.x.shape[1])
    if net.layers[-1] != data.y.shape[1]:
        raise InputError("output_width", network=net.layers[-1], data=data.y.shape[1])
    loss = loss_for(net.output, config.loss)
    check_targets(data.y, net.output, config.loss)
    penalty = Penalty(config.l2, config.l1, len(data.x), net.trainable(biases=False))
    return Objective(net, data.x, data.y, loss, penalty, net.trainable(biases=config.train_biases), config.dropout)
