"""Names the mistake that gives a program's updates, where its network is a usual one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from bpviz.diagnosis import usual
from bpviz.diagnosis.program.measurements import Update
from bpviz.diagnosis.program.network import Equivalent
from bpviz.diagnosis.trees import is_float32
from bpviz.engine.arrays import Array
from bpviz.engine.mistaken_backprop import NotApplicableError, Replacement

MAX_COMPARED = 20_000  # parameters


def mistake_in(ours: Equivalent, target: Array, updates: Sequence[Update], losses: Sequence[str]) -> tuple[str, ...]:
    """The one mistake with which gradient descent on one of these `losses` gives every update, or nothing."""
    layout, hidden = ours.layout, ours.net.kinds[:-1]
    entries = np.random.RandomState(0).permutation(len(layout.places))[:MAX_COMPARED]
    entries = entries[layout.places[entries] >= 0]
    points = [(layout.vector(one.point), layout.vector(one.point + one.change)) for one in updates]
    nets = [(ours.net.roll(before), ours.net.roll(after)) for before, after in points]

    def explains(output: str, loss: str, mistake: Replacement) -> bool:
        for before, after in nets:
            net = usual.with_kinds(before, (*hidden, output))
            gradient = usual.gradient(net, (ours.x, target), loss, mistake, after)[entries]
            change, weights = (after.parameters - net.parameters)[entries], (net.parameters * ~net.is_bias)[entries]
            terms = -np.nan_to_num(np.column_stack([gradient, weights]), posinf=0, neginf=0)
            factors = np.linalg.lstsq(terms, change)[0]
            allowed = (2e-3 if is_float32(after.parameters) else 2e-5) * np.linalg.norm(change)
            if factors[0] <= 0 or not np.linalg.norm(terms @ factors - change) <= allowed:
                return False
        return True

    for output, loss in _outputs_and_losses(ours, losses):
        if explains(output, loss, Replacement("output", lambda _, right: right, range(len(hidden) + 1))):
            return ()  # the fault is too small for this comparison to see
        for name, mistake in usual.mistakes_in(len(hidden) + 1):
            with suppress(NotApplicableError):
                if explains(output, loss, mistake):
                    return (name,)
    return ()


def _outputs_and_losses(ours: Equivalent, losses: Sequence[str]) -> Iterator[tuple[str, str]]:
    """A program whose outputs are net inputs leaves their sigmoid or softmax to its loss."""
    for name in dict.fromkeys(losses):
        if name == "cross_entropy_of_net_inputs" and ours.net.output == "linear":
            yield from ((output, "cross_entropy") for output in ("softmax", "sigmoid"))
        elif (ours.net.output, name) in (*usual.OUTPUTS_AND_LOSSES, ("linear", "hinge")):
            yield ours.net.output, name
