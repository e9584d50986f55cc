"""The static site, as far as it can be tested with no browser and no network."""

import os
import subprocess
import sys
import venv
import zipfile
from hashlib import sha256

import pytest

from bpviz.errors import InputError
from bpviz.hosts.site import runtime
from bpviz.hosts.site.folder import write_site
from bpviz.hosts.site.tab import Tab
from bpviz.lessons.library import built_in
from tests.apps import open_app, scene
from tests.harness import ROOT
from tests.packets import unpack


def tree(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}


def test_a_site_replaces_only_what_it_wrote(tmp_path):
    site = tmp_path / "site"
    write_site(site, lambda: {"index.html": b"1", "assets/old/a.js": b""})
    (site / "CNAME").write_text("mine")
    (tmp_path / "outside").write_text("mine")
    with (site / "bpviz-site.txt").open("a") as listing:
        listing.write("\n../outside")
    write_site(site, lambda: {"index.html": b"2", "assets/new/a.js": b""})
    assert tree(site) == {"index.html", "assets", "assets/new", "assets/new/a.js", "CNAME", "bpviz-site.txt"}
    for folder, cause in (
        (site, "CNAME was not written by bpviz"),
        (tmp_path, "neither empty"),
        (site / "CNAME", "neither"),
    ):
        with pytest.raises(InputError, match=cause):
            write_site(folder, lambda: {"index.html": b"3", "CNAME": b""})
    assert [path.read_text() for path in (site / "index.html", site / "CNAME", tmp_path / "outside")] == [
        "2",
        "mine",
        "mine",
    ]


def test_a_package_is_fetched_once_checked_and_its_absence_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def package(program):
        return runtime.Package("a.tgz", sha256(b"good").hexdigest(), (sys.executable, "-c", program))

    failures = {
        "npm is missing": package("")._replace(command=("no-such-npm",)),
        "(?s)needs a network.*ENOTFOUND": package("raise SystemExit('ENOTFOUND')"),
        "not the one": package("open('a.tgz', 'w').write('evil')"),
    }
    for cause, failing in failures.items():
        with pytest.raises(InputError, match=cause):
            runtime.fetch(failing)
    assert tree(tmp_path) == set()
    for _ in range(2):
        assert runtime.fetch(package("open('a.tgz', 'w').write('good')")) == b"good"
        assert runtime.fetch(failures["npm is missing"]) == b"good"
        (tmp_path / "bpviz" / "a.tgz").write_text("damaged")


@pytest.fixture
def wheel_without_pip(tmp_path, monkeypatch):
    """A package that pip can download from a folder, while Python is that of an environment without pip."""
    wheel = tmp_path / "a-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("a-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: a\nVersion: 1\n")
        archive.writestr("a-1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    venv.create(tmp_path / "env", symlinks=os.name != "nt")
    python = tmp_path / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    command = (*runtime.NUMPY.command[:2], "a", "--no-index", f"--find-links={tmp_path}")
    return runtime.Package(wheel.name, sha256(wheel.read_bytes()).hexdigest(), command)


@pytest.mark.slow
def test_a_wheel_is_fetched_in_an_environment_without_pip(wheel_without_pip, tmp_path):
    assert runtime.fetch(wheel_without_pip) == (tmp_path / wheel_without_pip.file).read_bytes()
    assert not list((tmp_path / "env").rglob("pip*"))


def test_a_python_that_cannot_get_pip_says_so(wheel_without_pip, tmp_path, monkeypatch):
    (tmp_path / "venv.py").write_text("raise SystemExit('ensurepip is not available')")  # as on Debian
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(InputError, match="has no pip") as refusal:
        runtime.fetch(wheel_without_pip)
    assert "network" not in refusal.value.message.render().replace(str(tmp_path), "")


@pytest.mark.slow
def test_a_faulty_lesson_fails_the_command_and_nothing_is_written(tmp_path):
    (tmp_path / "week1.md").write_text("---\ntitle: Week 1\nrate: fast\n---\nPress Play.")
    command = [sys.executable, "-m", "bpviz", "site", tmp_path / "site", "--lessons", tmp_path]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout, tree(tmp_path)) == (1, "", {"week1.md"})
    assert result.stderr.count("week1.md, line 3: The learning rate") == 1


@pytest.mark.parametrize(
    ("page", "link"),
    [
        ("train", {"dataset": "spiral", "hidden": "3 3", "rate": "0,3", "epoch": "1", "lang": "zh", "notation": "ng"}),
        ("train", {"rate": "fast", "seed": "3"}),
        ("step", {"dataset": "typed", "x": "1,0", "y": "1", "init": "typed", "w": "1;2", "at": "0.0.1"}),
        ("compare", {"dataset": "xor", "vs": "same|rate:3", "fork": "4", "epochs": "9"}),
        ("check", {"dataset": "xor", "mistake": "sign_flipped"}),
        ("lessons", {"lesson": "xor", "variant": "linear", "seed": "2"}),
    ],
)
def test_a_link_means_the_same_in_both_hosts(page, link):
    app = open_app(page, **link)
    served, _ = scene(app)
    own, _ = unpack(Tab(built_in(), "en").open(page, link))
    assert own["shell"]["link"] == {name: "".join(value) for name, value in app.query_params.items()}
    assert [own[name] for name in ("view", "graph", "moment")] == [served[name] for name in ("view", "graph", "moment")]


@pytest.mark.parametrize(
    ("page", "link", "said", "view"),
    [
        ("train", {"method": "lbfgs", "epochs": "3"}, "uses Adam", "train"),
        ("train", {"dataset": "table", "upload": "abc"}, "need the dashboard", "train"),
        ("check", {"part": "code"}, "need the dashboard", None),
        ("compare", {"vs": "same|method:cg", "epochs": "3"}, "not on this site", "compare"),
        ("compare", {"method": "annealing", "vs": "methods", "epochs": "3"}, "", "compare"),
    ],
)
def test_what_needs_scipy_or_pandas_is_left_out_with_a_line(page, link, said, view):
    tab = Tab(built_in(), "en")
    header, _ = unpack(tab.open(page, link))
    assert said in header["shell"]["notes"] + header["shell"]["problems"]
    assert header.get("view") == view
    assert not any(entry.recording.method.needs_scipy for entry in tab.service.cache.entries.values())
    assert "lbfgs" not in str(header["shell"]["groups"])


@pytest.mark.parametrize("change", [{"dataset": "xor", "init": "scaled"}, {"method": "annealing"}])
def test_a_lesson_whose_page_cannot_show_a_links_settings_says_so(change):
    header, _ = unpack(Tab(built_in(), "en").open("lessons", {"lesson": "cost", **change}))
    assert (header["view"], header["lesson"]["changed"]) == ("train", True)
    assert "needs plain gradient descent, one row" in header["lesson"]["refusal"]


def test_a_run_with_no_gradient_to_check_says_so():
    header, _ = unpack(Tab(built_in(), "en").open("check", {"method": "perceptron"}))
    assert ("view" in header, "no gradient" in header["shell"]["notes"]) == (False, True)
