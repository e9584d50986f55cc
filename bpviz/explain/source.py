"""The engine's tagged lines, cut from the source that is running, so that the code on the page cannot drift."""

import re
from functools import cache
from importlib.resources import files


@cache
def tagged_lines() -> dict[str, dict[str, str]]:
    """For each `# eq:` tag, its line's code and where it stands."""
    lines = {}
    for file in files("bpviz.engine").iterdir():
        if file.name.endswith(".py"):
            for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
                if tagged := re.fullmatch(r"\s*(.+?)  # eq: ([\w-]+)", line):
                    lines[tagged[2]] = {"code": tagged[1], "place": f"{file.name}:{number}"}
    return lines
