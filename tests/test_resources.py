import shutil
import subprocess
import sys

from tests.harness import ROOT


def test_the_files_that_macos_leaves_in_a_folder_stop_nothing(tmp_path):
    package = shutil.copytree(ROOT / "bpviz", tmp_path / "bpviz")
    for file in [file for suffix in ("toml", "py", "js", "css") for file in package.rglob(f"*.{suffix}")]:
        for name in (".DS_Store", f"._{file.name}"):
            file.with_name(name).write_bytes(b"\0\0\0\1Bud1\xff")
    code = """
import bpviz
from bpviz.equations.source import tagged_lines
bpviz.to_html(bpviz.train(bpviz.load_dataset("xor"), bpviz.Config(epochs=1)), "zh")
print(bpviz.__file__, "sigmoid" in tagged_lines())
"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.strip() == f"{package / '__init__.py'} True"
