"""What a sheet says, whichever format it is written in."""

from typing import NamedTuple

from bpviz.equations import equations
from bpviz.equations.conditions import conditions
from bpviz.equations.tables import Value
from bpviz.equations.working import Working
from bpviz.exercises.marking import groups, result
from bpviz.exercises.worksheets.figure import Figure, figure
from bpviz.exercises.worksheets.problem import write_size
from bpviz.text import t

KEY_DECIMALS = 4
_RULES = ("symbols", "net_input", "output", "output_error", "hidden_error", "new_weight", "new_bias")
_FORMULAS = {
    "han-kamber": (
        "w_{ij};  θ_{j}",
        "I_{j} = Σ_{i} w_{ij} O_{i} + θ_{j}",
        "O_{j} = 1 / (1 + exp(−I_{j}))",
        "Err_{j} = O_{j} (1 − O_{j}) (T_{j} − O_{j})",
        "Err_{j} = O_{j} (1 − O_{j}) Σ_{k} Err_{k} w_{jk}",
        "w′_{ij} = w_{ij} + ℓ Err_{j} O_{i}",
        "θ′_{j} = θ_{j} + ℓ Err_{j}",
    ),
    "ng": (
        "Θ^{(l)}_{j,i};  Θ^{(l)}_{j,0}",
        "z^{(l+1)}_{j} = Σ_{i≥1} Θ^{(l)}_{j,i} a^{(l)}_{i} + Θ^{(l)}_{j,0}",
        "a^{(l)}_{j} = 1 / (1 + exp(−z^{(l)}_{j}))",
        "δ^{(l)}_{j} = a^{(l)}_{j} (1 − a^{(l)}_{j}) (a^{(l)}_{j} − y_{j})",
        "δ^{(l)}_{j} = a^{(l)}_{j} (1 − a^{(l)}_{j}) Σ_{k} δ^{(l+1)}_{k} Θ^{(l)}_{k,j}",
        "Θ′^{(l)}_{j,i} = Θ^{(l)}_{j,i} − α δ^{(l+1)}_{j} a^{(l)}_{i}",
        "Θ′^{(l)}_{j,0} = Θ^{(l)}_{j,0} − α δ^{(l+1)}_{j}",
    ),
    "modern": (
        "W^{(l)}_{j,i};  b^{(l)}_{j}",
        "z^{(l)}_{j} = Σ_{i} W^{(l)}_{j,i} a^{(l−1)}_{i} + b^{(l)}_{j},  a^{(0)}_{i} = x_{i}",
        "a^{(l)}_{j} = 1 / (1 + exp(−z^{(l)}_{j}))",
        "∂L/∂z^{(l)}_{j} = a^{(l)}_{j} (1 − a^{(l)}_{j}) (a^{(l)}_{j} − y_{j})",
        "∂L/∂z^{(l)}_{j} = a^{(l)}_{j} (1 − a^{(l)}_{j}) Σ_{k} (∂L/∂z^{(l+1)}_{k}) W^{(l+1)}_{k,j}",
        "W′^{(l)}_{j,i} = W^{(l)}_{j,i} − η (∂L/∂z^{(l)}_{j}) a^{(l−1)}_{i}",
        "b′^{(l)}_{j} = b^{(l)}_{j} − η (∂L/∂z^{(l)}_{j})",
    ),
}


class Section(NamedTuple):
    """Symbols with their values, which are empty where the student is to write."""

    title: str
    cells: list[tuple[str, str]]


class Content(NamedTuple):
    """A sheet's contents. `name` and `link` are a user's text; formulas and symbols are markup.

    An answer key has no figure, formulas or link, so that several fit on a page.
    """

    title: str
    name: str
    task: str
    sections: list[Section]
    figure: Figure | None = None
    rules: tuple[tuple[str, str], ...] = ()  # each formula, after its name
    note: str = ""
    link: str = ""


def content(work: Working, name: str, link: str, answers: bool) -> Content:
    """The contents of a sheet or, with `answers`, of its key."""
    lang, layers = work.lang, work.layers
    places = [
        (layer, source, unit)
        for layer in range(1, work.output_layer + 1)
        for source in (*range(layers[layer - 1]), None)
        for unit in range(layers[layer])
    ]
    inputs, targets = (work.output(0, unit) for unit in range(layers[0])), map(work.target, range(layers[-1]))
    givens = [*inputs, *targets, equations.rate(work), *map(work.parameter, places)]
    sections = [Section(t("sheet.given", lang), [(number.symbol, number.written()) for number in givens])]
    for group, slots in groups(work, layers).items():
        numbers = [result(work, slot) for slot in slots]
        cells = [(one.symbol, Value(one.number, one.symbol).text(KEY_DECIMALS, not answers)) for one in numbers]
        sections.append(Section(t(f"table.{group}", lang), cells))
    network = t("sheet.network", lang, size=write_size(layers))
    if answers:
        return Content(t("sheet.key", lang), name, f"{network} {conditions(work)}", sections)
    task = " ".join([t("sheet.task", lang), network, t(f"sheet.numbering.{work.notation}", lang), conditions(work)])
    rules = tuple(
        (t(f"sheet.rule.{rule}", lang), formula)
        for rule, formula in zip(_RULES, _FORMULAS[work.notation], strict=True)
        if rule != "hidden_error" or work.output_layer > 1
    )
    return Content(t("sheet.title", lang), name, task, sections, figure(work), rules, t("sheet.note", lang), link)
