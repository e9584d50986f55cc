"""The equation behind each number of an update, for the units, the loss and the notation in force."""

from typing import NamedTuple

import numpy as np

from bpviz.engine.radial import RadialNetwork
from bpviz.equations.formula import ONE, Call, Number, Term, add_up, parse, showing_change
from bpviz.equations.source import tagged_lines
from bpviz.equations.working import Place, Working, entry

_GREEK = {"momentum": "μ", "beta1": "β_{1}", "beta2": "β_{2}", "epsilon": "ε"}


class Line(NamedTuple):
    """A number, the formula that gives it, and the tags of the engine's lines that computed it."""

    result: Number
    formula: Term
    tags: tuple[str, ...] = ()


def net_input(work: Working, layer: int, unit: int) -> Line:
    """I_j = Σ w_ij O_i + θ_j."""
    if layer < work.first:
        return _distance(work, layer, unit)
    products = work.before[layer][1:, unit] * work.outputs[layer - 1]
    total = add_up(products, lambda i: work.parameter((layer, i, unit)) * work.output(layer - 1, i), work.lang)
    tags = ("radial-output",) if work.first > 1 else ("net-input", "net-input-bias")[: 1 + work.has_biases]
    formula = total + work.parameter((layer, None, unit)) if work.has_biases else total
    return Line(work.net_input(layer, unit), formula, tags)


def _distance(work: Working, layer: int, unit: int) -> Line:
    def square(i: int) -> Term:
        return Call("²", (work.output(layer - 1, i) - work.parameter((layer, i, unit)),))

    squares = (work.outputs[layer - 1] - work.before[layer][1:, unit]) ** 2
    return Line(work.net_input(layer, unit), add_up(squares, square, work.lang), ("distance",))


def output(work: Working, layer: int, unit: int) -> Line:
    """O_j = g(I_j)."""
    kind, formula = work.kind(layer), work.net.activations[layer - 1].formula
    term = _softmax(work, unit) if kind == "softmax" else parse(formula, _unit_names(work, layer, unit))
    return _masked(work, layer, unit, Line(work.output(layer, unit), term, (kind,)), "dropout")


def _masked(work: Working, layer: int, unit: int, line: Line, tag: str) -> Line:
    if not (mask := work.mask(layer, unit)):
        return line
    kept = mask if line.formula == ONE else line.formula * mask
    return Line(line.result, kept / (ONE - Number("p", work.dropout, least=10)), (*line.tags, tag))


def _unit_names(work: Working, layer: int, unit: int) -> dict[str, Term]:
    """Under dropout, a slope goes by what the unit would have put out."""
    given, out = work.net_input(layer, unit), work.output(layer, unit)
    if work.mask(layer, unit):
        out = Number(f"g({given.symbol})", work.net.activations[layer - 1].function(work.net_inputs[layer])[unit])
    width = work.net.widths[layer - 1] if isinstance(work.net, RadialNetwork) and layer < work.first else 0.0
    return {"I": given, "O": out, "width": Number("σ", width)}


def _softmax(work: Working, unit: int) -> Term:
    values = work.net_inputs[work.last]
    shifted = abs(values.max()) > 300  # as in the engine, subtracting the largest changes nothing but the overflow

    def power(k: int) -> Term:
        given = work.net_input(work.last, k)
        return Call("exp", (given - work.net_input(work.last, int(values.argmax())) if shifted else given,))

    return power(unit) / add_up(np.exp(values - shifted * values.max()), power, work.lang)


def derivative(work: Working, layer: int, unit: int) -> Line:
    """dO_j/dI_j, for any unit but a softmax."""
    activation, given, mask = work.net.activations[layer - 1], work.net_inputs[layer], work.mask(layer, unit)
    value = activation.derivative(given, activation.function(given))[unit]
    value = value * mask.number / (1 - work.dropout) if mask else value
    result = Number(f"∂{work.names.output(layer, unit)}/∂{work.names.net_input(layer, unit)}", value)
    formula = parse(activation.derivative_formula, _unit_names(work, layer, unit))
    return _masked(work, layer, unit, Line(result, formula, (f"{work.kind(layer)}-derivative",)), "dropout-derivative")


def output_error_kind(work: Working) -> str:
    """The tag of the output error that is in force."""
    plain = work.run.config.loss == "cross_entropy" or work.net.output in ("linear", "step")
    return "plain-error" if plain else f"{work.net.output}-squared-error"


def error(work: Working, layer: int, unit: int) -> Line:
    """Err_j, of an output unit or a hidden one."""
    result = work.error(layer, unit)
    if layer < work.last:
        factor, onward = derivative(work, layer, unit), passed_back(work, layer, unit)
        formula = onward if factor.formula == ONE else factor.formula * onward
        return Line(result, formula, ("hidden-error", *factor.tags))

    def difference(k: int) -> Term:
        return work.output(layer, k) - work.target(k) if work.subtracts else work.target(k) - work.output(layer, k)

    kind, formula = output_error_kind(work), difference(unit)
    if kind == "sigmoid-squared-error":
        formula = derivative(work, layer, unit).formula * formula
    elif kind == "softmax-squared-error":
        products = work.names.error_sign * work.outputs[layer] * (work.targets - work.outputs[layer])
        shared = add_up(products, lambda k: work.output(layer, k) * difference(k), work.lang)
        formula = work.output(layer, unit) * (formula - shared)
    return Line(result, formula, (kind,))


