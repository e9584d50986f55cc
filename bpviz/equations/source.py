"""The engine's tagged lines, read from the running source, so that the code shown on Step is never out of date."""

import re
from functools import cache

from bpviz.resources import texts_in


@cache
def tagged_lines() -> dict[str, dict[str, str]]:
    """For each `# eq:` tag, its line's "code", and its "place" as file:line."""
    lines = {}
    for name, source in texts_in("engine", ".py").items():
        for number, line in enumerate(source.splitlines(), 1):
            if tagged := re.fullmatch(r"\s*(.+?)  # eq: ([\w-]+)", line):
                lines[tagged[2]] = {"code": tagged[1], "place": f"{name}:{number}"}
    return lines
