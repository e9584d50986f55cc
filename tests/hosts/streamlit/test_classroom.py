"""`bpviz --classroom`, sealed, on a made-up network, and with loopback in place of every interface."""

import socket
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest

from bpviz.hosts.streamlit import launcher
from bpviz.hosts.streamlit.server import addresses
from bpviz.text import t
from tests.harness import start_server, status_of
from tests.hosts.streamlit.test_launch import ACCEPTED, FORBIDDEN, WEBSOCKET

pytestmark = pytest.mark.slow

PRETENCE = f"""
import runpy, socket, sys
from bpviz.hosts.streamlit.server import addresses
from bpviz.hosts.streamlit import launcher
launcher.EVERY_INTERFACE = "127.0.0.1"
addresses.network_addresses = lambda: ["192.0.2.7"]
socket.gethostname = lambda: "Lectern.example"
runpy.run_path({str(Path(__file__).with_name("sealed.py"))!r}, run_name="__main__")
"""


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    log = tmp_path_factory.mktemp("classroom") / "log"
    arguments = ("-c", PRETENCE, "bpviz", "--classroom", "--allow-host", "ml.example", "--no-browser", "--port")
    with start_server(arguments, log=log) as url:
        yield SimpleNamespace(url=url, output=lambda: log.read_text("utf-8"))


def test_it_warns_and_prints_the_address_for_students(classroom):
    assert t("launcher.open_to_all") in classroom.output()
    assert classroom.url.replace("127.0.0.1", "192.0.2.7") in classroom.output()
    assert "OUTSIDE" not in classroom.output()


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, ACCEPTED) for host in ("192.0.2.7:8501", "lectern", "lectern.local", "lectern.example", "ml.example")),
        ("other.invalid", FORBIDDEN),
    ],
)
def test_students_come_in_by_address_or_by_name(classroom, host, status):
    assert status_of(classroom.url, "/_stcore/stream", WEBSOCKET | {"Host": host, "Origin": f"http://{host}"}) == status
    assert "OUTSIDE" not in classroom.output()


@pytest.mark.parametrize(
    ("options", "address"),
    [(["--classroom"], "0.0.0.0"), (["--allow-host", "ml.example", "--base-path", "/~a/b@c.d/"], "127.0.0.1")],
)
def test_only_classroom_asks_for_every_interface(monkeypatch, options, address):
    app = Mock()
    monkeypatch.setattr(launcher.st, "App", Mock(return_value=app))
    launcher.main(options)
    assert app.run.call_args.kwargs["config"]["server.address"] == address


def test_addresses_are_those_of_interfaces_that_are_up(monkeypatch):
    cards = {"lo": "127.0.0.1", "cable": "169.254.1.1", "wifi": "192.0.2.7", "down": "192.0.2.8"}
    entries = {name: [SimpleNamespace(family=socket.AF_INET, address=address)] for name, address in cards.items()}
    entries["wifi"].append(SimpleNamespace(family=socket.AF_INET6, address="2001:db8::7"))
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {name: SimpleNamespace(isup=name != "down") for name in cards})
    assert addresses.network_addresses() == ["192.0.2.7", "169.254.1.1"]


@pytest.mark.parametrize(
    ("option", "text"),
    [("--allow-host", "*"), ("--allow-host", "http://ml.example"), ("--base-path", "../a"), ("--base-path", 'a"b')],
)
def test_a_bad_name_or_path_is_refused(option, text, capsys):
    with pytest.raises(SystemExit, match="2"):
        launcher.main([option, text])
    assert f'"{text}" is not a' in capsys.readouterr().err