def passed_back(work: Working, layer: int, unit: int) -> Term:
    """Σ Err_k w_jk over the next layer."""
    products = work.errors[layer + 1] * work.before[layer + 1][unit + 1]
    return add_up(products, lambda k: work.error(layer + 1, k) * work.parameter((layer + 1, unit, k)), work.lang)


def share(work: Working, place: Place) -> Term:
    """What this row asks of a weight or a bias."""
    layer, source, unit = place
    return work.error(layer, unit) if source is None else work.error(layer, unit) * work.output(layer - 1, source)


def _gradient_tag(place: Place) -> str:
    return "bias-gradient" if place[1] is None else "weight-gradient"


def running_sum(work: Working, place: Place) -> Line:
    """This row's share joins the batch's sum."""
    symbol = work.names.total(*place)
    earlier = Number(symbol, entry(work.earlier_sums, place))
    result = Number(f"{symbol[0]}′{symbol[1:]}", entry(work.sums, place))
    return Line(result, earlier + share(work, place), (_gradient_tag(place),))


def batch_sum(work: Working, place: Place) -> Line:
    """The whole batch's sum for a weight, row by row."""
    layer, source, unit = place
    shares = work.batch_errors[layer][:, unit] * work.batch_outputs[layer - 1][:, source]
    total = add_up(shares, lambda row: Number(f"s_{{{row + 1}}}", shares[row]), work.lang, keep=work.member)
    return Line(Number(work.names.total(*place), entry(work.totals, place)), total, (_gradient_tag(place),))


class PenaltyTerm(NamedTuple):
    """One term of the penalty's gradient, (strength / m) · factor, and the tag of the line that computes it."""

    strength: Number
    factor: Term
    tag: str


def penalty_terms(work: Working, weight: Number) -> list[PenaltyTerm]:
    """The terms that the penalty adds to a weight's gradient. Those with a strength of 0 are left out."""
    terms = [
        PenaltyTerm(Number("λ", work.penalty.l2), weight, "l2"),
        PenaltyTerm(Number("λ_{1}", work.penalty.l1), Call("sign", (weight,)), "l1"),
    ]
    return [term for term in terms if term.strength.number]


def direction(work: Working, place: Place) -> Line:
    """What the learning rate multiplies: one row's share, or a batch's mean or sum, with the penalty."""
    formula, tags = share(work, place), [_gradient_tag(place)]
    rows, summed = Number("n", work.size), work.size > 1 and work.method.reduce == "sum"
    if work.size > 1:
        total = Number(work.names.total(*place), entry(work.totals, place))
        formula = total if summed else total / rows
    weight, is_bias = work.parameter(place), place[1] is None
    for term in () if is_bias else penalty_terms(work, weight):
        strength = term.strength / Number("m", work.penalty.m)
        penalty = (rows * strength if summed else strength) * term.factor
        formula = formula + penalty if work.subtracts else formula - penalty
        tags.append(term.tag)
    symbol = work.names.gradient(weight.symbol, work.size == 1 and (is_bias or not work.penalty))
    return Line(Number(symbol, entry(work.directions, place)), formula, tuple(tags))


def gradient(work: Working, place: Place) -> Line:
    """dJ by a weight or a bias."""
    way = direction(work, place)
    if work.subtracts:
        return way
    return Line(Number(f"∂J/∂{work.names.parameter(*place)}", -way.result.number), -way.formula, way.tags)


def rate(work: Working) -> Number:
    """The learning rate, as it was given."""
    return Number(work.names.general["l"], work.method.rate, least=10)


def update(work: Working, place: Place) -> list[Line]:
    """The change of a weight or a bias, which Ng's notation gives as the gradient D, and then its new value."""
    way, (old, new) = direction(work, place), showing_change(work.parameter(place), work.new_parameter(place))
    if work.method.formulas:
        lines = _own_formulas(work, place)
        return [*lines, Line(new, old + lines[-1].result, ("update",))]
    tags = ("change", "update")
    if work.subtracts:
        return [way, Line(new, old - rate(work) * way.result, tags)]
    change = Number("Δ" + old.symbol, work.method.rate * way.result.number)
    return [Line(change, rate(work) * way.formula, way.tags), Line(new, old + change, tags)]


def _own_formulas(work: Working, place: Place) -> list[Line]:
    """The gradient, and then each line that the method gives: its new states, and last the change."""
    method, lines, weight = work.method, [gradient(work, place)], work.names.parameter(*place)
    given = {name: value for name, value in method.settings().items() if isinstance(value, float)} | {
        **method.constants
    }
    names: dict[str, Term] = {name: Number(_GREEK.get(name, name), value, 10) for name, value in given.items()}
    names |= {"rate": rate(work), "g": lines[0].result} | {name: work.state(name, place) for name in method.state_names}
    for name, text in method.formulas.items():
        formula, tag = parse(text, names), f"{method.rule}-{name}"
        if name in method.state_names:
            result = names[f"new_{name}"] = work.state(name, place, new=True)
        else:
            symbol = "Δ" + weight if name == "change" else name.replace("_hat", "\u0302") + weight[1:]
            result = names[name] = Number(symbol, formula.value())
        lines.append(Line(result, formula, (tag,) if tag in tagged_lines() else ()))
    return lines
