"""Set bpviz up in .venv and run it. Needs only Python 3.11 or newer.

python3 start.py [--port N] [--no-browser]    open the dashboard
python3 start.py test [pytest arguments]      run the tests; --quick takes a minute or two
"""

# An older Python has to get as far as the message that asks for a newer one.
from __future__ import annotations

import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


def succeeds(*command: str | Path, quiet: bool = False) -> bool:
    """Run a command in the checkout."""
    try:
        return subprocess.run(command, cwd=ROOT, capture_output=quiet, check=False).returncode == 0
    except OSError:
        return False


def apt_install(package: str) -> bool:
    """Install a system package, if apt is there and may be used without asking for a password."""
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes"]
    if not succeeds(*apt, "--version", quiet=True):
        return False
    print(f"Installing the system package {package}.", flush=True)
    succeeds(*apt, "update")  # one unreachable source fails this, and need not stop the install
    return succeeds(*apt, "install", "--no-install-recommends", package)


def create_venv() -> None:
    """Make .venv, unless a working one is there."""
    if succeeds(PYTHON, "-c", "import pip", quiet=True):
        return
    # Debian and Ubuntu ship this part of the standard library separately.
    package = f"python3.{sys.version_info.minor}-venv"
    if importlib.util.find_spec("ensurepip") is None and not apt_install(package):
        sys.exit(f"This Python cannot make virtual environments. On Debian or Ubuntu: sudo apt install {package}")
    if not succeeds(sys.executable, "-m", "venv", "--clear", VENV):
        sys.exit(f"Could not make a virtual environment in {VENV}. The lines above say why.")


def install(*, for_tests: bool) -> None:
    """Install the checkout into .venv, unless that was done since pyproject.toml last changed."""
    # The install points at this folder, so a checkout that has moved needs a new one too.
    fingerprint = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    with_tests, without_tests = f"{fingerprint} test", fingerprint
    wanted = with_tests if for_tests else without_tests
    stamp = VENV / "bpviz-installed"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() in {wanted, with_tests}:
        return
    print(f"Installing into {VENV}. The first time, this takes a minute or two.", flush=True)
    create_venv()
    target = ".[test]" if for_tests else "."
    if not succeeds(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target):
        sys.exit("Could not install the dependencies. The lines above say why.")
    stamp.write_text(wanted)


def find_chromium() -> str | None:
    """The first Chromium or Chrome on PATH."""
    return next(filter(None, map(shutil.which, BROWSERS)), None)


def is_debian() -> bool:
    """Ubuntu does not count: its chromium package only leads to a snap."""
    try:
        return platform.freedesktop_os_release()["ID"] == "debian"
    except OSError:
        return False


def install_chromium() -> None:
    """See that the browser tests have a browser."""
    if find_chromium() or (is_debian() and apt_install("chromium")):
        return
    if not succeeds(PYTHON, "-m", "playwright", "install", "--only-shell", "chromium"):
        sys.exit("The tests need a browser, and none could be installed. Put Chromium or Chrome on PATH.")


def hand_over(module: str, arguments: list[str]) -> NoReturn:
    """Become `python -m module` in .venv, so that signals and the exit status are that program's own."""
    command = [str(PYTHON), "-P", "-m", module, *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # noqa: S606
    sys.exit(subprocess.call(command))  # on Windows, exec would return to the prompt at once


def main(arguments: list[str]) -> None:
    """Install what is missing, then run the tests or the dashboard."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"bpviz needs Python 3.11 or newer, and this is {platform.python_version()}.")
    if arguments[:1] == ["test"]:
        install(for_tests=True)
        if "--quick" not in arguments:
            install_chromium()
        os.chdir(ROOT)
        hand_over("pytest", ["--numprocesses=2", "--dist=worksteal", *arguments[1:]])
    install(for_tests=False)
    hand_over("bpviz", arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
