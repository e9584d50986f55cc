import json
import subprocess
import sys

import pytest

from tests.harness import ROOT

pytestmark = pytest.mark.slow


def test_the_classroom_benchmark_drives_its_viewers_without_errors():
    command = [sys.executable, "benchmarks/classroom.py", "--viewers", "3", "--seconds", "1"]
    figures = json.loads(subprocess.check_output(command, cwd=ROOT, text=True).splitlines()[-1])
    assert (figures["changes"], figures["errors"]) == (3, 0)
    assert min(figures["p95_seconds"], figures["all_at_once_seconds"], figures["peak_mb"]) > 0
