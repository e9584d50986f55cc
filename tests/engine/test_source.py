"""Promises about the source itself."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import bpviz
from bpviz.text import catalogue

PACKAGE = Path(bpviz.__file__).parent


def found_in(pattern, *folders):
    files = [file for folder in folders for file in (PACKAGE / folder).rglob("*.py")]
    return [match for file in files for match in re.findall(pattern, file.read_text("utf-8"), re.MULTILINE)]


def test_importing_bpviz_and_training_load_no_heavy_library():
    code = "import sys, bpviz; bpviz.train(bpviz.load_dataset('iris'), bpviz.Config(epochs=1)); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=PACKAGE.parent, capture_output=True, text=True, check=True)
    assert {"bpviz", "streamlit", "pandas", "scipy", "sklearn"} & set(done.stdout.split()) == {"bpviz"}


def test_each_equation_tag_marks_one_line():
    tags = Counter(found_in(r"# eq: ([\w-]+)$", "engine"))
    assert "hidden-error" in tags
    assert [tag for tag, count in tags.items() if count > 1] == []


def test_every_error_and_every_checked_value_has_its_words():
    errors = {f"error.{key}" for key in found_in(r'InputError\(\s*"(\w+)"', "")}
    checked = found_in(r'(?:Range|one_of|Setting)\("(\w+)"', "")
    names = {f"name.{key}" for key in checked if f"setting.{key}.label" not in catalogue()}
    assert errors
    worded_otherwise = {f"name.{key}" for key in ("upload_key", "points", "w", "theta")}
    assert (errors | names) - set(catalogue()) == worded_otherwise
