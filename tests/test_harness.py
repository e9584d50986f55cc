"""The browser tests' own alarms go off."""

import pytest

from tests.harness import HOST, open_page

pytestmark = pytest.mark.slow

URL = f"http://{HOST}:8501"  # never visited


def test_an_uncaught_error_in_the_page_fails_the_test(browser):
    with pytest.raises(AssertionError, match="a planted fault"), open_page(browser, URL) as page:
        page.set_content("<script>throw new Error('a planted fault')</script>")


def test_a_request_to_another_host_fails_the_test(browser):
    def visit_another_host():
        with open_page(browser, URL) as page:
            page.route("**/*", lambda route: route.fulfill(body="answered here, so never sent"))
            page.goto("http://other.invalid/")

    with pytest.raises(AssertionError, match="request to another host"):
        visit_another_host()
