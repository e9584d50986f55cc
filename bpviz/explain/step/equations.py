"""The equation behind each number of an update, for the units, the loss and the notation in force."""

from typing import NamedTuple

import numpy as np

from bpviz.explain.step.formula import ONE, Call, Number, Term, add_up, parse, showing_change
from bpviz.explain.step.source import tagged_lines
from bpviz.explain.step.working import Place, Working, entry


class Line(NamedTuple):
    """A number, the formula that gives it, and the tags of the engine's lines that computed it."""

    result: Number
    formula: Term
    tags: tuple[str, ...] = ()


def net_input(work: Working, layer: int, unit: int) -> Line:
    """I_j = Σ w_ij O_i + θ_j."""
    if layer < work.first:
        return _distance(work, unit)
    products = work.before[layer][1:, unit] * work.outputs[layer - 1]
    total = add_up(products, lambda i: work.parameter((layer, i, unit)) * work.output(layer - 1, i), work.lang)
    tags = ("radial-output",) if work.first > 1 else ("net-input", "net-input-bias")[: 1 + work.has_biases]
    formula = total + work.parameter((layer, None, unit)) if work.has_biases else total
    return Line(work.net_input(layer, unit), formula, tags)


def _distance(work: Working, unit: int) -> Line:
    squares = (work.outputs[0] - work.before[1][1:, unit]) ** 2
    total = add_up(squares, lambda i: Call("²", (work.output(0, i) - work.parameter((1, i, unit)),)), work.lang)
    return Line(work.net_input(1, unit), total, ("distance",))


def output(work: Working, layer: int, unit: int) -> Line:
    """O_j = g(I_j)."""
    kind, formula = work.kind(layer), work.net.activations[layer - 1].formula
    term = _softmax(work, unit) if kind == "softmax" else parse(formula, _unit_names(work, layer, unit))
    return Line(work.output(layer, unit), term, (kind,))


def _unit_names(work: Working, layer: int, unit: int) -> dict[str, Term]:
    width = Number("σ", getattr(work.net, "width", 0.0))
    return {"I": work.net_input(layer, unit), "O": work.output(layer, unit), "width": width}


def _softmax(work: Working, unit: int) -> Term:
    values = work.net_inputs[work.last]
    shifted = abs(values.max()) > 300  # as in the engine, subtracting the largest changes nothing but the overflow

    def power(k: int) -> Term:
        given = work.net_input(work.last, k)
        return Call("exp", (given - work.net_input(work.last, int(values.argmax())) if shifted else given,))

    return power(unit) / add_up(np.exp(values - shifted * values.max()), power, work.lang)


def derivative(work: Working, layer: int, unit: int) -> Line:
    """dO_j/dI_j, for any unit but a softmax."""
    activation = work.net.activations[layer - 1]
    value = activation.derivative(work.net_inputs[layer], work.outputs[layer])[unit]
    result = Number(f"∂{work.names.output(layer, unit)}/∂{work.names.net_input(layer, unit)}", value)
    formula = parse(activation.derivative_formula, _unit_names(work, layer, unit))
    return Line(result, formula, (f"{work.kind(layer)}-derivative",))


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
        return work.output(layer, k) - work.target(k) if work.is_ng else work.target(k) - work.output(layer, k)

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


def _sum_tag(place: Place) -> str:
    return "bias-sum" if place[1] is None else "weight-sum"


def running_sum(work: Working, place: Place) -> Line:
    """This row's share joins the batch's sum."""
    symbol = work.names.total(*place)
    earlier = Number(symbol, entry(work.earlier_sums, place))
    result = Number(f"{symbol[0]}′{symbol[1:]}", entry(work.sums, place))
    return Line(result, earlier + share(work, place), (_sum_tag(place),))


def batch_sum(work: Working, place: Place) -> Line:
    """The whole batch's sum for a weight, row by row."""
    layer, source, unit = place
    shares = work.batch_errors[layer][:, unit] * work.batch_outputs[layer - 1][:, source]
    total = add_up(shares, lambda row: Number(f"s_{{{row + 1}}}", shares[row]), work.lang, keep=work.member)
    return Line(Number(work.names.total(*place), entry(work.totals, place)), total, (_sum_tag(place),))


def direction(work: Working, place: Place) -> Line:
    """What the learning rate multiplies: one row's share, or a batch's mean or sum, with the penalty."""
    formula, tags = share(work, place), [_sum_tag(place)]
    rows, summed = Number("n", work.size), work.size > 1 and work.method.reduce == "sum"
    if work.size > 1:
        total = Number(work.names.total(*place), entry(work.totals, place))
        formula, tags = total if summed else total / rows, []
    if work.decay and place[1] is not None:
        strength = Number("λ", work.run.config.l2) / Number("m", len(work.run.data.x))
        penalty = (rows * strength if summed else strength) * work.parameter(place)
        formula = formula + penalty if work.is_ng else formula - penalty
        tags.append("weight-decay")
    result = Number("D" + work.names.parameter(*place)[1:], entry(work.directions, place))
    return Line(result, formula, (*tags, "gradient"))


def gradient(work: Working, place: Place) -> Line:
    """dJ by a weight or a bias."""
    way = direction(work, place)
    if work.is_ng:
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
    if work.is_ng:
        return [way, Line(new, old - rate(work) * way.result, tags)]
    change = Number("Δ" + old.symbol, work.method.rate * way.result.number)
    return [Line(change, rate(work) * way.formula, way.tags), Line(new, old + change, tags)]


def _own_formulas(work: Working, place: Place) -> list[Line]:
    """The gradient, and then each line that the method gives: its new states, and last the change."""
    method, lines, old = work.method, [gradient(work, place)], work.parameter(place)
    settings = {name: Number(name, value, 10) for name, value in method.settings().items() if isinstance(value, float)}
    names: dict[str, Term] = {**settings, "rate": rate(work), "g": lines[0].result}
    results = {"change": Number("Δ" + old.symbol, work.new_parameter(place).number - old.number)}
    for name, before, after in zip(method.state_names, *work.states, strict=True):
        names[name] = Number(name + old.symbol[1:], entry(before, place))
        names[f"new_{name}"] = results[name] = Number(f"{name}′{old.symbol[1:]}", entry(after, place))
    tags = tuple(tag for tag in tagged_lines() if tag.startswith(f"{method.name}-"))
    return lines + [Line(results[name], parse(formula, names), tags) for name, formula in method.formulas.items()]
