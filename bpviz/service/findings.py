"""A run's findings, in words, for the player."""

from bpviz.experiments.settings import SETTINGS, SWITCH
from bpviz.explain.display import Display, choice_name
from bpviz.explain.grading.report import Report
from bpviz.explain.health.findings import Finding, findings
from bpviz.runs.run import Run
from bpviz.service.drawing import Drawing
from bpviz.service.packet import Packet
from bpviz.text import t


def setting_phrase(name: str, value: str, display: Display) -> str:
    """A setting and its value, as the controls write them."""
    accepts, lang = SETTINGS[name].accepts, display.lang
    if accepts == SWITCH or not value:
        value = t(f"setting.{value or SETTINGS[name].empty or 'none'}", lang)
    elif isinstance(accepts, tuple):
        value = ", ".join(choice_name(name, choice, display) for choice in value.split(","))
    return t("setting.phrase", lang, name=t(f"setting.{name}.label", lang), value=value)


def findings_packet(run: Run, display: Display) -> Packet:
    """Only units that are drawn can be marked."""
    drawing = Drawing(run.start.layers, run.data.image_side)

    def describe(finding: Finding) -> dict[str, object]:
        title, evidence = finding.words(display.lang)
        return {
            "title": title,
            "evidence": evidence,
            "epoch": finding.epoch,
            "units": [drawing.unit_index(layer, unit) for layer, unit in finding.units if unit < drawing.shown[layer]],
        }

    found, log = [describe(finding) for finding in findings(run)], run.recording.log
    if log and not log.report["ok"]:
        blocks = Report.from_plain(log.report, display.lang).blocks
        title, *names = (block.cells()[0][0] for block in blocks if block.kind in ("verdict", "heading"))
        evidence = " ".join([*(f"{name}." for name in names), t("diagnose.page.see_report", display.lang)])
        found.insert(0, {"title": title, "evidence": evidence, "epoch": 0, "units": []})
    return Packet({"findings": found}, {})
