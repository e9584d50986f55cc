"""The sentences above an update's tables, which state its settings."""

from collections.abc import Iterator, Sequence

from bpviz.engine.radial import RadialNetwork
from bpviz.equations.working import Working
from bpviz.text import t


def conditions(work: Working) -> str:
    """The settings that a reader needs, besides the tables' given values, to compute the results."""
    net, method, lang = work.net, work.method, work.lang
    parts = []
    if hidden := net.kinds[:-1]:
        parts.append(_kinds_sentence("hidden", hidden if len(set(hidden)) > 1 else hidden[:1], lang))
    parts.append(_kinds_sentence("output", [net.output], lang))
    if not net.has_steps:
        parts.append(_kinds_sentence("loss", [work.run.config.loss], lang))
    parts += _method_sentences(work)
    for name, size in (work.penalty.strengths | {"dropout": work.dropout}).items():
        if size:
            parts.append(t(f"table.{name}", lang, size=size, m=work.penalty.m))
    if work.has_biases and not work.trains_biases:
        parts.append(t("say.frozen", lang))
    if isinstance(net, RadialNetwork):
        parts.append(t("table.width", lang, width=", ".join(f"{width:.10g}" for width in net.widths)))
    if work.batch_size > 1 or not work.is_descent:
        key = f"table.batch_{method.reduce}" if work.is_descent else "table.search"
        parts.append(t(key, lang, member=work.member + 1, size=work.batch_size))
    if work.run.recording.log:
        parts.append(t("table.logged", lang))
    return " ".join(parts)


def _kinds_sentence(topic: str, kinds: Sequence[str], lang: str) -> str:
    return t(f"table.{topic}", lang, kind=", ".join(t(f"table.kind.{kind}", lang) for kind in kinds))


def _method_sentences(work: Working) -> Iterator[str]:
    """The learning rate, and the constants of momentum or Adam."""
    method = work.method
    if work.is_descent:
        yield t("table.rate", work.lang, rate=method.rate)
    if method.formulas:
        count = int(work.state("t", (work.output_layer, 0, 0), new=True).number) if "t" in method.state_names else 0
        values = {"count": count, **method.settings(), **method.constants}
        yield t(f"table.rule.{method.rule}", work.lang, **values)
