"""Regularisation: a penalty on large weights that is added to the cost."""

from dataclasses import dataclass, field

import numpy as np

from bpviz.engine.arrays import Array, Mask


@dataclass(frozen=True)
class Penalty:
    """The L2 penalty λ/(2m) Σ w², plus the L1 penalty λ₁/m Σ |w|. It is false if both strengths are 0."""

    l2: float  # λ
    l1: float  # λ₁
    m: int  # the number of training rows, whatever the size of a batch
    penalised: Mask = field(compare=False)  # which parameters count: the trainable weights, and no biases

    def __bool__(self) -> bool:
        return self.l2 > 0 or self.l1 > 0

    @property
    def strengths(self) -> dict[str, float]:
        """λ and λ₁, by the names of their settings."""
        return {"l2": self.l2, "l1": self.l1}

    def cost(self, parameters: Array) -> float:
        """What it adds to the cost of a network with these parameters."""
        cost = 0.0
        if self.l2:
            cost += self.l2 / (2 * self.m) * float((parameters[self.penalised] ** 2).sum())
        if self.l1:
            cost += self.l1 / self.m * float(abs(parameters[self.penalised]).sum())
        return cost

    def gradient(self, parameters: Array) -> Array:
        """What it adds to the gradient: (λ/m) w + (λ₁/m) sign(w) for a penalised weight, and 0 for the rest."""
        l2, l1, m = self.l2, self.l1, self.m
        weights = np.where(self.penalised, parameters, 0.0)
        penalty_gradient = l2 / m * weights  # eq: l2
        if l1:
            penalty_gradient += l1 / m * np.sign(weights)  # eq: l1
        return penalty_gradient

    def has_kink(self, parameters: Array, index: int, epsilon: float) -> bool:
        """Whether moving one parameter by ε takes it across the kink that |w| has at 0."""
        return bool(self.l1 and self.penalised[index] and 0 < abs(parameters[index]) < epsilon)
