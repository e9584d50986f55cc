"""Each phase as one equation of matrices, with their shapes, in the notations that have them."""

from bpviz.equations.equations import output_error_kind, penalty_terms
from bpviz.equations.formula import Number, parse
from bpviz.equations.working import Working

_OUTPUT_ERRORS = {
    "plain-error": "{A} − Y",
    "sigmoid-squared-error": "{A} ⊙ (1 − {A}) ⊙ ({A} − Y)",
    "softmax-squared-error": "{A} ⊙ ({A} − Y − Σ {A} ⊙ ({A} − Y))",
}


def _slope(work: Working, layer: int, z: str, a: str, mask: str) -> str:
    names = {"I": Number(z, 0), "O": Number(f"g({z})" if work.dropout else a, 0)}
    term = parse(work.net.activations[layer - 1].derivative_formula, names)
    slope = ("{}" if term.rank > 1 else "({})").format(term.text(None)).replace("·", " ⊙ ")
    return f"{slope} ⊙ {mask} / (1 − p)" if work.dropout else slope


def _penalty(work: Working, weights: str) -> str:
    times = "n " if work.size > 1 and work.method.reduce == "sum" else ""
    terms = penalty_terms(work, Number(weights, 0))
    return "".join(f" + {times}({term.strength.symbol} / m) {term.factor.text(None)}" for term in terms)


def ng_form(work: Working, phase: str, layer: int) -> str:
    """A has a row for each row of the batch. A tilde marks Θ without its biases, and [1 A] is A with its bias unit."""
    rows, units, sources = work.size, work.layers[layer], work.layers[layer - 1] + work.has_biases
    a, z, delta = (f"{letter}^{{({layer + 1})}}" for letter in "AZδ")
    theta, total, gradient, previous = (f"{letter}^{{({layer})}}" for letter in "ΘΔDA")
    previous = f"[1 {previous}]" if work.has_biases else previous
    if layer < work.first:
        return f"{z} = ‖A^{{({layer})}} − c‖²,   {rows}×{units}"
    if phase == "forward":
        return f"{z} = {previous} {theta}^{{T}},   {rows}×{units} = ({rows}×{sources})({sources}×{units})"
    if phase == "output_error":
        return f"{delta} = {_OUTPUT_ERRORS[output_error_kind(work)].format(A=a)},   {rows}×{units}"
    if phase == "hidden_errors":
        following, slope = work.layers[layer + 1], _slope(work, layer, z, a, f"R^{{({layer + 1})}}")
        shapes = f"{rows}×{units} = ({rows}×{following})({following}×{units})"
        return f"{delta} = (δ^{{({layer + 2})}} Θ̃^{{({layer + 1})}}) ⊙ {slope},   {shapes}"
    if work.has_biases and not work.biases_move:  # they have no gradient, so their column is left out
        sources, previous, theta = sources - 1, f"A^{{({layer})}}", f"Θ̃^{{({layer})}}"
    if phase == "sums":
        return f"{total} = {delta}^{{T}} {previous},   {units}×{sources} = ({units}×{rows})({rows}×{sources})"
    mean = work.method.reduce == "mean"
    data = f"{delta}^{{T}} {previous}" if rows == 1 else f"{total} / n" if mean else total
    unbiased = f"[0 Θ̃^{{({layer})}}]" if work.biases_move else theta
    plain = work.by_rows and not work.method.formulas
    update = f"{theta.replace('^', '′^')} = {theta} − α {gradient},   " if plain else ""
    return f"{gradient} = {data}{_penalty(work, unbiased)},   {update}{units}×{sources}"


def modern_form(work: Working, phase: str, layer: int) -> str:
    """One row at a time, as a column."""
    units, sources = work.layers[layer], work.layers[layer - 1]
    a, z, w, b, total = (f"{letter}^{{({layer})}}" for letter in "azWbS")
    previous = f"a^{{({layer - 1})}}" if layer > 1 else "x"
    if layer < work.first:
        return f"{z} = ‖{previous} − c‖²,   {units}×1"
    if phase == "forward":
        return f"{z} = {w}{previous}{f' + {b}' * work.has_biases},   {units}×1 = ({units}×{sources})({sources}×1)"
    if phase == "output_error":
        return f"∂L/∂{z} = {_OUTPUT_ERRORS[output_error_kind(work)].format(A=a).replace('Y', 'y')},   {units}×1"
    if phase == "hidden_errors":
        following, after = work.layers[layer + 1], f"^{{({layer + 1})}}"
        shapes = f"{units}×1 = ({units}×{following})({following}×1)"
        return f"∂L/∂{z} = (W{after}^{{T}} ∂L/∂z{after}) ⊙ {_slope(work, layer, z, a, 'r' + a[1:])},   {shapes}"
    share, shapes = f"(∂L/∂{z}) {previous}^{{T}}", f"{units}×{sources}"
    if phase == "sums":
        return f"S′{total[1:]} = {total} + {share},   {shapes} = ({units}×1)(1×{sources})"
    data = share if work.size == 1 else f"{total} / n" if work.method.reduce == "mean" else total
    gradient = work.names.gradient(w, work.size == 1 and not work.penalty)
    update = f"W′{w[1:]} = {w} − η {gradient},   " if work.by_rows and not work.method.formulas else ""
    return f"{gradient} = {data}{_penalty(work, w)},   {update}{shapes}"


FORMS = {"ng": ng_form, "modern": modern_form}
