"""A server that forgets a session as soon as its connection drops, and that can be restarted under an open tab."""

import os
from contextlib import ExitStack, contextmanager

from tests.harness import HOST, free_port, start_server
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


class RestartableServer:
    """It keeps its port, and so its scripts stay in the browser's cache."""

    def __init__(self, folder):
        self.port, self.folder, self.logs, self.running = free_port(), folder, [], None
        self.url = f"http://{HOST}:{self.port}"

    def start(self):
        """Start it, unless it is running."""
        if not self.running:
            self.logs.append(self.folder / f"log{len(self.logs)}")
            env, running = os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "0"}, ExitStack()
            running.enter_context(start_server(port=self.port, env=env, log=self.logs[-1]))
            self.running = running

    def stop(self):
        if self.running:
            self.running.close()
        self.running = None

    def log(self):
        return "".join(path.read_text() for path in self.logs)


class Visit:
    def __init__(self, page, server):
        self.page, self.server, self.log_start = page, server, len(server.log())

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
            self.server.stop()
            self.server.start()

    def reload(self):
        idle(self.page)
        self.page.reload()
        idle(self.page)

    def restart_and_reload(self):
        """As when the browser had put the tab away, so that the page holds nothing in its memory."""
        idle(self.page)
        self.page.goto("about:blank")
        self.server.stop()
        self.server.start()
        self.page.go_back()
        idle(self.page)

    def log(self):
        """What the server has written during this visit."""
        return self.server.log()[self.log_start :]


@contextmanager
def visiting(tab, server):
    """Yield a visit in a shared tab, and fail afterwards if the server has logged an exception."""
    with tab.use() as page:
        visit = Visit(page, server)
        try:
            yield visit
        finally:
            server.start()
    assert "Traceback" not in visit.log(), visit.log()
