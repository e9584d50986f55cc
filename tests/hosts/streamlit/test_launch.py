"""Every way of starting the dashboard serves it to this machine alone, with the same settings."""

import os
import socket
import subprocess
import sys
import tomllib
import zipfile
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from streamlit import config, net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins

from bpviz.hosts.streamlit import launcher
from bpviz.hosts.streamlit.server.application import prevent_address_lookups
from bpviz.text import t
from tests.harness import HOST, ROOT, open_page, start_server, status_of

pytestmark = pytest.mark.slow

SEALED = str(Path(__file__).with_name("sealed.py"))
WAYS = {
    "bpviz": (SEALED, "bpviz", "--no-browser", "--port"),
    "streamlit run": (SEALED, "streamlit", "run", str(ROOT / "dashboard.py"), "--server.port"),
}
WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}
ACCEPTED, FORBIDDEN = 101, 403


@pytest.fixture(scope="module", params=WAYS)
def started(request, tmp_path_factory):
    """A sealed dashboard, started from outside the checkout."""
    folder = tmp_path_factory.mktemp("elsewhere")
    with start_server(WAYS[request.param], cwd=folder, log=folder / "log") as url:
        yield SimpleNamespace(url=url, output=lambda: (folder / "log").read_text("utf-8", "replace"))


def with_page_script(folder, source):
    """Arguments that start the `bpviz` command with another page script."""
    script = folder / "page.py"
    script.write_text(source)
    imports = "from bpviz.__main__ import main; from bpviz.hosts.streamlit.server import application"
    swap = f"application.APP_ARGUMENTS['script_path'] = {str(script)!r}"
    return ("-c", f"{imports}; {swap}; main()", "--no-browser", "--port")


def test_the_player_appears_without_any_outside_request(started, browser):
    with open_page(browser, started.url) as page:
        page.goto("/")
        expect(page.get_by_test_id("bpviz-player")).to_be_visible()
    assert "OUTSIDE" not in started.output()


def test_the_server_listens_on_loopback_only(started):
    assert f"BOUND {started.url}" in started.output()
    assert "OUTSIDE" not in started.output()


def test_the_address_is_printed_and_no_browser_opens_unasked(started):
    assert any(started.url in line and not line.startswith("BOUND") for line in started.output().splitlines())
    assert "BROWSER" not in started.output()


def test_a_websocket_from_a_foreign_origin_is_refused_without_an_address_lookup(started):
    assert status_of(started.url, "/_stcore/stream", WEBSOCKET | {"Origin": started.url}) == ACCEPTED
    assert status_of(started.url, "/_stcore/stream", WEBSOCKET | {"Origin": "http://other.invalid"}) == FORBIDDEN
    assert "OUTSIDE" not in started.output()


@pytest.mark.parametrize(("host", "status"), [("localhost", ACCEPTED), ("other.invalid", FORBIDDEN)])
def test_a_websocket_must_call_this_machine_by_a_local_name(started, host, status):
    assert status_of(started.url, "/_stcore/stream", WEBSOCKET | {"Host": host, "Origin": f"http://{host}"}) == status


@pytest.mark.parametrize(("language", "words"), [("en-GB", "does not know"), ("zh-CN", "不认识")])
def test_a_page_under_another_name_says_what_to_do(started, language, words):
    with closing(HTTPConnection(urlsplit(started.url).netloc)) as connection:
        headers = {"Host": "other.invalid:80", "Accept": "text/html", "Accept-Language": language}
        connection.request("GET", "/step", headers=headers)
        response = connection.getresponse()
        page = response.read().decode()
    assert response.status == FORBIDDEN
    assert words in page
    assert "--server.allowedHosts other.invalid " in page
    assert status_of(started.url, "/_stcore/health", {"Host": "probe.invalid"}) == 200
    assert status_of(started.url, "/", {"Host": "[", "Accept": "text/html"}) == 400


@pytest.mark.parametrize("name", ["get_external_ip", "get_internal_ip"])
def test_streamlit_looks_up_addresses_until_it_is_prevented(monkeypatch, name):
    lookups = {"get_external_ip": Mock(return_value=None), "get_internal_ip": Mock(return_value=None)}
    for lookup, mock in lookups.items():
        monkeypatch.setattr(net_util, lookup, mock)
    is_url_from_allowed_origins("http://other.invalid")
    assert lookups[name].call_count == 1

    prevent_address_lookups()
    assert not is_url_from_allowed_origins("http://other.invalid")
    assert lookups[name].call_count == 1


