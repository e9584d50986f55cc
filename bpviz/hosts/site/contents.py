"""Every file of the site, by its path."""

import gzip
import io
import json
import tarfile
from collections.abc import Iterator, Mapping
from hashlib import sha256
from html import escape
from importlib.metadata import distribution
from importlib.resources import files
from zipfile import ZipFile, ZipInfo

from bpviz.engine.methods.base import METHODS
from bpviz.hosts import assets
from bpviz.hosts.site import runtime
from bpviz.hosts.site.stored import openings, stored_files
from bpviz.lessons.library import Library
from bpviz.resources import texts_in
from bpviz.service.session import PAGE_NAMES
from bpviz.text import LANGUAGES, t

Files = dict[str, bytes]
_EARLY = ("loading", "no_python")  # words that the page needs before Python runs
_HOST = [f"hosts/{name}.js" for name in ("copy-link", "site/gif", "site/python", "site/shell", "site/unzip")]
_NOT_IN_WORKER = ("hosts/streamlit/", "text/lessons/")
_IMPORTED_BY_API = ("hosts/streamlit/__init__.py", "hosts/streamlit/show.py")
_DIGITS = "data/files/digits.npz"


def _own(path: str) -> bytes:
    return files("bpviz").joinpath(path).read_bytes()


def site_files(library: Library) -> Files:
    """The site's files by path. Their folder is named by a hash of its contents, so browsers never mix two builds."""
    library, numpy = _without_scipy(library), ZipFile(io.BytesIO(runtime.fetch(runtime.NUMPY)))
    # Large files are zipped here, since not every host does it, and named so that none unzips them on the way.
    large = {
        f"{name}.bin": gzip.compress(content, 6, mtime=0)
        for name, content in (*_python(library, numpy), *stored_files(library))
    }
    shared = large | {f"player/{name}": script for name, script in assets.scripts().items()} | dict(_pyodide_scripts())
    shared["gifenc.js"] = _from_npm(runtime.GIFENC, "dist/gifenc.esm.js")
    shared["site.css"] = assets.stylesheet().encode() + _own("hosts/site/site.css")
    shared |= {"digits.npz.bin": gzip.compress(_own(_DIGITS), 1, mtime=0), "plotly.min.js.bin": assets.zipped_plotly()}
    shared |= {"logo.svg": _own("hosts/streamlit/logo.svg"), "icon.svg": _own("hosts/streamlit/icon.svg")}
    folder = f"assets/{sha256(b''.join(shared.values())).hexdigest()[:12]}"
    sizes = {name: len(content) for name, content in large.items() if "/" not in name}
    pages = {
        "index.html" if page == "train" else f"{page}/index.html": _page(page, folder, sizes, list(openings(library)))
        for page in PAGE_NAMES
    }
    return (
        {f"{folder}/{name}": content for name, content in shared.items()}
        | pages
        | _licences(numpy)
        | {".nojekyll": b""}
    )


def _without_scipy(library: Library) -> Library:
    """A lesson without the variants that need SciPy, whose text would not match the run that replaced them."""
    lessons = {}
    for name, lesson in library.lessons.items():
        fit = {
            one: link
            for one, link in lesson["variants"].items()
            if not METHODS[link.get("method", "descent")].needs_scipy
        }
        lessons[name] = lesson | {"variants": fit or lesson["variants"]}
    return library._replace(lessons=lessons)


def _from_npm(package: runtime.Package, name: str) -> bytes:
    """One file of an npm package."""
    with tarfile.open(fileobj=io.BytesIO(runtime.fetch(package))) as archive:
        return (archive.extractfile(f"package/{name}") or io.BytesIO()).read()


def _pyodide_scripts() -> Iterator[tuple[str, bytes]]:
    """Pyodide's scripts, named .js because some web servers do not serve .mjs as JavaScript."""
    return ((f"{name}.js", _from_npm(runtime.PYODIDE, f"{name}.mjs")) for name in ("pyodide", "pyodide.asm"))


def _python(library: Library, numpy: ZipFile) -> Iterator[tuple[str, bytes]]:
    """The files that the worker loads when it starts."""
    for name in ("pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"):
        yield name, _from_npm(runtime.PYODIDE, name)
    kinds = (".py", ".toml", ".csv", ".template", ".txt", ".js", ".css", ".md")
    own = {path: text for kind in kinds for path, text in texts_in(".", kind).items()}
    packages = {
        f"bpviz/{path}": text.encode()
        for path, text in own.items()
        if not path.startswith(_NOT_IN_WORKER) or path in _IMPORTED_BY_API
    }
    packages |= {
        name: numpy.read(name) for name in numpy.namelist() if "/tests/" not in name and name.endswith((".py", ".so"))
    }
    # An exported page needs Plotly's licence, and plotly.js, which the worker adds when Python first misses it.
    packages |= {"plotly/__init__.py": b"", "plotly.dist-info/licenses/LICENSE.txt": assets.plotly_licence().encode()}
    with ZipFile(archive := io.BytesIO(), "w") as packed:
        for name, content in packages.items():
            packed.writestr(ZipInfo(name), content)
    yield "packages.zip", archive.getvalue()
    yield "lessons.json", json.dumps(library[:2]).encode()


def _page(page: str, folder: str, sizes: Mapping[str, int], stored: list[str]) -> bytes:
    modules = (name for name in assets.scripts() if not name.startswith("hosts/") or name in _HOST)
    return (
        _own("hosts/site/page.html")
        .decode()
        .format(
            base="./" if page == "train" else "../",
            folder=folder,
            preloads="\n".join(f'<link rel="modulepreload" href="{folder}/player/{name}">' for name in modules),
            pages=escape(json.dumps(PAGE_NAMES)),
            stored=escape(json.dumps(stored)),
            sizes=escape(json.dumps(sizes)),
            words=escape(json.dumps({lang: {key: t(f"site.{key}", lang) for key in _EARLY} for lang in LANGUAGES})),
            no_start="".join(f'<p lang="{lang}">{escape(t("site.no_start", lang))}</p>' for lang in LANGUAGES),
        )
        .encode()
    )


def _licences(numpy: ZipFile) -> Files:
    of_numpy = (f"{name}\n\n".encode() + numpy.read(name) for name in numpy.namelist() if "/licenses/" in name)
    texts = texts_in("hosts/site/licenses", "")
    texts["data.md"] = _own("data/files/NOTICE.md").decode()
    texts["bpviz.txt"] = distribution("bpviz").read_text("licenses/LICENSE") or ""
    return {f"licenses/{name}": text.encode() for name, text in texts.items()} | {
        "licenses/numpy.txt": b"\n\n".join(of_numpy),
        "licenses/plotly.txt": assets.plotly_licence().encode(),
        "licenses/gifenc.txt": _from_npm(runtime.GIFENC, "LICENSE.md"),
    }
