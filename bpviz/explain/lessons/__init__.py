"""The lessons, read from `lessons.toml`."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files

import numpy as np

from bpviz.runs.run import Run


@dataclass(frozen=True)
class Lesson:
    """An experiment and a moment, with any values that its source printed."""

    view: str
    link: Mapping[str, str]
    variants: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    controls: tuple[str, ...] = ()
    printed: Mapping[str, str] = field(default_factory=dict)
    printed_errors: Mapping[str, str] = field(default_factory=dict)

    def link_of(self, variant: str = "") -> dict[str, str]:
        """The link of a variant, or of the lesson if it has none."""
        return {**self.link, **self.variants.get(variant, {})}


LESSONS = {
    name: Lesson(**fields)
    for name, fields in tomllib.loads((files("bpviz.explain.lessons") / "lessons.toml").read_text("utf-8")).items()
}


def mean_absolute_error(run: Run, epoch: int) -> float:
    """What Trask's program prints."""
    return float(np.abs(run.data.y - run.network_at(epoch).predict(run.data.x)).mean())
