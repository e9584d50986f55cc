"""A student without a browser: a real Streamlit connection, and the requests that the player would make."""

import asyncio
import gzip
import json
from time import perf_counter
from urllib.parse import urlencode, urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from bpviz.experiments.settings import SETTINGS

PATIENCE = 60  # seconds, after which a wait counts as an error
REPLOT_SECONDS = 0.5  # as in train.js
SPEED = 30  # epochs a second: the player's default, for runs of up to 750 epochs


def header_of(packet):
    return json.loads(packet[4 : 4 + int.from_bytes(packet[:4], "little")])


class Playback:
    """As playback.js: the position runs on as far as frames have come."""

    def __init__(self, scene, now):
        self.position, self.now = float(scene["moment"]["epoch"]), now
        self.progress, self.last = scene, 0
        self.played = self.stalled = 0.0  # seconds

    @property
    def complete(self):
        return self.progress["stopReason"] is not None and self.last == self.progress["trained"]

    @property
    def ahead(self):
        """The seconds that it can play without another frame."""
        return max(0, self.last - self.position) / SPEED

    def advance(self, now):
        """Time after the run's end counts as neither played nor stalled."""
        seconds, self.now = now - self.now, now
        smooth = min(seconds, self.ahead)
        self.played += smooth
        self.stalled += 0 if self.complete else seconds - smooth
        self.position = min(self.position + smooth * SPEED, self.progress["trained"])

    def receive(self, packet, now):
        self.advance(now)
        self.progress, self.last = packet, max([self.last, *packet["epochs"]])


class Viewer:
    """Use it with `async with`. `errors` collects whatever a student would have seen go wrong."""

    def __init__(self, url, link, errors):
        self.server, self.errors = urlsplit(url), errors
        self.query, self.page = urlencode(link), ""
        self.boxes, self.typed = {}, {}  # each text box's widget id, and its contents, by setting
        self.folds, self.unfolded = {}, set()  # each folded group's widget id, by its name; and those that are open
        self.scenes = asyncio.Queue()
        self.pulling = self.scene = self.player = None
        self.playbacks = []
        self.completed, self.changing = 0, False

    async def __aenter__(self):
        address = f"ws://{self.server.netloc}/_stcore/stream"
        self.socket = await connect(address, subprotocols=["streamlit"], max_size=None, proxy=None, ping_interval=None)
        self.listening = asyncio.create_task(self._listen())
        return self

    async def __aexit__(self, *_):
        for task in filter(None, (self.pulling, self.listening)):
            task.cancel()
        await self.socket.close()

    async def change(self, **settings):
        """Type into the controls. Returns the seconds until the first picture, and until the frames after it."""
        async with asyncio.timeout(PATIENCE):
            for name in settings:
                await self._find_box(name)
        began = perf_counter()
        self.typed |= {name: str(value) for name, value in settings.items()}
        self.changing = True
        await self._rerun()
        async with asyncio.timeout(PATIENCE):
            while (scene := await self.scenes.get())["id"] == (self.scene or {}).get("id"):
                pass
            picture, self.scene, self.changing = perf_counter() - began, scene, False
            if self.pulling:
                self.pulling.cancel()
                self.playbacks[-1].advance(perf_counter())
            self.playbacks.append(Playback(scene, perf_counter()))
            arrived = asyncio.Event()
            self.pulling = asyncio.create_task(self._play(scene, self.playbacks[-1], arrived))
            await arrived.wait()
        return picture, perf_counter() - began

    def times(self):
        """The seconds so far that it has played, and that it has waited for frames."""
        for playback in self.playbacks[-1:]:
            playback.advance(perf_counter())
        return sum(one.played for one in self.playbacks), sum(one.stalled for one in self.playbacks)

    async def _find_box(self, name):
        """Open its group, if that is folded. The controls are drawn after the player, so they may be on their way."""
        while name not in self.boxes:
            if (group := SETTINGS[name].group) in self.folds.keys() - self.unfolded:
                self.unfolded.add(group)
                await self._rerun()
            await asyncio.sleep(0.02)

    async def _rerun(self, moment=None):
        """The whole page, or with a moment only the player's fragment."""
        message = BackMsg()
        rerun = message.rerun_script
        rerun.query_string, rerun.page_script_hash = self.query, self.page
        for name, text in self.typed.items():
            rerun.widget_states.widgets.add(id=self.boxes[name], string_value=text)
        for group in self.unfolded:
            rerun.widget_states.widgets.add(id=self.folds[group], bool_value=True)
        if moment:
            widget, rerun.fragment_id = self.player
            rerun.widget_states.widgets.add(id=widget, json_value=json.dumps({"moment": moment}))
        await self.socket.send(message.SerializeToString())

    async def _listen(self):
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            if message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
            elif message.HasField("navigation"):
                self.page = message.navigation.page_script_hash
            elif fold := message.delta.add_block.expandable.id:
                self.folds[fold.rpartition("group.")[2]] = fold
            elif message.delta.HasField("new_element"):
                self._see(message.delta.new_element, message.delta.fragment_id)
        self.errors.append("the server closed the connection")

    def _see(self, element, fragment):
        kind = element.WhichOneof("type")
        if kind == "text_input":
            name = element.text_input.id.rpartition("setting.")[2]
            self.boxes[name], self.typed[name] = element.text_input.id, element.text_input.value
        elif kind == "bidi_component" and element.bidi_component.bytes:
            self.player = element.bidi_component.id, fragment
            self.scenes.put_nowait(header_of(element.bidi_component.bytes))
        elif kind in ("alert", "exception"):
            self.errors.append(str(element))

    async def _play(self, scene, playback, arrived):
        """As the player does: frames and the cost curve until the run is whole, its findings, and then a report."""
        try:
            plotted = 0.0
            while not playback.complete:
                query = {"after": playback.last, "row": scene["row"], "ahead": round(playback.ahead, 1)}
                playback.receive(await self._ask(scene, "more", **query), perf_counter())
                if playback.last:
                    arrived.set()
                if playback.complete or perf_counter() > plotted + REPLOT_SECONDS:
                    await self._ask(scene, "figure", chart="cost", until=playback.last, done=int(plotted > 0))
                    plotted = perf_counter()
            await self._ask(scene, "findings")
            self.completed += 1
            playback.advance(perf_counter())
            await asyncio.sleep(playback.ahead)
            if not self.changing:
                await self._rerun({"id": scene["id"], "epoch": playback.last})
        except (OSError, ValueError) as error:
            self.errors.append(repr(error))
        finally:
            arrived.set()

    async def _ask(self, scene, question, **query):
        reader, writer = await asyncio.open_connection(self.server.hostname, self.server.port)
        try:
            path = f"/{scene['source']}{question}?{urlencode(scene['display'] | query)}"
            writer.write(f"GET {path} HTTP/1.1\r\nHost: {self.server.netloc}\r\nConnection: close\r\n\r\n".encode())
            head, _, body = (await reader.read()).partition(b"\r\n\r\n")
        finally:
            writer.close()
        if not head.startswith(b"HTTP/1.1 200"):
            raise ValueError(f"{question}: {head[:40]!r}")
        return header_of(gzip.decompress(body))
