"""The numbers of one row within one update, each with its symbol and in its notation's sign."""

import numpy as np

from bpviz.caching import cached_property
from bpviz.engine import backprop
from bpviz.engine.arrays import Array
from bpviz.engine.dropout import thinned
from bpviz.engine.methods.descent import Descent
from bpviz.engine.network import Network
from bpviz.equations.formula import Number
from bpviz.equations.notation import NOTATIONS
from bpviz.runs.run import Run, Step

Place = tuple[int, int | None, int]  # a parameter's layer, its source (None for a bias) and its unit


class Working:
    """Every list has an entry for each layer, and layer 0 is the input.

    Parameters are held as in Ng's Θ, transposed: row 0 has the biases, and row i + 1 the weights from unit i.
    """

    def __init__(self, run: Run, step: Step, member: int, notation: str = "han-kamber", lang: str = "en") -> None:
        self.run, self.step, self.member, self.lang = run, step, member, lang
        self.net, self.by_rows = step.before, run.descent is not None
        # A method with no updates by row is shown the gradient, which is epoch update's direction.
        self.method = run.descent or Descent(batch_size=None)
        self.first = self.net.trained_layers.start + 1  # the first layer that learns
        self.layers = self.net.layers
        self.last = len(self.layers) - 1
        self.names = NOTATIONS[notation](self.net)
        self.notation = notation
        self.subtracts = self.names.error_sign < 0  # its errors are slopes of the cost, so its update subtracts
        self.size = len(step.rows)
        self.penalty, self.dropout = run.objective.penalty, run.config.dropout
        self.has_biases = self.net.biases is not None
        self.biases_move = self.has_biases and run.config.train_biases
        self.batch_outputs = [run.data.x[step.rows], *step.outputs]
        self.batch_errors = [np.empty((self.size, 0)), *(self.names.error_sign * errors for errors in step.errors)]
        self.outputs = [values[member] for values in self.batch_outputs]
        self.errors = [values[member] for values in self.batch_errors]
        self.net_inputs = [np.empty(0), *(values[member] for values in step.net_inputs)]
        self.targets = run.data.y[step.rows[member]]
        self.before, self.after = (self._stacked(net.parameters, self.has_biases) for net in (step.before, step.after))
        for fixed in range(1, self.first):
            self.before[fixed][0] = self.after[fixed][0] = np.nan

    def of_row(self, member: int) -> "Working":
        """The working of another row of the same batch."""
        return Working(self.run, self.step, member, self.notation, self.lang)

    def kind(self, layer: int) -> str:
        """The activation of a layer's units."""
        return self.net.kinds[layer - 1]

    def net_input(self, layer: int, unit: int) -> Number:
        """I_j."""
        return Number(self.names.net_input(layer, unit), self.net_inputs[layer][unit])

    def output(self, layer: int, unit: int) -> Number:
        """O_j."""
        return Number(self.names.output(layer, unit), self.outputs[layer][unit])

    def mask(self, layer: int, unit: int) -> Number | None:
        """r_j, if the unit is under dropout: 1 if it is kept for this row, and 0 if it is dropped."""
        if not 0 < layer <= len(self.step.masks):
            return None
        return Number("r" + self.names.output(layer, unit)[1:], self.step.masks[layer - 1][self.member, unit])

    @cached_property
    def at_work(self) -> Network:
        """The network that the batch met, with its units dropped."""
        return thinned(self.net, self.step.masks, self.dropout)

    def target(self, unit: int) -> Number:
        """T_j."""
        return Number(self.names.target(unit), self.targets[unit])

    def error(self, layer: int, unit: int) -> Number:
        """Err_j, or δ_j."""
        return Number(self.names.error(layer, unit), self.errors[layer][unit])

    def parameter(self, place: Place) -> Number:
        """A weight or a bias before the update."""
        return Number(self.names.parameter(*place), entry(self.before, place))

    def new_parameter(self, place: Place) -> Number:
        """The same after the update."""
        symbol = self.names.parameter(*place)
        return Number(f"{symbol[0]}′{symbol[1:]}", entry(self.after, place))

    def state(self, name: str, place: Place, new: bool = False) -> Number:
        """What the method remembers of a parameter. The count of updates, t, is the same for all."""
        scripts = "" if name == "t" else self.names.parameter(*place)[1:]
        return Number(name + "′" * new + scripts, entry(self.states[new][self.method.state_names.index(name)], place))

    @cached_property
    def earlier_sums(self) -> list[Array]:
        """The batch's sums over the rows before this one."""
        return self._sums(self.member)

    @cached_property
    def sums(self) -> list[Array]:
        """The batch's sums over the rows up to this one."""
        return self._sums(self.member + 1)

    @cached_property
    def totals(self) -> list[Array]:
        """The sums over the whole batch."""
        return self._sums(self.size)

    @cached_property
    def directions(self) -> list[Array]:
        """What the learning rate multiplies: the way downhill, or in Ng's sign the gradient D."""
        divisor = self.size if self.method.reduce == "mean" else 1
        gradient = self.run.objective.batch_gradient(self.net, self.batch_outputs, list(self.step.errors))
        return [total / divisor for total in self._as_sums(gradient, self.size)]

    @cached_property
    def states(self) -> list[list[list[Array]]]:
        """Each of the method's states before the update, and then each after it."""
        return [[self._stacked(vector, self.biases_move) for vector in state] for state in self.step.states]

    def _sums(self, rows: int) -> list[Array]:
        outputs, errors = ([values[:rows] for values in layers] for layers in (self.batch_outputs, self.step.errors))
        mean = backprop.gradient(self.net, outputs, errors) if rows else np.zeros_like(self.net.parameters)
        return self._as_sums(mean, rows)

    def _as_sums(self, mean: Array, rows: int) -> list[Array]:
        return self._stacked(-self.names.error_sign * rows * mean + 0.0, self.biases_move)

    def _stacked(self, vector: Array, with_biases: bool) -> list[Array]:
        net = self.net.roll(vector)
        biases = net.biases if net.biases and with_biases else [np.full(units, np.nan) for units in self.layers[1:]]
        return [np.empty(0), *map(np.vstack, zip(biases, net.weights, strict=True))]


def entry(matrices: list[Array], place: Place) -> float:
    """One parameter's number."""
    layer, source, unit = place
    return float(matrices[layer][0 if source is None else source + 1, unit])
