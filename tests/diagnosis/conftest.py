import pytest

from bpviz.diagnosis.lines import choice


@pytest.fixture
def short_search(monkeypatch):
    """Ends the search for an edit after a few dozen trials. For tests that read neither the line nor its repair."""
    monkeypatch.setattr(choice, "WORK", 20_000)
    monkeypatch.setattr(choice, "BRIEF_WORK", 10_000)
