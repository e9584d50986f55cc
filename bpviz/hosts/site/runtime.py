"""Pyodide, NumPy and gifenc for the browser: fetched once through npm and pip, checked, and cached."""

import os
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bpviz.errors import InputError

TIMEOUT_SECONDS = 600


class Package(NamedTuple):
    """`command` writes `file` into the folder that it runs in."""

    file: str
    sha256: str
    command: tuple[str, ...]


PYODIDE = Package(
    "pyodide-314.0.8.tgz",
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    ("npm", "pack", "pyodide@314.0.8", "--fetch-retries=0", "--loglevel=error"),
)
GIFENC = Package(
    "gifenc-1.0.3.tgz",
    "29470c10132cd66ecac3b4da025b57ab9ec35df6e40215947f22eb2f14a128d4",
    ("npm", "pack", "gifenc@1.0.3", "--fetch-retries=0", "--loglevel=error"),
)
NUMPY = Package(
    "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    (
        *("pip", "download", "numpy==2.6.0", "--quiet", "--no-deps", "--retries=1"),
        *("--only-binary=:all:", "--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"),
    ),
)


def cache_folder() -> Path:
    """Where the packages are cached."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bpviz"


def fetch(package: Package) -> bytes:
    """Return the package's file, from the cache if that copy has the right hash.

    Raises `InputError` if its package manager is missing or fails, or if the download has another hash.
    """
    cached = cache_folder() / package.file
    if cached.is_file() and sha256(content := cached.read_bytes()).hexdigest() == package.sha256:
        return content
    content = _download(package)
    if sha256(content).hexdigest() != package.sha256:
        raise InputError("site_hash", file=package.file)
    cached.parent.mkdir(parents=True, exist_ok=True)
    cached.write_bytes(content)
    return content


def _download(package: Package) -> bytes:
    name, *arguments = package.command
    details = {"file": package.file, "folder": cache_folder()}
    with TemporaryDirectory() as downloads, TemporaryDirectory() as environment:
        if name == "pip":
            if not (python := _python_with_pip(Path(environment))):
                raise InputError("site_no_pip", python=sys.executable, **details)
            command = [python, "-m", "pip", *arguments]
        elif program := shutil.which(name):
            command = [program, *arguments]
        else:
            raise InputError("site_no_npm", **details)
        try:
            subprocess.run(command, cwd=downloads, capture_output=True, check=True, timeout=TIMEOUT_SECONDS)
        except subprocess.SubprocessError as error:
            output = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip()[:600]
            raise InputError("site_fetch", output=output, **details) from None
        return b"".join(path.read_bytes() for path in Path(downloads).iterdir())


def _python_with_pip(environment: Path) -> str | None:
    """This Python, if it has pip. uv's environments have none, so then that of a new one in the given folder."""
    if _python_succeeds("-c", "import pip"):
        return sys.executable
    if _python_succeeds("-m", "venv", str(environment)):
        return str(environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
    return None


def _python_succeeds(*arguments: str) -> bool:
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=False).returncode == 0
