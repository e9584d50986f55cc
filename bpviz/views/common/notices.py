"""Notices that say whose numbers are on screen, when they are not simply those of correct training by bpviz."""

from bpviz.runs.logged import Log
from bpviz.text import Message


def planted_notice(mistake: str) -> Message:
    """For a run with a planted mistake."""
    return Message("planted.banner", name=Message(f"mistake.{mistake}.title"))


def loop_notice(log: Log, page: str) -> Message:
    """For a page that shows the run of a user's own loop."""
    verdict = Message(f"logged.verdict.{log.report['verdict']}")
    return Message(f"logged.notice.{page if page in ('check', 'compare') else 'run'}", verdict=verdict)
