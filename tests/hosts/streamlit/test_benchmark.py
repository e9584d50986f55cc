import json
import subprocess
import sys

import pytest

from benchmarks.viewer import Playback
from tests.harness import ROOT


def test_a_viewer_stalls_while_it_lacks_frames_and_not_after_the_runs_end():
    playback = Playback({"moment": {"epoch": "0"}, "trained": 0, "stopReason": None}, now=0)
    playback.receive({"epochs": [30], "trained": 30, "stopReason": None}, now=0.5)
    playback.receive({"epochs": [90], "trained": 90, "stopReason": "max_epochs"}, now=2.5)
    assert playback.ahead == 2
    playback.advance(now=100)
    assert (playback.played, playback.stalled) == (3, 1.5)


@pytest.mark.slow
def test_the_classroom_benchmark_drives_its_viewers_without_errors():
    command = [sys.executable, "benchmarks/classroom.py", "--viewers", "3", "--seconds", "1"]
    figures = json.loads(subprocess.check_output(command, cwd=ROOT, text=True).splitlines()[-1])
    assert (figures["changes"], figures["errors"]) == (3, 0)
    assert min(figures["p95_seconds"], figures["all_at_once_seconds"], figures["peak_mb"]) > 0
    assert 0 < figures["stalled_share"] <= figures["worst_stalled_share"] <= 1
