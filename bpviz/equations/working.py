"""The numbers of one row within one update, each with its symbol and with the sign that its notation gives it."""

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

Param = tuple[int, int | None, int]  # identifies a weight or a bias: its layer, source unit (None for a bias) and unit


class Working:
    """The values from which Step's equations and tables are written, for one row of one update.

    Every list has an entry for each layer, and layer 0 is the input. A layer's parameters are one matrix, Ng's Θ
    transposed: row 0 has the biases, and row i + 1 the weights from unit i.
    """

    def __init__(self, run: Run, step: Step, member: int, notation: str = "han-kamber", lang: str = "en") -> None:
        self.run, self.step, self.notation, self.lang = run, step, notation, lang
        self.member = member  # the row's position in the batch
        self.batch_size = len(step.rows)
        self.net = step.before
        self.layers = self.net.layers
        self.first_trained = self.net.trained_layers.start + 1  # the first layer whose incoming weights learn
        self.output_layer = len(self.layers) - 1
        self.is_descent = run.descent is not None
        # Any other method is shown the gradient over all rows, which is what full-batch descent computes.
        self.method = run.descent or Descent(batch_size=None)
        self.names = NOTATIONS[notation](self.net)
        self.subtracts = self.names.error_sign < 0  # this notation's errors are ∂E/∂I, so its update subtracts
        self.penalty, self.dropout = run.objective.penalty, run.config.dropout
        self.has_biases = self.net.biases is not None
        self.trains_biases = self.has_biases and run.config.train_biases
        self.batch_outputs = [run.data.x[step.rows], *step.outputs]
        self.batch_errors = [
            np.empty((self.batch_size, 0)),
            *(self.names.error_sign * errors for errors in step.errors),
        ]
        self.outputs = [values[member] for values in self.batch_outputs]
        self.errors = [values[member] for values in self.batch_errors]
        self.net_inputs = [np.empty(0), *(values[member] for values in step.net_inputs)]
        self.targets = run.data.y[step.rows[member]]
        self.before, self.after = (self._stacked(net.parameters, self.has_biases) for net in (step.before, step.after))
        for layer in range(1, self.first_trained):  # Gaussian units have no bias
            self.before[layer][0] = self.after[layer][0] = np.nan

    def of_row(self, member: int) -> "Working":
        """The `Working` of another row of the same batch."""
        return Working(self.run, self.step, member, self.notation, self.lang)

    def kind(self, layer: int) -> str:
        """The name of a layer's activation."""
        return self.net.kinds[layer - 1]

    def net_input(self, layer: int, unit: int) -> Number:
        """A unit's net input, I_j."""
        return Number(self.names.net_input(layer, unit), self.net_inputs[layer][unit])

    def output(self, layer: int, unit: int) -> Number:
        """A unit's output, O_j."""
        return Number(self.names.output(layer, unit), self.outputs[layer][unit])

    def mask(self, layer: int, unit: int) -> Number | None:
        """A unit's dropout mask r_j: 1 if it is kept for this row, and 0 if it is dropped. None without dropout."""
        if not 0 < layer <= len(self.step.masks):
            return None
        return Number("r" + self.names.output(layer, unit)[1:], self.step.masks[layer - 1][self.member, unit])

    @cached_property
    def thinned_net(self) -> Network:
        """The network with this update's dropout masks applied."""
        return thinned(self.net, self.step.masks, self.dropout)

    @cached_property
    def loss(self) -> float:
        """This row's loss, E."""
        return self.run.objective.loss.cost(self.net_inputs[-1][None], self.outputs[-1][None], self.targets[None])

    @cached_property
    def gradients(self) -> list[Array]:
        """∂E/∂I of this row for each layer. These are the true ones, even if the run has a planted mistake."""
        errors = list(self.step.errors)
        if self.method.has_mistake:
            signals = backprop.Signals(list(self.step.net_inputs), self.batch_outputs)
            targets = self.run.data.y[self.step.rows]
            errors = backprop.backward(self.thinned_net, signals, targets, self.run.objective.loss)
        return [np.empty(0), *(-values[self.member] for values in errors)]

    def target(self, unit: int) -> Number:
        """An output unit's target, T_j."""
        return Number(self.names.target(unit), self.targets[unit])

    def error(self, layer: int, unit: int) -> Number:
        """A unit's error: Err_j, or δ_j = -Err_j in the other notations."""
        return Number(self.names.error(layer, unit), self.errors[layer][unit])

    def parameter(self, param: Param) -> Number:
        """A weight or a bias before the update."""
        return Number(self.names.parameter(*param), entry(self.before, param))

    def new_parameter(self, param: Param) -> Number:
        """A weight or a bias after the update."""
        symbol = self.names.parameter(*param)
        return Number(f"{symbol[0]}′{symbol[1:]}", entry(self.after, param))

    def state(self, name: str, param: Param, new: bool = False) -> Number:
        """One of the method's states for a parameter, before the update or after it. Adam's t has no subscript."""
        scripts = "" if name == "t" else self.names.parameter(*param)[1:]
        prime = "′" if new else ""
        return Number(name + prime + scripts, entry(self.states[new][self.method.state_names.index(name)], param))

    @cached_property
    def earlier_sums(self) -> list[Array]:
        """Each parameter's sum of Err_j O_i over the batch's rows before this one."""
        return self._sums(self.member)

    @cached_property
    def sums(self) -> list[Array]:
        """Each parameter's sum of Err_j O_i over the batch's rows up to and including this one."""
        return self._sums(self.member + 1)

    @cached_property
    def totals(self) -> list[Array]:
        """Each parameter's sum of Err_j O_i over the whole batch."""
        return self._sums(self.batch_size)

    @cached_property
    def directions(self) -> list[Array]:
        """What the learning rate multiplies: minus the gradient or, in a notation that subtracts, the gradient."""
        divisor = self.batch_size if self.method.reduce == "mean" else 1
        gradient = self.run.objective.batch_gradient(self.net, self.batch_outputs, list(self.step.errors))
        return [total / divisor for total in self._as_sums(gradient, self.batch_size)]

    @cached_property
    def states(self) -> list[list[list[Array]]]:
        """The method's states, indexed by [before or after the update][state][layer]."""
        return [[self._stacked(vector, self.trains_biases) for vector in state] for state in self.step.states]

    def _sums(self, rows: int) -> list[Array]:
        """The sums over the batch's first `rows` rows."""
        outputs, errors = ([values[:rows] for values in layers] for layers in (self.batch_outputs, self.step.errors))
        mean = backprop.gradient(self.net, outputs, errors) if rows else np.zeros_like(self.net.parameters)
        return self._as_sums(mean, rows)

    def _as_sums(self, mean: Array, rows: int) -> list[Array]:
        """A mean gradient over that many rows as their sums, in the notation's sign."""
        return self._stacked(-self.names.error_sign * rows * mean + 0.0, self.trains_biases)

    def _stacked(self, vector: Array, with_biases: bool) -> list[Array]:
        """An unrolled vector as a matrix for each layer. Without biases, each matrix's row 0 is NaN."""
        net = self.net.roll(vector)
        biases = net.biases if net.biases and with_biases else [np.full(units, np.nan) for units in self.layers[1:]]
        return [np.empty(0), *map(np.vstack, zip(biases, net.weights, strict=True))]


def entry(matrices: list[Array], param: Param) -> float:
    """One parameter's value, from matrices laid out as `Working` has them."""
    layer, source, unit = param
    return float(matrices[layer][0 if source is None else source + 1, unit])
