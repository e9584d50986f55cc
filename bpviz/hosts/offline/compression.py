"""Makes an exported page's packets small. `hosts/exported-page.js` undoes the differences."""

import gzip
from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpviz.views.common.packet import Packet

DROPPED_BITS = 24  # of a float64's 52, which leaves eight significant digits; the player shows at most six


def packed(data: bytes) -> str:
    """Gzip bytes, and encode them as text."""
    return b64encode(gzip.compress(data, 6, mtime=0)).decode()


def packed_packet(packet: Packet) -> str:
    """Compress a packet. Frames are stored as differences, which compress far better than the frames do."""
    arrays = {
        name: _differences(_rounded(name, array)) for name, array in packet.arrays.items() if name.startswith("frame.")
    }
    return packed(Packet(packet.header, packet.arrays | arrays).to_bytes())


def _rounded(name: str, frames: NDArray[Any]) -> NDArray[Any]:
    """An array without its last bits, which are never shown and do not compress."""
    if name == "frame.margin":  # the shade of the decision surface keeps 64 of its 256 levels
        return np.asarray(frames & 0b11111100 | 0b10)
    if frames.dtype != np.float64:
        return frames
    half, dropped = np.uint64(1 << DROPPED_BITS - 1), np.uint64((1 << DROPPED_BITS) - 1)
    bits: NDArray[np.uint64] = (frames.view(np.uint64) + half) & ~dropped
    return bits.view(np.float64)


def _differences(frames: NDArray[Any]) -> NDArray[Any]:
    """For each byte of a frame in turn, how it changes from frame to frame. The first change is from 0."""
    rows = frames.reshape(len(frames), frames[0].size).view(np.uint8)
    return np.diff(rows, axis=0, prepend=np.uint8(0)).T.ravel().view(frames.dtype)
