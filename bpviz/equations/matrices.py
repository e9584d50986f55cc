"""Each phase of an update as one matrix equation, with its shapes, for the notations that use matrices."""

from bpviz.equations.equations import output_error_kind, penalty_terms
from bpviz.equations.formula import Number, parse
from bpviz.equations.working import Working

_OUTPUT_ERRORS = {
    "plain-error": "{A} − Y",
    "sigmoid-squared-error": "{A} ⊙ (1 − {A}) ⊙ ({A} − Y)",
    "softmax-squared-error": "{A} ⊙ ({A} − Y − Σ {A} ⊙ ({A} − Y))",
}


def _derivative(work: Working, layer: int, z: str, a: str, mask: str) -> str:
    """The activation's derivative as an elementwise formula, given the symbols of z, a and the dropout mask."""
    names = {"I": Number(z, 0), "O": Number(f"g({z})" if work.dropout else a, 0)}
    term = parse(work.net.activations[layer - 1].derivative_formula, names)
    derivative = ("{}" if term.rank > 1 else "({})").format(term.text(None)).replace("·", " ⊙ ")
    return f"{derivative} ⊙ {mask} / (1 − p)" if work.dropout else derivative


def _penalty(work: Working, weights: str) -> str:
    """The text that the penalty adds to the gradient of a weight matrix."""
    times = "n " if work.batch_size > 1 and work.method.reduce == "sum" else ""
    terms = penalty_terms(work, Number(weights, 0))
    return "".join(f" + {times}({term.strength.symbol} / m) {term.factor.text(None)}" for term in terms)


def ng_form(work: Working, phase: str, layer: int) -> str:
    """A layer's equation for one phase in Ng's notation.

    A has a row for each row of the batch. A tilde marks Θ without its biases, and [1 A] is A with its bias unit.
    """
    rows, units, sources = work.batch_size, work.layers[layer], work.layers[layer - 1] + int(work.has_biases)
    a, z, delta = (f"{letter}^{{({layer + 1})}}" for letter in "AZδ")
    theta, total, gradient, previous = (f"{letter}^{{({layer})}}" for letter in "ΘΔDA")
    previous = f"[1 {previous}]" if work.has_biases else previous
    if layer < work.first_trained:
        return f"{z} = ‖A^{{({layer})}} − c‖²,   {rows}×{units}"
    if phase == "forward":
        return f"{z} = {previous} {theta}^{{T}},   {rows}×{units} = ({rows}×{sources})({sources}×{units})"
    if phase == "output_error":
        return f"{delta} = {_OUTPUT_ERRORS[output_error_kind(work)].format(A=a)},   {rows}×{units}"
    if phase == "hidden_errors":
        following, derivative = work.layers[layer + 1], _derivative(work, layer, z, a, f"R^{{({layer + 1})}}")
        shapes = f"{rows}×{units} = ({rows}×{following})({following}×{units})"
        return f"{delta} = (δ^{{({layer + 2})}} Θ̃^{{({layer + 1})}}) ⊙ {derivative},   {shapes}"
    if work.has_biases and not work.trains_biases:  # they have no gradient, so their column is left out
        sources, previous, theta = sources - 1, f"A^{{({layer})}}", f"Θ̃^{{({layer})}}"
    if phase == "sums":
        return f"{total} = {delta}^{{T}} {previous},   {units}×{sources} = ({units}×{rows})({rows}×{sources})"
    mean = work.method.reduce == "mean"
    data = f"{delta}^{{T}} {previous}" if rows == 1 else f"{total} / n" if mean else total
    unbiased = f"[0 Θ̃^{{({layer})}}]" if work.trains_biases else theta
    plain = work.is_descent and not work.method.formulas
    update = f"{theta.replace('^', '′^')} = {theta} − α {gradient},   " if plain else ""
    return f"{gradient} = {data}{_penalty(work, unbiased)},   {update}{units}×{sources}"


def modern_form(work: Working, phase: str, layer: int) -> str:
    """A layer's equation for one phase in the Wx + b notation, for one example as a column vector."""
    units, sources = work.layers[layer], work.layers[layer - 1]
    a, z, w, b, total = (f"{letter}^{{({layer})}}" for letter in "azWbS")
    previous = f"a^{{({layer - 1})}}" if layer > 1 else "x"
    if layer < work.first_trained:
        return f"{z} = ‖{previous} − c‖²,   {units}×1"
    if phase == "forward":
        bias = f" + {b}" if work.has_biases else ""
        return f"{z} = {w}{previous}{bias},   {units}×1 = ({units}×{sources})({sources}×1)"
    if phase == "output_error":
        return f"∂L/∂{z} = {_OUTPUT_ERRORS[output_error_kind(work)].format(A=a).replace('Y', 'y')},   {units}×1"
    if phase == "hidden_errors":
        following, after = work.layers[layer + 1], f"^{{({layer + 1})}}"
        shapes = f"{units}×1 = ({units}×{following})({following}×1)"
        return f"∂L/∂{z} = (W{after}^{{T}} ∂L/∂z{after}) ⊙ {_derivative(work, layer, z, a, 'r' + a[1:])},   {shapes}"
    row_term, shapes = f"(∂L/∂{z}) {previous}^{{T}}", f"{units}×{sources}"
    if phase == "sums":
        return f"S′{total[1:]} = {total} + {row_term},   {shapes} = ({units}×1)(1×{sources})"
    data = row_term if work.batch_size == 1 else f"{total} / n" if work.method.reduce == "mean" else total
    gradient = work.names.gradient(w, work.batch_size == 1 and not work.penalty)
    update = f"W′{w[1:]} = {w} − η {gradient},   " if work.is_descent and not work.method.formulas else ""
    return f"{gradient} = {data}{_penalty(work, w)},   {update}{shapes}"


FORMS = {"ng": ng_form, "modern": modern_form}
