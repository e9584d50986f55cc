"""What a method is. Everything else asks a method for these traits, and never which method it is."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, ClassVar, NamedTuple

import numpy as np

from bpviz.engine import backprop
from bpviz.engine.arrays import Array, Indices
from bpviz.engine.backprop import Signals
from bpviz.engine.losses import Loss
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective
from bpviz.engine.randomness import initial_parameters
from bpviz.errors import InputError
from bpviz.validation import Range, check_layers

METHODS: dict[str, type["Method"]] = {}


class Epoch(NamedTuple):
    """All that an epoch's random choices depend on, so that it can be replayed alone."""

    number: int  # from 1
    seed: int
    shuffle: bool
    offset: int  # a fork draws its random numbers as the run that it came from would have


class Design(NamedTuple):
    """The network that was asked for."""

    layers: tuple[int, ...]
    activation: str | tuple[str, ...]
    output: str
    biases: bool
    seed: int
    epsilon: float | None
    init: str


# The network and the method's state after one change, and the pass that led to it, if one did:
# its signals, its errors and its dropout masks.
Update = tuple[Network, Any, tuple[Signals, list[Array], tuple[Array, ...]] | None]


@dataclass(frozen=True)
class Method:
    """Its fields are its settings. They are checked against `ranges`, saved by name, and set by the same names."""

    name: ClassVar[str]  # in links and saved runs
    ranges: ClassVar[tuple[Range, ...]] = ()
    replayable: ClassVar[bool] = True  # if not, its state cannot be kept, so every epoch's parameters are
    layered: ClassVar[bool] = True  # it trains any layered network, and can take over another such method's
    uses_gradient: ClassVar[bool] = True
    takes_dropout: ClassVar[bool] = False
    has_mistake: ClassVar[bool] = False  # on purpose, which its setting `mistake` names
    counts_iterations: ClassVar[bool] = False  # that is what its epochs are called
    needs_scipy: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            METHODS[cls.name] = cls

    def __post_init__(self) -> None:
        for bounds in self.ranges:
            if (value := getattr(self, bounds.name)) is not None or not bounds.optional:
                object.__setattr__(self, bounds.name, bounds.check(value))

    @classmethod
    def setting_names(cls) -> list[str]:
        """The arguments that it takes."""
        return [field.name for field in fields(cls) if field.init]

    def settings(self) -> dict[str, Any]:
        """The arguments that make this method again."""
        return {name: getattr(self, name) for name in self.setting_names()}

    @property
    def state_names(self) -> tuple[str, ...]:
        """What it remembers of each parameter. Checkpoints keep these."""
        return ()

    @property
    def passes(self) -> int:
        """About how many passes over the rows an epoch takes, for sizing the work."""
        return 3

    def initial_network(self, design: Design, _x: Array) -> Network:
        """The seeded network that it starts from, unless one is given."""
        check_layers(design.layers, design.biases)
        weights, biases = initial_parameters(design.layers, design.seed, design.epsilon, design.init)
        return Network(weights, biases if design.biases else None, design.activation, design.output)

    def adopt(self, start: Network) -> Network:
        """The given network as this method trains it, or an error that says why it cannot."""
        if start.is_radial:
            raise InputError("radial_start")
        if start.has_steps and self.uses_gradient:
            raise InputError("no_slope")
        return start

    def check(self, objective: Objective) -> None:
        """Refuse a task that makes no sense for it."""

    def batches(self, rows: int) -> range:
        """Where in an epoch's order each batch begins. The range's step is the size of a batch."""
        return range(0, rows, rows)

    def order(self, rows: int, _epoch: Epoch) -> Indices:
        """The rows in the order in which an epoch takes them."""
        return np.arange(rows)

    def backward(self, net: Network, signals: Signals, target: Array, loss: Loss) -> list[Array]:
        """The errors of every layer but the input, as this method computes them."""
        return backprop.backward(net, signals, target, loss)

    def gradient(self, objective: Objective, net: Network, outputs: list[Array], errors: list[Array]) -> Array:
        """A batch's mean gradient, as this method computes it."""
        return objective.batch_gradient(net, outputs, errors)

    def updates(self, objective: Objective, net: Network, state: Any, epoch: Epoch) -> Iterator[Update]:
        """Each change of one epoch; none if it has nowhere to go. Training and replay both call this.

        The state has a row for each of `state_names`, and is all 0 at first. Neither it nor `net` is changed in place.
        What is yielded may be one copy of the network, changed again and again until the epoch ends.
        """
        raise NotImplementedError

    def curves(self, _cost: Array) -> dict[str, Array]:
        """Scores of its own for each epoch, to plot beside the cost."""
        return {}
