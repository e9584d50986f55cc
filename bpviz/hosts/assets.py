"""The player's files."""

import gzip
import posixpath
import re
from functools import cache
from hashlib import sha256
from importlib.metadata import distribution
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from bpviz.resources import texts_in

_RELATIVE_IMPORT = re.compile(r'(?<= from ")\.\.?/[^"]+')
# Chrome then compiles the whole script in the background, and not piece by piece on the main thread.
_COMPILE_HINT = b"//# allFunctionsCalledOnLoad\n"
_JSDOC = re.compile(r"/\*\*.*?\*/", re.DOTALL)


@cache
def scripts() -> dict[str, bytes]:
    """Every script that the browser may load, by its path in the player's folder."""
    return {name: source.encode() for name, source in texts_in("player", ".js").items()}


@cache
def zipped_plotly() -> bytes:
    """The installed Plotly's own plotly.js, gzipped. Its version matches the figures that Python writes."""
    spec = find_spec("plotly")  # this does not import it
    folders = spec and spec.submodule_search_locations
    script = (Path(next(iter(folders or ()))) / "package_data" / "plotly.min.js").read_bytes()
    return gzip.compress(_COMPILE_HINT + script, 6, mtime=0)


def plotly_licence() -> str:
    """The MIT licence of the plotly package, which is also that of plotly.js."""
    return distribution("plotly").read_text("licenses/LICENSE.txt") or ""


def notices() -> str:
    """The credits and licences that go with a copy of the built-in data and of plotly.js."""
    data = files("bpviz").joinpath("data/files/NOTICE.md").read_text("utf-8")
    return f"{data}\nplotly.js\n{plotly_licence()}"


def inlined_modules() -> dict[str, str]:
    """The player's modules under the names of an import map, since a data: URL has no folder to import from.

    Their JSDoc comments are left out, which are a third of their size.
    """

    def absolute(path: str, source: str) -> str:
        folder, source = posixpath.dirname(path), _JSDOC.sub("", source)
        return _RELATIVE_IMPORT.sub(lambda found: posixpath.normpath(f"bpviz/{folder}/{found[0]}"), source)

    return {f"bpviz/{path}": absolute(path, source) for path, source in texts_in("player", ".js").items()}


@cache
def version() -> str:
    """A hash of the scripts and Plotly. It is part of their URLs, so a browser may cache them forever."""
    return sha256(b"".join([*scripts().values(), distribution("plotly").version.encode()])).hexdigest()[:12]


@cache
def stylesheet() -> str:
    """The player's CSS: base.css, and then the other files by name. The order decides between equal rules."""
    sheets = texts_in("player", ".css")
    return "\n".join(sheets[path] for path in sorted(sheets, key=posixpath.basename))
