"""A student without a browser: a real Streamlit connection, and the requests that the player would make."""

import asyncio
import gzip
import json
from time import perf_counter
from urllib.parse import urlencode, urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

PATIENCE = 60  # seconds, after which a wait counts as an error


def header_of(packet):
    return json.loads(packet[4 : 4 + int.from_bytes(packet[:4], "little")])


class Viewer:
    """Use it with `async with`. `errors` collects whatever a student would have seen go wrong."""

    def __init__(self, url, link, errors):
        self.server, self.errors = urlsplit(url), errors
        self.query, self.page = urlencode(link), ""
        self.boxes, self.typed = {}, {}  # each text box's widget id, and its contents, by setting
        self.scenes = asyncio.Queue()
        self.pulling = self.scene = None
        self.completed = 0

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
        began = perf_counter()
        self.typed |= {name: str(value) for name, value in settings.items()}
        message = BackMsg()
        rerun = message.rerun_script
        rerun.query_string, rerun.page_script_hash = self.query, self.page
        for name, text in self.typed.items():
            rerun.widget_states.widgets.add(id=self.boxes[name], string_value=text)
        await self.socket.send(message.SerializeToString())
        async with asyncio.timeout(PATIENCE):
            while (scene := await self.scenes.get())["id"] == (self.scene or {}).get("id"):
                pass
            picture, self.scene = perf_counter() - began, scene
            if self.pulling:
                self.pulling.cancel()
            arrived = asyncio.Event()
            self.pulling = asyncio.create_task(self._pull(scene, arrived))
            await arrived.wait()
        return picture, perf_counter() - began

    async def _listen(self):
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            if message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
            elif message.HasField("navigation"):
                self.page = message.navigation.page_script_hash
            elif message.delta.HasField("new_element"):
                self._see(message.delta.new_element)
        self.errors.append("the server closed the connection")

    def _see(self, element):
        kind = element.WhichOneof("type")
        if kind == "text_input":
            name = element.text_input.id.rpartition("setting.")[2]
            self.boxes[name], self.typed[name] = element.text_input.id, element.text_input.value
        elif kind == "bidi_component" and element.bidi_component.bytes:
            self.scenes.put_nowait(header_of(element.bidi_component.bytes))
        elif kind in ("alert", "exception"):
            self.errors.append(str(element))

    async def _pull(self, scene, arrived):
        """As frame-feed.js does: one request at a time until the run is complete, and then its findings."""
        progress, last = scene, 0
        try:
            while progress["stopReason"] is None or last != progress["trained"]:
                progress = await self._ask(scene, "more", after=last, row=scene["row"])
                last = max([last, *progress["epochs"]])
                if last:
                    arrived.set()
            await self._ask(scene, "findings")
            self.completed += 1
        except (OSError, ValueError) as error:
            self.errors.append(repr(error))
        finally:
            arrived.set()

    async def _ask(self, scene, question, **query):
        reader, writer = await asyncio.open_connection(self.server.hostname, self.server.port)
        try:
            path = f"{scene['source']}{question}?{urlencode(scene['display'] | query)}"
            writer.write(f"GET {path} HTTP/1.1\r\nHost: {self.server.netloc}\r\nConnection: close\r\n\r\n".encode())
            head, _, body = (await reader.read()).partition(b"\r\n\r\n")
        finally:
            writer.close()
        if not head.startswith(b"HTTP/1.1 200"):
            raise ValueError(f"{question}: {head[:40]!r}")
        return header_of(gzip.decompress(body))
