"""A run's findings, in words, for the player."""

from bpviz.explain.findings import Finding, findings
from bpviz.runs.run import Run
from bpviz.runs.settings import SETTINGS, SWITCH
from bpviz.text import t
from bpviz.view.drawing import Drawing
from bpviz.view.look import Look
from bpviz.view.packet import Packet


def setting_phrase(name: str, value: str, lang: str) -> str:
    """A setting and its value, as the controls write them."""
    accepts = SETTINGS[name].accepts
    if accepts == SWITCH or not value:
        value = t(f"setting.{value or 'off'}", lang)
    elif isinstance(accepts, tuple):
        value = t(f"setting.{name}.{value}", lang)
    return t("setting.phrase", lang, name=t(f"setting.{name}.label", lang), value=value)


def findings_packet(run: Run, look: Look) -> Packet:
    """Only units that are drawn can be marked."""
    drawing = Drawing(run.training.start.layers, run.data.image_side)

    def describe(finding: Finding) -> dict[str, object]:
        title, evidence = finding.words(look.lang)
        return {
            "title": title,
            "evidence": evidence,
            "epoch": finding.epoch,
            "units": [drawing.unit_index(layer, unit) for layer, unit in finding.units if unit < drawing.shown[layer]],
            "settings": dict([finding.change]),
            "offer": setting_phrase(*finding.change, look.lang),
        }

    return Packet({"findings": [describe(finding) for finding in findings(run)]}, {})
