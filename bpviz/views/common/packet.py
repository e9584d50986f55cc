"""The bytes that go to the browser: a length, a JSON header, then raw arrays. `player/core/packet.js` reads them.

Numbers that may be NaN or infinite travel in the arrays, since JSON has no way to write them.
"""

import json
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


class Packet(NamedTuple):
    """A header with the arrays that go with it."""

    header: Mapping[str, Any]
    arrays: Arrays

    def join(self, other: "Packet") -> "Packet":
        """One packet with the contents of both."""
        if shared := self.arrays.keys() & other.arrays.keys():
            raise KeyError(f"both packets have the arrays {shared}")
        return Packet({**self.header, **other.header}, self.arrays | other.arrays)

    def to_bytes(self) -> bytes:
        """Serialise the packet. All numbers are little-endian."""
        contents = [(name, array.dtype.name, array.size) for name, array in self.arrays.items()]
        header = json.dumps({**self.header, "arrays": contents}, allow_nan=False, separators=(",", ":")).encode()
        arrays = (array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes() for array in self.arrays.values())
        return b"".join([len(header).to_bytes(4, "little"), header, *arrays])


def figure_packet(figure: Mapping[str, Any]) -> Packet:
    """A Plotly figure as a packet. Each NumPy array is sent as binary, and the JSON has its name and shape."""
    arrays: Arrays = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            name = str(len(arrays))
            arrays[name] = value.astype(np.float64)
            return {"array": name, "shape": value.shape}
        if isinstance(value, Mapping):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        value = value.item() if isinstance(value, np.generic) else value
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return Packet({"figure": plain(figure)}, arrays)
