"""The chain rule for one weight: from the output errors back to its change."""

from functools import reduce
from operator import mul

from bpviz.equations import equations
from bpviz.equations.calculations import closing_lines, worked
from bpviz.equations.computational_graph import ComputationalGraph
from bpviz.equations.equations import Line
from bpviz.equations.formula import Number, Term
from bpviz.equations.working import Working
from bpviz.text import t


def chain_rule(work: Working, layer: int, source: int, unit: int, shown: list[int]) -> dict[str, object]:
    """A weight's computational graph, the factors of ∂E/∂w and its update, and the later errors that those use."""
    param = (layer, source, unit)
    weight = work.names.parameter(*param)
    title = t("step.chain_title", work.lang, weight=weight)
    if layer < work.first_trained:
        return {
            "title": weight,
            **worked(work, [equations.net_input(work, layer, unit)], t("say.centre", work.lang)),
            "further": [],
        }
    if work.net.output == "step":
        title, lines, key = weight, [equations.error(work, layer, unit)], "say.no_chain"
    else:
        lines, key = _derivative(work, param), "say.chain_batch" if work.batch_size > 1 else "say.chain"
    if work.batch_size > 1:
        lines.append(equations.batch_sum(work, param))
    lines += closing_lines(work, param)
    further = [equations.error(work, on, k) for on in range(layer + 1, work.output_layer + 1) for k in range(shown[on])]
    sentence = t(key, work.lang, E=work.names.general["E"], sign="" if work.subtracts else "−")
    return {
        "title": title,
        "graph": None if work.net.has_steps else ComputationalGraph(work, *param).describe(),
        **worked(work, lines, sentence),
        "further": worked(work, further, "")["equations"],
    }


def _derivative(work: Working, param: tuple[int, int, int]) -> list[Line]:
    """Each factor of ∂E/∂w, and then their product."""
    layer, source, unit = param
    weight, source_output = work.names.parameter(*param), work.output(layer - 1, source)
    factors = _factors(work, layer, unit)
    factors.append(Line(Number(f"∂{work.names.net_input(layer, unit)}/∂{weight}", source_output.number), source_output))
    product: Term = reduce(mul, (factor.result for factor in factors))
    gradient = Number(
        f"∂{work.names.general['E']}/∂{weight}",
        -work.names.error_sign * work.errors[layer][unit] * source_output.number,
    )
    return [*factors, Line(gradient, product)]


def _factors(work: Working, layer: int, unit: int) -> list[Line]:
    """∂E/∂O and ∂O/∂I; or ∂E/∂I alone, where they partly cancel or a softmax couples the outputs."""
    out, error = work.output(layer, unit), equations.error(work, layer, unit)
    if layer < work.output_layer:
        propagated = equations.passed_back(work, layer, unit)
        formula = propagated if work.subtracts else -propagated
    elif work.run.config.loss == "squared" and work.net.output != "softmax":
        formula = out - work.target(unit)
    else:
        combined = Number(
            f"∂{work.names.general['E']}/∂{work.names.net_input(layer, unit)}",
            -work.names.error_sign * error.result.number,
        )
        return [Line(combined, error.formula if work.subtracts else -error.formula, error.tags)]
    return [
        Line(Number(f"∂{work.names.general['E']}/∂{out.symbol}", formula.value()), formula, error.tags),
        equations.derivative(work, layer, unit),
    ]
