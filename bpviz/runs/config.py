"""`Config`: every setting of a run, apart from its data. A setting is declared here, and only here."""

from dataclasses import dataclass, fields, replace
from typing import Any

from bpviz.data.dataset import Dataset
from bpviz.engine.activations import HIDDEN_UNITS, OUTPUT_UNITS, hidden_kinds
from bpviz.engine.losses import LOSS_NAMES, check_targets, loss_for
from bpviz.engine.methods.base import Design, Method
from bpviz.engine.methods.descent import Descent
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective
from bpviz.engine.penalty import Penalty
from bpviz.engine.randomness import INITS, SEED
from bpviz.errors import InputError
from bpviz.runs.declarations import checked, setting
from bpviz.validation import MAX_EPOCHS, Range, hidden_sizes, one_of, quote, require

EPOCHS = Range("epochs", 0, MAX_EPOCHS, whole=True)
EPSILON = Range("epsilon", 0, 1e6)


def _activations(activation: Any) -> str | tuple[str, ...]:
    """One name, or a tuple of them. Their number is checked with the network, since a `start` may decide the layers."""
    if isinstance(activation, list | tuple):
        return hidden_kinds(activation, len(activation))
    return one_of("activation", activation, HIDDEN_UNITS)


def _method(method: object) -> Method:
    if not isinstance(method, Method):
        raise InputError("method", value=quote(method))
    return method


@dataclass(frozen=True)
class Config:
    """The network to build, and how to train it.

    Args:
        hidden: The number of units in each hidden layer; () for no hidden layer.
        activation: "sigmoid", "tanh", "relu", "leaky_relu" or "linear", for all hidden layers or one for each.
        output: The output units: "sigmoid", "tanh", "linear" or "softmax".
        loss: "squared" or "cross_entropy".
        l2: The strength λ of the L2 penalty, λ/(2m) Σ w², where m is the number of training rows.
        epochs: Training stops after this many epochs at the latest.
        seed: Decides the initial weights, the order of the rows and every other random choice.
        shuffle: Whether each epoch takes the rows in a new order.
        train_biases: If False, the biases keep their initial values.
        method: How the weights are found, such as `Descent(rate=0.1)` or `Adam()`.
        biases: If False, the network has no biases.
        epsilon: The initial weights and biases lie in ±epsilon, so 0 gives zeros. None scales it by the layers' sizes.
        stop_change: Stop after an epoch in which no update changed a parameter by this much.
        stop_error: Stop when at most this share of the training rows is misclassified.
        dropout: The probability that a hidden unit is dropped for one row of an update.
        l1: The strength λ₁ of the L1 penalty, λ₁/m Σ |w|.
        init: "scaled" for uniform initial weights (see `epsilon`), or "he" or "xavier" for normal ones.

    Raises:
        InputError: If a value is out of range or of the wrong type, or if two settings contradict each other.
    """

    hidden: tuple[int, ...] = setting((4,), hidden_sizes)
    activation: str | tuple[str, ...] = setting("sigmoid", _activations)
    output: str = setting("sigmoid", tuple(OUTPUT_UNITS))
    loss: str = setting("squared", LOSS_NAMES)
    l2: float = setting(0.0, Range("l2", 0, 1e12))
    epochs: int = setting(500, EPOCHS)
    seed: int = setting(0, SEED)
    shuffle: bool = True
    train_biases: bool = True
    method: Method = setting(Descent(), _method)  # noqa: RUF009 (a method is immutable)
    biases: bool = True
    epsilon: float | None = setting(None, EPSILON)
    stop_change: float | None = setting(None, Range("stop_change", 0, 1e6, above_low=True))
    stop_error: float | None = setting(None, Range("stop_error", 0, 1))
    dropout: float = setting(0.0, Range("dropout", 0, 1, below_high=True))
    l1: float = setting(0.0, Range("l1", 0, 1e12))
    init: str = setting("scaled", INITS)

    def __post_init__(self) -> None:
        for declaration in fields(self):
            object.__setattr__(self, declaration.name, checked(declaration, getattr(self, declaration.name)))
        if self.init != "scaled" and self.epsilon is not None:
            raise InputError("init_epsilon", init=self.init)
        loss_for(self.output, self.loss)  # refuses a loss that does not suit the output units

    def initial_network(self, data: Dataset) -> Network:
        """The network that training starts from: seeded, and with the inputs and outputs that `data` needs."""
        layers = (data.x.shape[1], *self.hidden, data.y.shape[1])
        design = Design(layers, self.activation, self.output, self.biases, self.seed, self.epsilon, self.init)
        return self.method.initial_network(design, data.x)

    def for_network(self, net: Network) -> "Config":
        """A copy of these settings with the layers, biases and activations of `net`."""
        activation = self.activation if net.is_radial else net.activation
        biases = net.biases is not None
        return replace(self, hidden=net.layers[1:-1], biases=biases, activation=activation, output=net.output)


@dataclass(frozen=True)
class LoggedConfig(Config):
    """The settings of a user's own loop, whose layers may be wider or more than those that bpviz trains."""

    hidden: tuple[int, ...] = setting((4,), lambda sizes: tuple(map(int, sizes)))


def objective_for(net: Network, data: Dataset, config: Config) -> Objective:
    """The objective for training `net` on `data`. Raises an `InputError` if they or the loss do not fit together."""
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
