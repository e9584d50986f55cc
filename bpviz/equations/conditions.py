"""An update's settings, in words."""

from bpviz.engine.radial import RadialNetwork
from bpviz.equations.working import Working
from bpviz.text import t


def conditions(work: Working) -> str:
    """The settings that it takes, beside the givens, to work out the results."""
    config = work.run.config
    hidden = work.net.kinds[:-1] if len(set(work.net.kinds[:-1])) > 1 else work.net.kinds[:-1][:1]
    kinds = {"hidden": hidden, "output": [work.net.output], "loss": [config.loss] * (not work.net.has_steps)}
    parts = [
        t(f"table.{name}", work.lang, kind=", ".join(t(f"table.kind.{kind}", work.lang) for kind in names))
        for name, names in kinds.items()
        if names
    ]
    parts += [t("table.rate", work.lang, rate=work.method.rate)] * work.by_rows
    if work.method.formulas:
        counted = "t" in work.method.state_names
        count = int(work.state("t", (work.last, 0, 0), new=True).number) if counted else 0
        given = {"count": count, **work.method.settings(), **work.method.constants}
        parts.append(t(f"table.rule.{work.method.rule}", work.lang, **given))
    for name, size in (work.penalty.strengths | {"dropout": work.dropout}).items():
        if size:
            parts.append(t(f"table.{name}", work.lang, size=size, m=len(work.run.data.x)))
    parts += [t("say.frozen", work.lang)] * (work.has_biases and not work.biases_move)
    if isinstance(work.net, RadialNetwork):
        parts.append(t("table.width", work.lang, width=", ".join(f"{width:.10g}" for width in work.net.widths)))
    if work.size > 1 or not work.by_rows:
        how = f"batch_{work.method.reduce}" if work.by_rows else "search"
        parts.append(t(f"table.{how}", work.lang, member=work.member + 1, size=work.size))
    parts += [t("table.logged", work.lang)] * bool(work.run.recording.log)
    return " ".join(parts)
