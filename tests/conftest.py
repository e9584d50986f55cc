"""Fixtures for the browser tests. Without a browser they fail; they never skip."""

import pytest
from playwright.sync_api import expect

from tests.harness import launch_browser, open_page, start_server

# Only a failing test waits this long, and a busy machine should not fail a sound one.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def server():
    """The base URL of a dashboard, started through the `bpviz` command."""
    with start_server() as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    with launch_browser() as browser:
        yield browser


@pytest.fixture
def page(browser, server):
    """A blank 1366x768 page, on which `page.goto("/")` opens the dashboard."""
    with open_page(browser, server) as page:
        yield page
