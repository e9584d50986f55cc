"""Conjugate gradient and L-BFGS, from SciPy, on the unrolled parameters: the course's fmincg and fminunc.

Backpropagation only supplies the gradient. These choose their own direction and step, so they have no learning rate.
"""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from importlib import import_module
from queue import SimpleQueue
from threading import Thread
from typing import Any, ClassVar

import numpy as np

from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.methods.base import Epoch, Method, Update
from bpviz.engine.network import Network
from bpviz.engine.objective import Objective

_NO_LIMIT = 10**9  # the caller stops the search


@dataclass(frozen=True)
class ScipyMethod(Method):
    """A method of `scipy.optimize.minimize`. An epoch is one iteration, and the state is the running search."""

    scipy_name: ClassVar[str]
    options: ClassVar[dict[str, float]]
    replayable = False
    counts_iterations = True
    needs_scipy = True

    def updates(self, objective: Objective, net: Network, state: Any, epoch: Epoch) -> Iterator[Update]:
        if not isinstance(state, Generator):  # a search cannot be saved, so a loaded run first repeats it
            state = self._search(objective)
            for _ in zip(range(epoch.number - 1), state, strict=False):
                yield net, state, None
        if iterate := next(state, None):
            yield iterate, state, None

    def _search(self, objective: Objective) -> Generator[Network, None, None]:
        tried = objective.start

        def cost_and_gradient(vector: Array) -> tuple[float, Array]:
            nonlocal tried
            tried = tried.roll(vector)
            return objective.cost(tried), objective.zero_frozen(objective.gradient(tried))

        for vector in self._iterates(cost_and_gradient, tried.unroll()):
            # An iterate is nearly always the last point tried, whose forward pass the objective still has.
            yield tried if np.array_equal(tried.parameters, vector) else tried.roll(vector)

    def _iterates(self, objective: Callable[[Array], tuple[float, Array]], start: Array) -> Iterator[Array]:
        """Yield the parameters after each iteration, until SciPy finds no step that lowers the cost.

        SciPy cannot pause, so it runs in its own thread, which waits until the next iterate is requested.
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
                minimize(objective, start, jac=True, method=self.scipy_name, callback=hand_over, options=self.options)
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
class ConjugateGradient(ScipyMethod):
    """SciPy's nonlinear conjugate gradient (Polak and Ribière). It takes no arguments.

    Each search direction combines the new gradient with the previous direction. An epoch is one iteration.
    """

    name, scipy_name = "cg", "CG"
    options: ClassVar = {"maxiter": _NO_LIMIT, "gtol": 1e-9}


@dataclass(frozen=True)
class LBFGS(ScipyMethod):
    """SciPy's L-BFGS. It takes no arguments.

    It estimates the cost's curvature from the last ten gradients. An epoch is one iteration.
    """

    name, scipy_name = "lbfgs", "L-BFGS-B"
    options: ClassVar = {"maxiter": _NO_LIMIT, "maxfun": _NO_LIMIT, "gtol": 1e-9, "ftol": 1e-14}
