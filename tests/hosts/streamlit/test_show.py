"""`bpviz.show` serves a run for as long as its caller lives, and leaves nothing behind."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

import bpviz
from tests.harness import HOST, ROOT, START_SECONDS, free_port, status_of

pytestmark = pytest.mark.slow

# The digits are more than a pipe holds. A test run in the background may have inherited an ignored Ctrl+C.
PROGRAM = """
import signal, sys, bpviz
signal.signal(signal.SIGINT, signal.default_int_handler)
run = bpviz.train(bpviz.load_dataset("digits"), bpviz.Config(epochs=1))
bpviz.show(run, port=int(sys.argv[1]), open_browser=False)
print("returned", flush=True)
input()
"""
posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows has no such signal")


def wait_for(condition):
    deadline = time.monotonic() + START_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def calling_show(temporary_folder, *, until_serving=True):
    """Yield a program that calls `show`. Afterwards its server must end, and no file must have been written."""
    port = free_port()
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary_folder))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", PROGRAM, str(port)]
    servers = []
    with subprocess.Popen(command, cwd=ROOT, env=environment, start_new_session=True, **pipes) as caller:
        try:
            if until_serving:
                assert any("is running" in line for line in caller.stdout)
                assert status_of(f"http://{HOST}:{port}", "/_stcore/health") == 200
            servers = wait_for(lambda: psutil.Process(caller.pid).children(recursive=True))
            assert list(temporary_folder.iterdir()) == []
            yield caller
            wait_for(lambda: all(map(has_ended, servers)))
            assert list(temporary_folder.iterdir()) == []
        finally:
            caller.kill()
            for server in servers:
                with suppress(psutil.NoSuchProcess):
                    server.kill()


@pytest.mark.parametrize("until_serving", [True, False])
def test_the_server_ends_when_its_caller_is_killed(tmp_path, until_serving):
    with calling_show(tmp_path, until_serving=until_serving) as caller:
        caller.kill()


@posix_only
def test_a_closed_terminal_leaves_nothing(tmp_path):
    with calling_show(tmp_path) as caller:
        os.killpg(caller.pid, signal.SIGHUP)
        caller.terminate()  # under nohup, the signal is ignored


@posix_only
@pytest.mark.parametrize("receiver", ["the caller, as in a notebook", "the process group, as in a terminal"])
def test_an_interrupt_ends_the_server_and_the_program_goes_on(tmp_path, receiver):
    with calling_show(tmp_path) as caller:
        (os.killpg if "group" in receiver else os.kill)(caller.pid, signal.SIGINT)
        assert "returned\n" in caller.stdout
        assert psutil.Process(caller.pid).children() == []


def test_a_port_in_use_raises():
    run = bpviz.train(bpviz.load_dataset("xor"), bpviz.Config(epochs=1))
    with socket.create_server((HOST, 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(bpviz.InputError, match=f"Port {port} is already in use"):
            bpviz.show(run, port=port, open_browser=False)
