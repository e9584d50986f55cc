"""Runs a program again while one of its lines is edited, and compares its update with the measurements."""

from collections.abc import Sequence

import numpy as np

from bpviz.diagnosis.lines.tracing import Trace
from bpviz.diagnosis.program import fits
from bpviz.diagnosis.program.calls import Program
from bpviz.diagnosis.program.measurements import Measurement, update_at
from bpviz.diagnosis.trees import UnusableError
from bpviz.engine.arrays import Array


class ProgramRerun:
    """The `Rerun` of `debug`. An update is right if it follows the gradient of one of these `losses`."""

    def __init__(
        self, program: Program, measured: Sequence[Measurement], losses: Sequence[fits.Entries], only_signs: bool
    ) -> None:
        self._follows = fits.has_right_signs if only_signs else fits.descends
        self._program, self._measured, self._losses = program, measured, losses
        with Trace() as forward:
            program.predict(program.at(measured[0].update.point))
        self.forward = forward.statements

    def trace(self) -> Trace:
        """Of one update, at the first set of weights."""
        self._program.update(self._program.at(self._measured[0].update.point), trace := Trace())
        return trace

    def is_right(self) -> bool:
        """Most edits fail at the first set of weights, so the others are tried only after that."""
        losses, changes = self._losses, np.empty(0)
        for one in self._measured:
            if (change := self._change(one)) is None:
                return False
            changes = np.concatenate([changes, change[one.checked]])
            losses = [loss for loss in losses if self._follows(loss.only(slice(len(changes)))._replace(change=changes))]
            if not losses:
                return False
        return self._same_outputs()

    def changed_blocks(self) -> set[str] | None:
        """At the first set of weights."""
        if (change := self._change(self._measured[0])) is None:
            return None
        differs = ~np.isclose(change, self._measured[0].update.change, rtol=1e-9, atol=0) & self._same_outputs()
        return {self._program.names[block] for block in np.unique(self._program.blocks[differs])}

    def _same_outputs(self) -> bool:
        outputs = (self._program.predict(self._program.at(one.update.point)) for one in self._measured)
        try:
            return all(map(np.array_equal, outputs, (one.outputs for one in self._measured)))
        except UnusableError:
            return False

    def _change(self, measured: Measurement) -> Array | None:
        try:
            change = update_at(self._program, measured.update.point).change
        except Exception:  # noqa: BLE001 (an edit can leave anything in the place of a parameter)
            return None
        return change if np.isfinite(change).all() else None
