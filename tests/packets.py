"""Reads the player's packets, as `packet.js` does."""

import json

import numpy as np


def unpack(data, differenced=False):
    """The header and the arrays. A `frame.*` array gets a row for each epoch. An exported page's are `differenced`."""
    offset = 4 + int.from_bytes(data[:4], "little")
    header, arrays = json.loads(data[4:offset]), {}
    for name, kind, length in header["arrays"]:
        array = np.frombuffer(data, kind, length, offset)
        offset += array.nbytes
        framed = name.startswith("frame.")
        if framed and differenced:
            changes = array.view(np.uint8).reshape(-1, len(header["epochs"]))
            array = changes.cumsum(axis=1, dtype=np.uint8).T.ravel().view(kind)
        arrays[name.removeprefix("frame.")] = array.reshape(len(header["epochs"]), -1) if framed else array
    assert offset == len(data)
    return header, arrays
