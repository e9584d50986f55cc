"""Data that a viewer brought. A setting holds its secret key, and a link only its tag, which opens nothing."""

import secrets
from collections.abc import Mapping
from types import MappingProxyType
from weakref import WeakValueDictionary

from bpviz.data.dataset import Dataset
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.runs.trainer import Training

UPLOADED = ("table", "saved")
_KEPT: "WeakValueDictionary[str, Upload]" = WeakValueDictionary()


class Upload:
    """It can be found by its key for as long as someone holds it."""

    settings: Mapping[str, str]  # those that it came with
    start: Network | None = None  # a saved run's first weights
    trained: Mapping[tuple[str, ...], Training] = MappingProxyType({})  # and its history, by its experiment's key

    def __init__(self) -> None:
        self.key, self.tag = secrets.token_hex(16), secrets.token_hex(4)
        _KEPT[self.key] = self

    def dataset(self, values: Mapping[str, str]) -> Dataset:
        """The rows, under the settings `test_share`, `data_seed`, `scale` and `output`."""
        raise NotImplementedError


def find(key: str) -> Upload:
    """The data with this key."""
    if (found := _KEPT.get(key)) is None:
        raise InputError("own_data_gone")
    return found
