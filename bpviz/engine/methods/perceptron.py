"""The perceptron rule, w += l (T - O) x, for units that are either on or off."""

from dataclasses import dataclass, field

from bpviz.engine.methods.descent import Descent


@dataclass(frozen=True)
class PerceptronRule(Descent):
    """Case update with the plain miss T - O as the error. It is not a gradient: a step has no slope to follow."""

    rate: float = 0.1
    batch_size: int | None = field(default=1, init=False, repr=False)
    reduce: str = field(default="mean", init=False, repr=False)
