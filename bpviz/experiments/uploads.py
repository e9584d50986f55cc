"""Data that a viewer uploaded. A setting holds its secret key. A link holds only its tag, which gives no access."""

import secrets
from collections.abc import Mapping
from hashlib import sha256
from weakref import WeakValueDictionary

from bpviz.data.dataset import Dataset
from bpviz.errors import InputError
from bpviz.runs.recording import Recording

UPLOADED = ("table", "saved")  # the values of the setting `dataset` that stand for an upload
_UPLOADS: "WeakValueDictionary[str, Upload]" = WeakValueDictionary()


class Upload:
    """An uploaded table or run, with the `settings` that it starts at. `find` has it while it is still referenced."""

    recording: Recording | None = None  # if it is a saved run

    def __init__(self, settings: Mapping[str, str], nbytes: int, key: str = "") -> None:
        self.key, self.nbytes = key or secrets.token_hex(16), nbytes
        self.tag = sha256(self.key.encode()).hexdigest()[:8]
        self.settings = {**settings, "upload_key": self.key}
        _UPLOADS[self.key] = self

    def dataset(self, test_share: float, seed: int, scale: bool, unit_per_class: bool) -> Dataset:
        """The data, split and scaled as `load_dataset` does it."""
        raise NotImplementedError


def find(key: str) -> Upload:
    """The upload with this key. Raises an `InputError` if it is no longer in memory."""
    if (found := _UPLOADS.get(key)) is None:
        raise InputError("own_data_gone")
    return found
