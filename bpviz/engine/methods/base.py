"""The base class of training methods. Other code reads a method's attributes, and never tests which method it is."""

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
    """Everything that an epoch's random choices depend on, so that it can be replayed by itself."""

    number: int  # from 1
    seed: int
    shuffle: bool
    offset: int  # the epoch at which a fork began, so that it draws the same random numbers as its parent


class Design(NamedTuple):
    """What `Config` says about the initial network: its shape, its activations and how its weights are drawn."""

    layers: tuple[int, ...]
    activation: str | tuple[str, ...]
    output: str
    biases: bool
    seed: int
    epsilon: float | None
    init: str


# The network and the method's state after one update. If backpropagation on a batch made the update, the third item
# has that batch's signals, errors and dropout masks.
Update = tuple[Network, Any, tuple[Signals, list[Array], tuple[Array, ...]] | None]


@dataclass(frozen=True)
class Method:
    """A way to train a network. A subclass with a `name` is registered in `METHODS`.

    Its dataclass fields are its settings. They are checked against `ranges`, and saved and linked under their names.
    """

    name: ClassVar[str]  # in links and saved runs
    ranges: ClassVar[tuple[Range, ...]] = ()
    replayable: ClassVar[bool] = True  # if not, its state cannot be stored, so a run keeps every epoch's parameters
    layered: ClassVar[bool] = True  # it trains an ordinary network, and so can continue another such method's run
    uses_gradient: ClassVar[bool] = True
    takes_dropout: ClassVar[bool] = False
    has_mistake: ClassVar[bool] = False  # a deliberate one, which its setting `mistake` names
    counts_iterations: ClassVar[bool] = False  # the dashboard calls its epochs iterations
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
        """The names of the constructor's arguments."""
        return [field.name for field in fields(cls) if field.init]

    def settings(self) -> dict[str, Any]:
        """The constructor's arguments that give an equal method."""
        return {name: getattr(self, name) for name in self.setting_names()}

    @property
    def state_names(self) -> tuple[str, ...]:
        """The names of the values that it keeps for each parameter between updates, such as a velocity."""
        return ()

    @property
    def passes(self) -> int:
        """About how many passes over the rows an epoch takes, for estimating its time."""
        return 3

    def initial_network(self, design: Design, _x: Array) -> Network:
        """The seeded network to start from when the caller gives none."""
        check_layers(design.layers, design.biases)
        weights, biases = initial_parameters(design.layers, design.seed, design.epsilon, design.init)
        return Network(weights, biases if design.biases else None, design.activation, design.output)

    def adopt(self, start: Network) -> Network:
        """The network to train, given a starting one. Raises an `InputError` if this method cannot train it."""
        if start.is_radial:
            raise InputError("radial_start")
        if start.has_steps and self.uses_gradient:
            raise InputError("no_slope")
        return start

    def check(self, objective: Objective) -> None:
        """Raise an `InputError` if this method cannot be used with the objective."""

    def batches(self, rows: int) -> range:
        """The position in an epoch's row order at which each batch begins. The range's step is the batch size."""
        return range(0, rows, rows)

    def order(self, rows: int, _epoch: Epoch) -> Indices:
        """The indices of the rows, in the order in which an epoch takes them."""
        return np.arange(rows)

    def backward(self, net: Network, signals: Signals, target: Array, loss: Loss) -> list[Array]:
        """The errors of every layer but the input, as this method computes them."""
        return backprop.backward(net, signals, target, loss)

    def gradient(self, objective: Objective, net: Network, outputs: list[Array], errors: list[Array]) -> Array:
        """A batch's mean gradient with the penalty's added, as this method computes it."""
        return objective.batch_gradient(net, outputs, errors)

    def updates(self, objective: Objective, net: Network, state: Any, epoch: Epoch) -> Iterator[Update]:
        """Yield each update of one epoch, or nothing if the method has converged. Training and replay both call this.

        `state` has a row for each of `state_names`, and is all 0 at the start. Neither it nor `net` is changed in
        place. The yielded network may be the same object each time, changed in place until the epoch ends.
        """
        raise NotImplementedError

    def curves(self, _cost: Array) -> dict[str, Array]:
        """This method's own values for each epoch, by name, to plot beside the cost."""
        return {}
