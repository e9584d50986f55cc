"""One browser tab for many tests. With Streamlit's and Plotly's scripts cached, a page takes half the time to load."""

from contextlib import contextmanager
from unittest.mock import Mock
from urllib.parse import urljoin

from start import find_chromium
from tests.harness import CHROMIUM_FLAGS, VIEWPORT, Problems
from tests.reruns import follow_reruns

# Further tabs reuse the first one's process, with its compiled scripts, and a larger heap needs fewer collections.
FLAGS = (*CHROMIUM_FLAGS, "--process-per-site", "--js-flags=--min-semi-space-size=64 --initial-old-space-size=1024")
# What these methods of a page do would outlast the test, so a page on which one was called is not used again.
LASTING = ("add_init_script", "emulate_media", "expose_binding", "expose_function", "on", "once", "route")


class SharedTab:
    """Only the browser's caches pass from one test to the next. `open_page` gives a page without them."""

    def __init__(self, browser, url, profile):
        self.context = browser.browser_type.launch_persistent_context(
            profile, executable_path=find_chromium(), args=FLAGS, base_url=url, viewport=VIEWPORT
        )
        self.url, self.problems = url, Problems(self.context, url)
        self.context.on("page", follow_reruns)
        self._replace_page()

    @contextmanager
    def use(self):
        """Yield the blank page, and fail afterwards as `open_page` does."""
        try:
            yield self.page
        finally:
            self._reset()
        self.problems.check()

    def close(self):
        self.context.close()

    def _replace_page(self):
        self.page = self.context.new_page()
        self.devtools = self.context.new_cdp_session(self.page)
        for name in LASTING:
            setattr(self.page, name, Mock(wraps=getattr(self.page, name)))

    def _reset(self):
        self.context.set_offline(False)
        self.context.unroute_all(behavior="ignoreErrors")
        if self.page.is_closed() or any(getattr(self.page, name).called for name in LASTING):
            self._replace_page()
        else:
            self.page.goto("/_stcore/health")  # the dashboard writes to its storage as it is left
            self.page.evaluate("sessionStorage.clear()")
        for other in self.context.pages:
            if other != self.page:
                other.close()
        self.page.goto("about:blank")
        stored = {"origin": urljoin(self.url, "/"), "storageTypes": "cookies,local_storage,indexeddb"}
        self.devtools.send("Storage.clearDataForOrigin", stored)
        self.devtools.send("Page.resetNavigationHistory")
        self.page.set_viewport_size(VIEWPORT)
        self.page.mouse.up()
        self.page.mouse.move(-1, -1)
