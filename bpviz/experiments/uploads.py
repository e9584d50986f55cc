"""Data that a viewer brought. A setting holds its secret key, and a link only its tag, which opens nothing."""

import secrets
from collections.abc import Mapping
from hashlib import sha256
from weakref import WeakValueDictionary

from bpviz.data.dataset import Dataset
from bpviz.errors import InputError
from bpviz.runs.recording import Recording

UPLOADED = ("table", "saved")  # the values of the setting `dataset` that stand for an upload
_KEPT: "WeakValueDictionary[str, Upload]" = WeakValueDictionary()


class Upload:
    """It can be found by its key for as long as someone holds it. `settings` are those that it came with."""

    recording: Recording | None = None  # if it is a saved run

    def __init__(self, settings: Mapping[str, str], nbytes: int, key: str = "") -> None:
        self.key, self.nbytes = key or secrets.token_hex(16), nbytes
        self.tag = sha256(self.key.encode()).hexdigest()[:8]
        self.settings = {**settings, "upload_key": self.key}
        _KEPT[self.key] = self

    def dataset(self, test_share: float, seed: int, scale: bool, unit_per_class: bool) -> Dataset:
        """The rows, prepared as `load_dataset` would."""
        raise NotImplementedError


def find(key: str) -> Upload:
    """The upload with this key."""
    if (found := _KEPT.get(key)) is None:
        raise InputError("own_data_gone")
    return found
