"""An experiment on the server: it may have uploaded data, and the browser keeps a copy of it."""

import secrets
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from bpviz.errors import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.moment import MOMENT
from bpviz.experiments.settings import SETTINGS, Texts
from bpviz.experiments.uploads import Upload
from bpviz.hosts.streamlit.server import workers
from bpviz.hosts.streamlit.uploads import Uploads
from bpviz.runs.run import Run
from bpviz.views.common.state import ExperimentState

STATES: "WeakValueDictionary[str, KeptState]" = WeakValueDictionary()  # by their tickets


class KeptState(ExperimentState):
    """With its secret `ticket`, the player reports its moment by HTTP, without a Streamlit rerun."""

    def __init__(self) -> None:
        super().__init__(workers.SERVICE)
        self.uploads = Uploads()
        self._visited = False
        self._restored: dict[str, Any] = {}  # what the browser gave back, until this state's page is next drawn
        self.ticket = secrets.token_urlsafe(16)
        STATES[self.ticket] = self

    def use_upload(self, upload: Upload, settings: Texts) -> None:
        """Switch to a viewer's own data. If it cannot be run, this raises `InputError`, and nothing changes.

        Data that a link was waiting for takes that link's settings and moment, if they fit it.
        """
        waited_for = self.awaited.get("dataset") == upload.settings["dataset"]
        if waited_for and self.uploads.replaces(upload.tag, self.awaited.get("upload", "")):
            with suppress(InputError):
                self._take(upload, self.awaited)
                return
        self._take(upload, upload.settings | dict(settings) | {"moved": ""})

    def kept(self) -> dict[str, Any]:
        """The part of this state that the browser stores."""
        return self._restored or {"link": self.link(), "draft": vars(self.draft)}

    def restore(self, kept: dict[str, Any]) -> None:
        """Restore what `kept` returned. A URL that has been followed meanwhile decides the experiment."""
        self._restored = kept
        if not self._visited:
            self.awaited = kept["link"]

    def resume(self) -> None:
        """Before its page is drawn, finish what had to wait for the browser."""
        self._visited = True
        if self.awaited:
            self.open(self.awaited)
        if self._restored and not self.awaited:
            link, earlier, self._restored = self._restored["link"], self._restored["draft"], {}
            self.draft.set_aside = earlier["set_aside"] | self.draft.set_aside
            if {name: text for name, text in link.items() if name not in MOMENT} == self.experiment.link():
                self.draft.texts |= {name: text for name, text in earlier["texts"].items() if name in SETTINGS}
                self.draft.chosen = earlier["chosen"]
                self._adopt(self.draft.texts)  # which names a bad value again

    def _reach(self, experiment: Experiment, epoch: int) -> Run:
        """Train in the worker threads, which take turns between viewers."""
        return workers.reach(experiment, epoch)

    def _upload(self, tag: str) -> Upload | None:
        return self.uploads.find(tag)

    def _take(self, upload: Upload, link: Texts) -> None:
        workers.SERVICE.open(Experiment({**link, "upload_key": upload.key}))
        self.open({**link, "upload": upload.tag})
