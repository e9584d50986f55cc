"""The quick tier, and fixtures for the browser tests. Without a browser those fail; they never skip."""

import os
import subprocess
import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.harness import ROOT, launch_browser, serve_folder, start_server
from tests.outages import KEEP_SOCKETS, RestartableServer, visiting
from tests.shared_tab import SharedTab

# Only a failing test waits this long, and a busy machine should not fail a sound one.
expect.set_options(timeout=30_000)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as on the server; more only slow these small networks down


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the browser tests and those marked slow")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        items[:] = [item for item in items if "browser" not in item.fixturenames and "slow" not in item.keywords]


@pytest.fixture(scope="session")
def server():
    """The base URL of a dashboard, started through the `bpviz` command."""
    with start_server() as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    with launch_browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The URL of the static site, built by its command with one lesson of a lecturer's, and served under a sub-path."""
    root, lessons = tmp_path_factory.mktemp("host"), tmp_path_factory.mktemp("lessons")
    (lessons / "week1.md").write_text("---\ntitle: Week 1\ndataset: and\n---\nPress Play.")
    command = [sys.executable, "-m", "bpviz", "site", root / "ml" / "~a b", "--lessons", lessons]
    subprocess.run(command, check=True, cwd=ROOT)
    with serve_folder(root) as url:
        yield f"{url}/ml/~a%20b/"


@pytest.fixture(scope="session")
def dashboard_tab(browser, server, tmp_path_factory):
    with closing(SharedTab(browser, server, tmp_path_factory.mktemp("profile"))) as tab:
        yield tab


@pytest.fixture
def page(dashboard_tab):
    """A blank 1366x768 page, on which `page.goto("/")` opens the dashboard."""
    with dashboard_tab.use() as page:
        yield page


@pytest.fixture(scope="session")
def restartable_server(tmp_path_factory):
    server = RestartableServer(tmp_path_factory.mktemp("logs"))
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def outage_tab(browser, restartable_server, tmp_path_factory):
    with closing(SharedTab(browser, restartable_server.url, tmp_path_factory.mktemp("profile"))) as tab:
        tab.context.add_init_script(KEEP_SOCKETS)
        yield tab


@pytest.fixture
def visit(outage_tab, restartable_server):
    """A page on a second server, which can be cut off and restarted."""
    with visiting(outage_tab, restartable_server) as visit:
        yield visit
