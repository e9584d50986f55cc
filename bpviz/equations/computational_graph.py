"""The computational graph from one weight to one row's loss.

A node has a value, and the loss's derivative with respect to that value. An arrow has the local derivative: that of
its head with respect to its tail. So a node's derivative is the sum, over its arrows, of local derivative times the
head's derivative.
"""

from typing import NamedTuple

import numpy as np

from bpviz.equations import equations
from bpviz.equations.formula import RESULT_DIGITS, write
from bpviz.equations.working import Working
from bpviz.text import t

MAX_PATHS = 3  # with more, the two that matter most are drawn, and the others as one


class Node(NamedTuple):
    """An operation, with the symbol and the value of its result. It is drawn at a `column` of one of the paths."""

    operation: str
    symbol: str
    value: float | None
    gradient: float
    column: int
    path: int | None  # None for a node that all paths share


class Arrow(NamedTuple):
    """Joins two nodes, by their indices. One that `skips` stands for several operations."""

    tail: int
    head: int
    derivative: float | None
    skips: bool = False


class ComputationalGraph:
    """The nodes from a weight to the loss, which is the first of `nodes`. Layers after the next one are skipped."""

    def __init__(self, work: Working, layer: int, source: int, unit: int) -> None:
        self._work = work
        self.nodes = [Node(work.names.general["E"], work.names.general["E"], work.loss, 1.0, 0, None)]
        self.arrows: list[Arrow] = []
        weight, given = work.parameter((layer, source, unit)), work.outputs[layer - 1][source]
        start = self._add(Node("", weight.symbol, weight.number, given * work.gradients[layer][unit], 0, None))
        net_input = self._weighted_sum(start, given, weight.number * given, layer, unit, None)
        if layer == work.output_layer:
            self._to_loss(net_input, unit, None)
        else:
            self._branch(layer, unit, net_input)
        self.nodes[0] = self.nodes[0]._replace(column=max(node.column for node in self.nodes) + 1)

    def describe(self) -> dict[str, object]:
        """The graph as Step draws it, with its numbers as text."""

        def text(value: float | None) -> str:
            return "" if value is None else write(value, RESULT_DIGITS)

        paths = 1 + max(node.path or 0 for node in self.nodes)
        keys = ["graph", *["graph_paths"] * (paths > 1), *["graph_skips"] * any(one.skips for one in self.arrows)]
        return {
            "nodes": [one._asdict() | {"value": text(one.value), "gradient": text(one.gradient)} for one in self.nodes],
            "arrows": [one._asdict() | {"derivative": text(one.derivative)} for one in self.arrows],
            "paths": paths,
            "note": " ".join(t(f"say.{key}", self._work.lang) for key in keys),
        }

    def _add(self, node: Node, tail: int | None = None, derivative: float | None = None) -> int:
        """Add a node, and an arrow to it. Its column counts from the arrow's tail."""
        if tail is not None:
            node = node._replace(column=self.nodes[tail].column + node.column)
            self.arrows.append(Arrow(tail, len(self.nodes), derivative))
        self.nodes.append(node)
        return len(self.nodes) - 1

    def _weighted_sum(self, tail: int, factor: float, product: float, layer: int, unit: int, path: int | None) -> int:
        """Add the product of a node's value and a factor, and the net input that it is a term of."""
        net_input, gradient = self._work.net_input(layer, unit), self._work.gradients[layer][unit]
        times = self._add(Node("×", "", product, gradient, 1, path), tail, factor)
        return self._add(Node("+", net_input.symbol, net_input.number, gradient, 1, path), times, 1.0)

    def _activation(self, tail: int, layer: int, unit: int, gradient: float, path: int | None) -> int:
        output, derivative = self._work.output(layer, unit), equations.derivative(self._work, layer, unit).result
        return self._add(Node("g", output.symbol, output.number, gradient, 1, path), tail, derivative.number)

    def _branch(self, layer: int, unit: int, net_input: int) -> None:
        """Add a hidden unit's output, and a path from it through each unit of the next layer."""
        work = self._work
        weights, output = work.before[layer + 1][unit + 1], work.outputs[layer][unit]
        terms = weights * work.gradients[layer + 1]
        fork = self._activation(net_input, layer, unit, float(terms.sum()), None)
        order = np.argsort(-np.abs(terms), kind="stable")
        drawn = sorted(order[: MAX_PATHS if len(terms) <= MAX_PATHS else MAX_PATHS - 1].tolist())
        for path, target in enumerate(drawn):
            end = self._weighted_sum(fork, weights[target], weights[target] * output, layer + 1, target, path)
            if layer + 1 == work.output_layer:
                self._to_loss(end, target, path)
            else:
                self.arrows.append(Arrow(end, 0, self.nodes[end].gradient, skips=True))
        if len(rest := order[len(drawn) :]):
            name = t("step.more_paths", work.lang, count=len(rest))
            others = self._add(Node("Σ", name, None, float(terms[rest].sum()), 1, len(drawn)), fork, 1.0)
            self.arrows.append(Arrow(others, 0, self.nodes[others].gradient, skips=True))

    def _to_loss(self, net_input: int, unit: int, path: int | None) -> None:
        """Add the way from an output unit's net input to the loss.

        It is one arrow for a softmax, whose outputs all depend on that net input, and for a sigmoid with cross-entropy
        whose derivative has rounded to 0.
        """
        work, layer, gradient = self._work, self._work.output_layer, self.nodes[net_input].gradient
        squared = work.run.config.loss == "squared"
        slope = 0.0 if work.net.output == "softmax" else equations.derivative(work, layer, unit).result.number
        if work.net.output == "softmax" or not (squared or slope > 1e-10):
            self.arrows.append(Arrow(net_input, 0, gradient, skips=True))
            return
        by_output = work.outputs[layer][unit] - work.targets[unit] if squared else gradient / slope
        self.arrows.append(Arrow(self._activation(net_input, layer, unit, by_output, path), 0, by_output))
