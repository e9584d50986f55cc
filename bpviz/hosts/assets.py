"""The player's files."""

import gzip
import posixpath
import re
from functools import cache, partial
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
_INDENTATION = re.compile(r"\n\s+")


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


def inlined_modules(entry: str) -> dict[str, str]:
    """A module and all that it imports, under the names of an import map, since a data: URL has no folder.

    Their JSDoc comments and their indentation are left out, which are nearly half of their size.
    """
    sources, modules, waiting = texts_in("player", ".js"), {}, [entry]

    def absolute(folder: str, relative: re.Match[str]) -> str:
        waiting.append(posixpath.normpath(f"{folder}/{relative[0]}"))
        return f"bpviz/{waiting[-1]}"

    while waiting:
        if f"bpviz/{(path := waiting.pop())}" not in modules:
            source = _INDENTATION.sub("\n", _JSDOC.sub("", sources[path]))
            modules[f"bpviz/{path}"] = _RELATIVE_IMPORT.sub(partial(absolute, posixpath.dirname(path)), source)
    return modules


@cache
def version() -> str:
    """A hash of the scripts and Plotly. It is part of their URLs, so a browser may cache them forever."""
    return sha256(b"".join([*scripts().values(), distribution("plotly").version.encode()])).hexdigest()[:12]


@cache
def stylesheet() -> str:
    """The player's CSS: base.css, and then the other files by name. The order decides between equal rules."""
    sheets = texts_in("player", ".css")
    return "\n".join(sheets[path] for path in sorted(sheets, key=posixpath.basename))
