"""The player's files, and the plotly.js that comes with the plotly package."""

from functools import cache
from hashlib import sha256
from importlib.resources import files


@cache
def scripts() -> dict[str, bytes]:
    """Every script that the browser may load, by file name."""
    modules = {file.name: file for file in (files("bpviz.view") / "player").iterdir() if file.name.endswith(".js")}
    modules["plotly.min.js"] = files("plotly") / "package_data" / "plotly.min.js"
    return {name: modules[name].read_bytes() for name in sorted(modules)}


@cache
def version() -> str:
    """Changes whenever a script does, so that a browser may keep them for good."""
    return sha256(b"".join(scripts().values())).hexdigest()[:12]


@cache
def stylesheet() -> str:
    """The player's CSS."""
    sheets = (file for file in (files("bpviz.view") / "player").iterdir() if file.name.endswith(".css"))
    return "\n".join(file.read_text("utf-8") for file in sorted(sheets, key=lambda file: file.name))
