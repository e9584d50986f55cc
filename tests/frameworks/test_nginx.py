"""The dashboard behind a real nginx, on loopback."""

import re
import shutil
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from playwright.sync_api import expect

from bpviz.text import t
from start import find_chromium
from tests.browser.test_files import download
from tests.browser.test_tools import copied_link
from tests.driving import expect_epoch, expect_trained, player, press, press_file_action, type_into
from tests.harness import CHROMIUM_FLAGS, HOST, LAUNCHER, ROOT, free_port, open_page, start_server, status_of
from tests.reruns import idle

NAME = "hub.test"
SETTINGS = """
daemon off; master_process off; pid pid; events {{}}
http {{
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    server {{ listen {host}:{port}; location / {{ return 404; }} {location} }}
}}
"""
MANUAL = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/classroom.md").read_text("utf-8"), re.DOTALL)[1]


@pytest.fixture(scope="module")
def named_browser(browser):
    """A browser to which `NAME` is this machine."""
    flags = [flag.replace("=MAP", f"=MAP {NAME} {HOST}, MAP") for flag in CHROMIUM_FLAGS]
    with closing(browser.browser_type.launch(executable_path=find_chromium(), args=flags)) as one:
        yield one


@contextmanager
def nginx(upstream, prefix, *, strips, sends_host):
    """Yields the dashboard's public address. The settings are the manual's."""
    location = MANUAL.replace("/ml/bpviz/", prefix).replace("http://127.0.0.1:8501", upstream + "/" * strips)
    location = location if sends_host else location.replace("proxy_set_header Host $http_host;", "")
    with TemporaryDirectory() as folder:
        Path(folder, "conf").write_text(SETTINGS.format(host=HOST, port=(port := free_port()), location=location))
        command = [shutil.which("nginx") or "/usr/sbin/nginx", "-p", folder, "-c", "conf", "-e", "stderr"]
        with subprocess.Popen(command) as process:
            try:
                while process.poll() is None:
                    with suppress(OSError):
                        status_of(f"http://{HOST}:{port}", "/")
                        break
                    time.sleep(0.05)
                yield f"http://{NAME}:{port}{prefix}"
            finally:
                process.terminate()


@pytest.mark.parametrize(
    ("prefix", "strips", "sends_host"),
    [("/user/a@b.c/proxy/8501/", True, True), ("/proxy/8501/", True, False), ("/~ml/a@b.c/", False, True)],
)
def test_a_whole_visit_stays_under_the_prefix(named_browser, prefix, strips, sends_host):
    base = "/" if strips else prefix
    with (
        start_server((*LAUNCHER[:-1], "--allow-host", NAME, "--base-path", base, "--port"), base=base) as upstream,
        nginx(upstream, prefix, strips=strips, sends_host=sends_host) as url,
        open_page(named_browser, url) as page,
    ):
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto("step?dataset=xor&epochs=9")
        with page.expect_download() as started:
            page.get_by_role("link", name="CSV").click()
        assert "Err" in started.value.path().read_text("utf-8")
        for name, shown in [("Compare", ".bp-outcomes"), ("Check", ".bp-check"), ("Train", ".bp-train")]:
            page.get_by_role("link", name=name, exact=True).click()
            expect(page.locator(shown)).to_be_visible()
            idle(page)
            page.reload()
            expect(page.locator(shown)).to_be_visible()
            expect(page.locator(".js-line").first).to_be_attached()
        type_into(page, "Go to epoch", 4)
        expect_epoch(page, 4)
        link = copied_link(page)
        assert link.startswith(url)
        page.goto(link)
        expect_epoch(page, 4)

        saved = download(page, "to open again").read_bytes()
        page.goto("lessons?lesson=han-kamber")
        press(page, "Open in Step")
        expect(page).to_have_url(re.compile(re.escape(f"{url}step")))
        page.goto("./?dataset=iris&epochs=2")
        press_file_action(page, "Open a saved run")
        chooser = page.get_by_role("dialog").locator("input[type=file]")
        chooser.set_input_files({"name": "run.npz", "mimeType": "application/zip", "buffer": saved})
        expect_trained(page, 9)
        idle(page)
        page.reload()
        expect_trained(page, 9)
        expect(player(page)).to_have_attribute("data-complete", "true")
        assert [one for one in asked if one.startswith("http") and not one.startswith(url)] == []


def test_the_page_says_why_it_does_not_work(named_browser):
    with start_server(("-m", "streamlit", "run", "dashboard.py", "--server.port")) as upstream:
        for sends_host in (True, False):
            with (
                nginx(upstream, "/a/", strips=True, sends_host=sends_host) as url,
                open_page(named_browser, url) as page,
            ):
                page.goto(url)
                expect(page.get_by_text(f"--server.allowedHosts {NAME}")).to_be_visible()
        with open_page(named_browser, upstream, locale="zh-CN") as page:
            page.route("**/_bpviz/**", lambda route: route.abort())
            page.goto("/")
            expect(page.get_by_role("alert")).to_have_text(t("launcher.no_scripts", "zh"))