def test_the_checkout_and_the_command_have_the_same_settings():
    assert (ROOT / ".streamlit/config.toml").read_text() == (ROOT / "bpviz/hosts/streamlit/streamlit.toml").read_text()


def test_the_agent_api_is_off():
    option = config.get_config_options().get("server.enableAgentApi")
    assert option is None or option.value is False


def test_the_command_opens_a_browser_and_overrules_other_streamlit_settings(tmp_path):
    environment = os.environ | {"STREAMLIT_SERVER_ADDRESS": "0.0.0.0"}
    log = tmp_path / "log"
    with start_server((SEALED, "bpviz", "--port"), cwd=tmp_path, env=environment, log=log) as url:
        pass
    assert f"BOUND {url}" in log.read_text()
    assert f"BROWSER {url}" in log.read_text()
    assert "OUTSIDE" not in log.read_text()


def test_pages_run_with_one_blas_thread(browser, tmp_path):
    source = (
        "import streamlit, threadpoolctl\n"
        "import os\n"
        "counts = {str(pool['num_threads']) for pool in threadpoolctl.threadpool_info()}\n"
        "counts |= {os.environ[name] for name in ('MKL_NUM_THREADS', 'OMP_NUM_THREADS', 'VECLIB_MAXIMUM_THREADS')}\n"
        "streamlit.text(' '.join(counts))\n"
    )
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    with start_server(with_page_script(tmp_path, source), env=environment) as url, open_page(browser, url) as page:
        page.goto("/")
        expect(page.get_by_test_id("stText")).to_have_text("1")


def test_dashboard_py_limits_the_threads_before_numpy_loads():
    source = (
        "import streamlit.web.cli, dashboard, threadpoolctl\n"
        "print({pool['num_threads'] for pool in threadpoolctl.threadpool_info()})"
    )
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", source], cwd=ROOT, env=environment, text=True) == "{1}\n"


def test_an_unexpected_exception_is_one_sentence_on_the_page_and_a_traceback_in_the_terminal(browser, tmp_path):
    arguments = with_page_script(tmp_path, "raise RuntimeError('a planted fault')")
    with start_server(arguments, log=tmp_path / "log") as url, open_page(browser, url) as page:
        page.goto("/")
        expect(page.get_by_test_id("stMain")).to_have_text(t("launcher.unexpected_error"))
    assert "RuntimeError: a planted fault" in (tmp_path / "log").read_text("utf-8", "replace")


@pytest.mark.parametrize("port", ["0", "-1", "65536", "eighty", "80.5", ""])
def test_an_invalid_port_is_refused_by_name(port, capsys):
    with pytest.raises(SystemExit, match="2"):
        launcher.main(["--port", port])
    assert f'"{port}" is not a port' in capsys.readouterr().err


def test_a_taken_port_is_refused_by_name():
    with socket.create_server((HOST, 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(SystemExit, match=f"Port {port} is already in use"):
            launcher.main(["--port", str(port)])


def test_a_faulty_lesson_is_named_and_the_dashboard_starts(tmp_path):
    (tmp_path / "week1.md").write_text("No header.")
    with start_server(("-m", "bpviz", "--lessons", str(tmp_path), "--no-browser", "--port"), log=tmp_path / "log"):
        assert "week1.md, line 1" in (tmp_path / "log").read_text("utf-8", "replace")


def test_help_names_every_option(capsys):
    with pytest.raises(SystemExit, match="0"):
        launcher.main(["--help"])
    assert {"--port", "--no-browser", "--version", "--help"} <= set(capsys.readouterr().out.split())


def test_the_version_is_the_one_in_pyproject(capsys):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    with pytest.raises(SystemExit, match="0"):
        launcher.main(["--version"])
    assert capsys.readouterr().out == f"bpviz {project['version']}\n"


def test_the_wheel_holds_every_file_of_the_package_and_their_licences(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        licences = {Path(name).name for name in wheel.namelist() if ".dist-info/licenses/" in name}
        metadata = wheel.read(next(name for name in wheel.namelist() if name.endswith("/METADATA"))).decode()
    assert licences == {"LICENSE", "NOTICE.md"}
    assert "License-Expression: MIT AND CC-BY-SA-3.0 AND CC-BY-4.0\n" in metadata
    files = (path for path in (ROOT / "bpviz").rglob("[!.]*") if path.is_file() and "__pycache__" not in path.parts)
    assert packed == {path.relative_to(ROOT).as_posix() for path in files}
