"""Adam (Kingma and Ba, 2015), with PyTorch's defaults: each parameter's step is scaled by its own recent gradients."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from bpviz.engine.arrays import Array
from bpviz.engine.methods.descent import Descent

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


@dataclass(frozen=True)
class Adam(Descent):
    """The Adam optimiser, with β₁ = 0.9, β₂ = 0.999 and ε = 1e-8.

    For each parameter it keeps m, a moving average of the gradient, and v, one of its square. t counts the updates.

    Args:
        rate: The learning rate.
        batch_size: The rows in one update; None for all of them.
        reduce: "mean" or "sum": how the gradients of a batch's rows are combined.

    Raises:
        InputError: If an argument is out of range or of the wrong type.
    """

    rate: float = 0.01
    batch_size: int | None = 10
    momentum: float = field(default=0.0, init=False, repr=False)

    name = "adam"
    state_names = ("m", "v", "t")
    constants: ClassVar = {"beta1": BETA1, "beta2": BETA2, "epsilon": EPSILON}

    @property
    def formulas(self) -> Mapping[str, str]:
        return {
            "t": "t + 1",
            "m": "beta1 * m + (1 - beta1) * g",
            "v": "beta2 * v + (1 - beta2) * g**2",
            "m_hat": "new_m / (1 - beta1**new_t)",
            "v_hat": "new_v / (1 - beta2**new_t)",
            "change": "-rate * m_hat / (sqrt(v_hat) + epsilon)",
        }

    def change(self, state: Array, gradient: Array) -> tuple[Array, Array]:
        """The new state and the change. m and v start at 0 and so are too small; dividing by 1 - βᵗ corrects that."""
        m, v, t = state[0], state[1], state.item(2, 0) + 1
        m = BETA1 * m + (1 - BETA1) * gradient  # eq: adam-m
        v = BETA2 * v + (1 - BETA2) * gradient**2  # eq: adam-v
        m_hat = m / (1 - BETA1**t)  # eq: adam-m_hat
        v_hat = v / (1 - BETA2**t)  # eq: adam-v_hat
        change = -self.rate * m_hat / (np.sqrt(v_hat) + EPSILON)  # eq: adam-change
        state = np.empty_like(state)
        state[0], state[1], state[2] = m, v, t
        return state, change
