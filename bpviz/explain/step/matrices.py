"""Each phase as one equation of Ng's matrices, with their shapes. A layer's A has a row for each row of the batch."""

from bpviz.explain.step.equations import output_error_kind
from bpviz.explain.step.formula import Number, parse
from bpviz.explain.step.working import Working

_OUTPUT_ERRORS = {
    "plain-error": "{A} − Y",
    "sigmoid-squared-error": "{A} ⊙ (1 − {A}) ⊙ ({A} − Y)",
    "softmax-squared-error": "{A} ⊙ ({A} − Y − Σ {A} ⊙ ({A} − Y))",
}


def matrix_form(work: Working, phase: str, layer: int) -> str:
    """A tilde marks Θ without its column of biases, and [1 A] is A with its bias unit."""
    rows, units, sources = work.size, work.layers[layer], work.layers[layer - 1] + work.has_biases
    a, z, delta = (f"{letter}^{{({layer + 1})}}" for letter in "AZδ")
    theta, total, gradient, previous = (f"{letter}^{{({layer})}}" for letter in "ΘΔDA")
    previous = f"[1 {previous}]" if work.has_biases else previous
    if layer < work.first:
        return f"{z} = ‖A^{{(1)}} − c‖²,   {rows}×{units}"
    if phase == "forward":
        return f"{z} = {previous} {theta}^{{T}},   {rows}×{units} = ({rows}×{sources})({sources}×{units})"
    if phase == "output_error":
        return f"{delta} = {_OUTPUT_ERRORS[output_error_kind(work)].format(A=a)},   {rows}×{units}"
    if phase == "hidden_errors":
        term = parse(work.net.activations[layer - 1].derivative_formula, {"I": Number(z, 0), "O": Number(a, 0)})
        following, derivative = work.layers[layer + 1], ("{}" if term.rank > 1 else "({})").format(term.text(None))
        shapes = f"{rows}×{units} = ({rows}×{following})({following}×{units})"
        return f"{delta} = (δ^{{({layer + 2})}} Θ̃^{{({layer + 1})}}) ⊙ {derivative.replace('·', ' ⊙ ')},   {shapes}"
    if work.has_biases and not work.biases_move:  # they have no gradient, so their column is left out
        sources, previous, theta = sources - 1, f"A^{{({layer})}}", f"Θ̃^{{({layer})}}"
    if phase == "sums":
        return f"{total} = {delta}^{{T}} {previous},   {units}×{sources} = ({units}×{rows})({rows}×{sources})"
    mean = work.method.reduce == "mean"
    data = f"{delta}^{{T}} {previous}" if rows == 1 else f"{total} / n" if mean else total
    unbiased = f"[0 Θ̃^{{({layer})}}]" if work.biases_move else theta
    penalty = f" + {'' if mean or rows == 1 else 'n '}(λ / m) {unbiased}" if work.decay else ""
    plain = work.by_rows and not work.method.formulas
    update = f"{theta.replace('^', '′^')} = {theta} − α {gradient},   " if plain else ""
    return f"{gradient} = {data}{penalty},   {update}{units}×{sources}"
