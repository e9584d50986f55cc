"""The engine's tagged lines, cut from the source that is running, so that the code on the page cannot drift."""

import re
from functools import cache

from bpviz.resources import texts_in


@cache
def tagged_lines() -> dict[str, dict[str, str]]:
    """For each `# eq:` tag, its line's code and where it stands."""
    lines = {}
    for name, source in texts_in("engine", ".py").items():
        for number, line in enumerate(source.splitlines(), 1):
            if tagged := re.fullmatch(r"\s*(.+?)  # eq: ([\w-]+)", line):
                lines[tagged[2]] = {"code": tagged[1], "place": f"{name}:{number}"}
    return lines
