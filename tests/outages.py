"""A server that forgets a session as soon as its connection drops, and that can be restarted under an open tab."""

import os
from contextlib import ExitStack, contextmanager

from tests.harness import free_port, open_page, start_server
from tests.reruns import idle

KEEP_SOCKETS = """
window.sockets = [];
window.WebSocket = class extends WebSocket {
    constructor(...parts) { super(...parts); sockets.push(this); }
};
"""
# While `held` is a list, the server's messages wait in it.
SLOW_LINE = """
window.held = null;
window.WebSocket = class extends WebSocket {
    constructor(...parts) {
        super(...parts);
        this.addEventListener("message", (event) => held?.push(event) && event.stopImmediatePropagation());
        window.release = () => {
            const events = held;
            held = null;
            for (const { data } of events) this.dispatchEvent(new MessageEvent("message", { data }));
        };
    }
};
"""


class Visit:
    def __init__(self, browser, folder, stack):
        self.port, self.folder, self.starts = free_port(), folder, 0
        self.url, self.running = f"http://127.0.0.1:{self.port}", stack.enter_context(ExitStack())
        self.start()
        self.page = stack.enter_context(open_page(browser, self.url))
        self.page.add_init_script(KEEP_SOCKETS)

    def start(self):
        self.starts += 1
        env = os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "0"}
        self.running.enter_context(start_server(port=self.port, env=env, log=self.folder / f"log{self.starts}"))

    def stop(self):
        self.running.close()

    @contextmanager
    def reconnecting(self):
        idle(self.page)
        count = self.page.evaluate("sockets.length")
        yield
        self.page.wait_for_function(f"sockets.length > {count} && sockets.at(-1).readyState === 1", timeout=120_000)
        idle(self.page)

    def sleep(self):
        with self.reconnecting():
            self.page.evaluate("sockets.at(-1).close()")

    def restart(self):
        with self.reconnecting():
            self.stop()
            self.start()

    def reload(self):
        idle(self.page)
        self.page.reload()
        idle(self.page)

    def restart_and_reload(self):
        """As when the browser had put the tab away, so that the page holds nothing in its memory."""
        idle(self.page)
        self.page.goto("about:blank")
        self.stop()
        self.start()
        self.page.go_back()
        idle(self.page)

    def log(self):
        return "".join(path.read_text() for path in self.folder.glob("log*"))


@contextmanager
def visiting(browser, folder):
    with ExitStack() as stack:
        visit = Visit(browser, folder, stack)
        yield visit
    assert "Traceback" not in visit.log(), visit.log()
