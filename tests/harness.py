"""A real dashboard and a real browser, for the tests and the benchmarks."""

import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import sync_playwright

from start import find_chromium
from tests.reruns import follow_reruns

ROOT = Path(__file__).resolve().parent.parent
HOST = "127.0.0.1"
LAUNCHER = ("-m", "bpviz", "--no-browser", "--port")
VIEWPORT = {"width": 1366, "height": 768}
START_SECONDS = 120
CHROMIUM_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    # Each new window would spend a second of processor time on an address bar that nobody sees. This list replaces
    # Playwright's own, so it repeats the two of those that change how a page loads.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,HttpsUpgrades,PaintHolding",
    # A stray request is reported by `open_page`; these two keep it from leaving the machine as well.
    "--no-proxy-server",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}, EXCLUDE localhost",
)


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def status_of(url, path, headers=None):
    """The HTTP status of a GET request to a server, made without any proxy."""
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=START_SECONDS)) as connection:
        connection.request("GET", path, headers=headers or {})
        return connection.getresponse().status


@contextmanager
def start_server(arguments=LAUNCHER, *, cwd=ROOT, env=None, log=None, port=None, base="/"):
    """Run `python *arguments PORT` on a free port and yield its base URL. Output goes to the file `log`, if given."""
    port = port or free_port()
    url = f"http://{HOST}:{port}"
    with log.open("wb") if log else nullcontext() as output:
        command = [sys.executable, *arguments, str(port)]
        process = subprocess.Popen(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            _wait_until_healthy(process, url, base, log)
            yield url
        finally:
            for child in psutil.Process(process.pid).children() if process.poll() is None else ():
                child.terminate()
            process.terminate()
            try:
                process.wait(timeout=10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _wait_until_healthy(process, url, base, log):
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            if status_of(url, f"{base}_stcore/health") == 200:
                return
        except OSError:
            pass  # not listening yet
        time.sleep(0.1)
    output = log.read_text("utf-8", "replace") if log else ""
    raise RuntimeError(f"The dashboard did not start (exit status {process.poll()}).\n{output}")


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serve_folder(folder):
    """A static host on a free port. Yields its base URL."""
    with ThreadingHTTPServer((HOST, 0), partial(_QuietFiles, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def launch_browser():
    """Yield a headless Chromium: the one on PATH, or else Playwright's own."""
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)) as browser,
    ):
        yield browser


@contextmanager
def open_page(browser, url, **options):
    """Yield a page in a fresh profile, and fail afterwards if it threw or turned to any server but `url`.

    `options` are those of Playwright's `new_context`, such as `color_scheme="dark"`.
    """
    context = browser.new_context(**{"base_url": url, "viewport": VIEWPORT, **options})
    problems = Problems(context, url)
    context.on("page", follow_reruns)
    with closing(context):
        yield context.new_page()
    problems.check()


class Problems:
    """Collects the uncaught errors of a browser context's pages, and their requests to any server but `url`."""

    def __init__(self, context, url):
        self.found, self.host = [], urlsplit(url).netloc
        context.on("request", self._note_request)
        context.on("page", lambda page: page.on("websocket", self._note_request))
        context.on("weberror", lambda event: self.found.append(f"uncaught error: {event.error.stack or event.error}"))

    def check(self):
        """Fail if there has been a problem since the last check."""
        found, self.found = self.found, []
        if found:
            raise AssertionError("\n".join(found))

    def _note_request(self, request):
        target = urlsplit(request.url)
        if target.scheme in {"http", "https", "ws", "wss"} and target.netloc != self.host:
            self.found.append(f"request to another host: {request.url}")
