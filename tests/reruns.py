"""Waiting until the dashboard has done all that was asked of it.

A quick run of Streamlit's script leaves no sign on the page, so the messages on the page's websocket are read.
"""

import time
from weakref import WeakKeyDictionary

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

TIMEOUT_SECONDS = 120
# Streamlit merges some requests into one run, and drops others, without a message. Silence is the only sign of that.
SILENCE_SECONDS = 1
# An open dialog puts off the rerun that restores a session.
NOTHING_PENDING = """() => {
    const { testScriptState, testConnectionState } = document.querySelector("[data-testid=stApp]")?.dataset ?? {};
    const { tabCopy } = document.documentElement.dataset;
    return testScriptState === "notRunning" && testConnectionState === "CONNECTED"
        && (tabCopy === "stored" || (tabCopy === "awaits-rerun" && document.querySelector("[role=dialog]") !== null))
        && !document.querySelector("[data-reporting], [data-testid=stSkeleton]");
}"""
AFTER_PAINT = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"

_RERUNS = WeakKeyDictionary()


class Reruns:
    """The runs that a page has requested on its latest websocket."""

    def __init__(self, page):
        self.messages, self.unanswered, self.running, self.last_message = 0, 0, False, 0.0
        page.on("websocket", self._connect)

    @property
    def finished(self):
        return not self.running and (not self.unanswered or time.monotonic() - self.last_message > SILENCE_SECONDS)

    def _connect(self, websocket):
        self.unanswered, self.running = 0, False
        websocket.on("framesent", self._note_sent)
        websocket.on("framereceived", self._note_received)

    def _note_sent(self, frame):
        if BackMsg.FromString(frame).HasField("rerun_script"):
            self.unanswered = 1 if self.finished else self.unanswered + 1
            self._count_message()

    def _note_received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):  # with which every run begins
            self.unanswered, self.running = max(0, self.unanswered - 1), True
        elif message.HasField("script_finished"):
            self.running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
        self._count_message()

    def _count_message(self):
        self.messages, self.last_message = self.messages + 1, time.monotonic()


def follow_reruns(page):
    _RERUNS[page] = Reruns(page)


def idle(page):
    """Wait until every requested run has ended and been drawn, the tab has its copy, and no further request is due."""
    reruns, deadline = _RERUNS[page], time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        messages = reruns.messages
        page.wait_for_function(NOTHING_PENDING, polling=20, timeout=TIMEOUT_SECONDS * 1000)
        page.evaluate(AFTER_PAINT)
        if page.evaluate(NOTHING_PENDING) and reruns.finished and reruns.messages == messages:
            return
    raise TimeoutError(f"The dashboard's script did not come to rest: {vars(reruns)}")
