"""The usual networks and mistakes, which are tried on a user's numbers in order to name what their code does."""

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import product

import numpy as np

from bpviz.diagnosis.report import Block, say
from bpviz.engine.activations import HIDDEN_UNITS, OUTPUT_UNITS
from bpviz.engine.arrays import Array
from bpviz.engine.backprop import Signals
from bpviz.engine.losses import Loss, loss_for
from bpviz.engine.mistaken_backprop import MistakenPass, NotApplicableError, Replacement
from bpviz.engine.mistakes import MISTAKES
from bpviz.engine.network import Network
from bpviz.text import Message, catalogue

UNITS = tuple(name for name in HIDDEN_UNITS if name != "step")
OUTPUTS_AND_LOSSES = (
    ("sigmoid", "squared"),
    ("sigmoid", "cross_entropy"),
    ("softmax", "cross_entropy"),
    ("linear", "squared"),
    ("softmax", "squared"),
    ("tanh", "squared"),
)
_SYMBOLS = {"I": "z", "O": "a", "Err": "δ", "w": "W", "bias": "b", "l": "η"}  # those of the mistakes' formulas


def hinge_error(output: Array, target: Array) -> Array:
    """−∂E/∂O of the hinge loss, max(0, 1 − T O). A target of 0 counts as −1."""
    sign = np.where(target > 0, 1.0, -1.0)
    return sign * (sign * output < 1)


def _hinge_cost(_net_input: Array, output: Array, target: Array) -> float:
    return float(np.maximum(1 - np.where(target > 0, output, -output), 0).sum())


def loss_named(output: str, loss: str) -> Loss:
    """One of the engine's losses, or the hinge loss of a linear output, which bpviz checks but does not train with."""
    return Loss(_hinge_cost, hinge_error) if (output, loss) == ("linear", "hinge") else loss_for(output, loss)


def unit_choices(layers: int, mixed: bool) -> list[tuple[str, ...]]:
    """The activations that so many hidden layers may have: the same in all or, if `mixed`, not the same."""
    if not mixed:
        return list(dict.fromkeys((kind,) * layers for kind in UNITS))
    return [kinds for kinds in product(UNITS, repeat=layers) if len(set(kinds)) > 1] if layers <= 4 else []


def with_kinds(net: Network, kinds: Sequence[str]) -> Network:
    """A network that shares the parameters of `net`, and has these activations."""
    other = copy(net)
    other.kinds, other.activation, other.output = tuple(kinds), tuple(kinds[:-1]), kinds[-1]
    other.activations = [*(HIDDEN_UNITS[kind] for kind in kinds[:-1]), OUTPUT_UNITS[kinds[-1]]]
    return other


def mistakes_in(layers: int) -> Iterator[tuple[str, Replacement]]:
    """Each form of each mistake, with its name: in each layer alone, in all hidden layers, and in all."""
    places = dict.fromkeys([*((n,) for n in range(layers)), tuple(range(layers - 1)), tuple(range(layers))])
    for name, mistake in MISTAKES.items():
        for form in mistake.forms if mistake.in_code else ():
            at_output = form.step in ("output", "output_error")
            for chosen in [(layers - 1,)] if at_output else filter(None, places):
                yield name, form._replace(layers=chosen)


def gradient(
    net: Network,
    batch: tuple[Array, Array],
    loss: str,
    mistake: Replacement | None = None,
    updated: Network | None = None,
    signals: Signals | None = None,
) -> Array:
    """The mean gradient of a batch's loss, with a mistake if one is given.

    `updated` is the network after the update, and `signals` its forward pass, if those are known.
    Raises `NotApplicableError` if this network leaves no room for the mistake.
    """
    run = MistakenPass(net, *batch, loss_named(net.output, loss), [mistake] if mistake else [])
    run.forward(signals)
    run.backward(updated=updated)
    if mistake and not run.replaced and not mistake.step.endswith("_sum"):
        raise NotApplicableError
    result = run.gradient()
    if mistake and not run.replaced:
        raise NotApplicableError
    return result


def network_words(kinds: Sequence[str], loss: str) -> Message:
    """A description of a network's activations and loss."""
    words = {"output": Message(f"table.kind.{kinds[-1]}"), "loss": Message(f"diagnose.loss.{loss}")}
    hidden = kinds[:-1] if len(set(kinds[:-1])) > 1 else kinds[:-1][:1]
    return Message(f"diagnose.described.{'layers' if hidden else 'one_layer'}", hidden=", ".join(hidden), **words)


def explained(names: Sequence[str]) -> list[Block]:
    """For each mistake: its title, its explanation if it has one, and the right and the wrong formula side by side."""
    header, blocks = [Message("diagnose.right_equation"), Message("diagnose.your_equation")], []
    for name in names:
        blocks.append(say("named", "heading", title=Message(f"mistake.{name}.title"), name=name))
        if f"mistake.{name}.what" in catalogue():
            blocks.append(Block("sentence", [[Message(f"mistake.{name}.what", **_SYMBOLS)]]))
        blocks.append(Block("table", [header, [MISTAKES[name].right, MISTAKES[name].wrong]]))
    uses_delta = any("δ" in MISTAKES[name].right for name in names)
    return [*blocks, say("symbols")] if uses_delta else blocks


def where_wrong(wrong: Sequence[str], layers: int | None) -> list[Block]:
    """Which blocks are wrong and, if they are those of so many `layers`, the last right layer on the way back."""
    blocks = [say("blocks_wrong", blocks=", ".join(wrong))]
    if not layers:
        return blocks
    first = max(int(name[1:]) for name in wrong)
    return [*blocks, say("from_output") if first == layers else say("last_right", layer=first + 1, wrong=first)]
