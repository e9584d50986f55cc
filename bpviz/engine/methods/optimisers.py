"""Conjugate gradient and L-BFGS, from SciPy, on the unrolled parameters: the course's fmincg and fminunc.

Backpropagation only supplies the gradient. These choose their own direction and step, so they have no learning rate.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from importlib import import_module
from queue import SimpleQueue
from threading import Thread
from typing import ClassVar

from bpviz.engine.arrays import Array, allow_overflow

_ENDLESS = 10**9  # the caller ends the search


@dataclass(frozen=True)
class Optimiser:
    """A method of `scipy.optimize.minimize`."""

    name: ClassVar[str]
    options: ClassVar[dict[str, float]]

    def iterates(
        self, cost_and_gradient: Callable[[Array], tuple[float, Array]], start: Array
    ) -> Generator[Array, None, None]:
        """The parameters after each iteration, until no step goes further down.

        SciPy cannot pause, so it runs in a thread of its own, which waits whenever nobody is asking for an iterate.
        """
        minimize = import_module("scipy.optimize").minimize  # it is slow to import, and most runs never need it
        found: SimpleQueue[Array | Exception | None] = SimpleQueue()
        wanted: SimpleQueue[bool] = SimpleQueue()

        def hand_over(vector: Array) -> None:
            found.put(vector.copy())
            if not wanted.get():
                raise StopIteration

        @allow_overflow()
        def search() -> None:
            try:
                minimize(cost_and_gradient, start, jac=True, method=self.name, callback=hand_over, options=self.options)
                found.put(None)
            except Exception as error:  # noqa: BLE001 (it is raised again in the caller's thread)
                found.put(error)

        Thread(target=search, daemon=True).start()
        try:
            while (result := found.get()) is not None:
                if isinstance(result, Exception):
                    raise result
                yield result
                wanted.put(True)
        finally:
            wanted.put(False)


@dataclass(frozen=True)
class ConjugateGradient(Optimiser):
    """Each direction mixes the new gradient with the direction before (Polak and Ribière)."""

    name = "CG"
    options: ClassVar = {"maxiter": _ENDLESS, "gtol": 1e-9}


@dataclass(frozen=True)
class LBFGS(Optimiser):
    """Estimates the cost's curvature from the last ten gradients."""

    name = "L-BFGS-B"
    options: ClassVar = {"maxiter": _ENDLESS, "maxfun": _ENDLESS, "gtol": 1e-9, "ftol": 1e-14}
