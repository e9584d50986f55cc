"""The player's files, and the plotly.js that comes with the plotly package."""

from functools import cache
from hashlib import sha256
from importlib.resources import files

from bpviz.resources import texts_in


@cache
def scripts() -> dict[str, bytes]:
    """Every script that the browser may load, by file name."""
    modules = {name: source.encode() for name, source in texts_in("view/player", ".js").items()}
    return modules | {"plotly.min.js": (files("plotly") / "package_data" / "plotly.min.js").read_bytes()}


@cache
def version() -> str:
    """Changes whenever a script does, so that a browser may keep them for good."""
    return sha256(b"".join(scripts().values())).hexdigest()[:12]


@cache
def stylesheet() -> str:
    """The player's CSS."""
    return "\n".join(texts_in("view/player", ".css").values())
