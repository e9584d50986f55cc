"""One weight's whole chain rule: from the outputs' error back to its change."""

from functools import reduce
from operator import mul

from bpviz.equations import equations
from bpviz.equations.calculations import closing_lines, worked
from bpviz.equations.equations import Line
from bpviz.equations.formula import Number, Term
from bpviz.equations.working import Working
from bpviz.text import t


def chain_rule(work: Working, layer: int, source: int, unit: int, shown: list[int]) -> dict[str, object]:
    """The factors of dE/dw and the update, then the errors further on that the first factor rests on."""
    place = (layer, source, unit)
    weight = work.names.parameter(*place)
    title = t("step.chain_title", work.lang, weight=weight)
    if layer < work.first:
        return {
            "title": weight,
            **worked(work, [equations.net_input(work, layer, unit)], t("say.centre", work.lang)),
            "further": [],
        }
    if work.net.output == "step":
        title, lines, key = weight, [equations.error(work, layer, unit)], "say.no_chain"
    else:
        lines, key = _derivative(work, place), "say.chain_batch" if work.size > 1 else "say.chain"
    if work.size > 1:
        lines.append(equations.batch_sum(work, place))
    lines += closing_lines(work, place)
    further = [equations.error(work, on, k) for on in range(layer + 1, work.last + 1) for k in range(shown[on])]
    sentence = t(key, work.lang, E=work.names.general["E"], sign="" if work.subtracts else "−")
    return {"title": title, **worked(work, lines, sentence), "further": worked(work, further, "")["equations"]}


def _derivative(work: Working, place: tuple[int, int, int]) -> list[Line]:
    """Each factor of dE/dw, and then their product."""
    layer, source, unit = place
    weight, given = work.names.parameter(*place), work.output(layer - 1, source)
    factors = _factors(work, layer, unit)
    factors.append(Line(Number(f"∂{work.names.net_input(layer, unit)}/∂{weight}", given.number), given))
    product: Term = reduce(mul, (factor.result for factor in factors))
    gradient = Number(
        f"∂{work.names.general['E']}/∂{weight}", -work.names.error_sign * work.errors[layer][unit] * given.number
    )
    return [*factors, Line(gradient, product)]


def _factors(work: Working, layer: int, unit: int) -> list[Line]:
    """dE/dO and dO/dI; or dE/dI at once, where the two cancel or a softmax ties the outputs together."""
    out, error = work.output(layer, unit), equations.error(work, layer, unit)
    if layer < work.last:
        blame = equations.passed_back(work, layer, unit)
        formula = blame if work.subtracts else -blame
    elif work.run.config.loss == "squared" and work.net.output != "softmax":
        formula = out - work.target(unit)
    else:
        whole = Number(
            f"∂{work.names.general['E']}/∂{work.names.net_input(layer, unit)}",
            -work.names.error_sign * error.result.number,
        )
        return [Line(whole, error.formula if work.subtracts else -error.formula, error.tags)]
    return [
        Line(Number(f"∂{work.names.general['E']}/∂{out.symbol}", formula.value()), formula, error.tags),
        equations.derivative(work, layer, unit),
    ]
