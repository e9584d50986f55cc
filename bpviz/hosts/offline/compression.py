"""Makes an exported page's packets small. `hosts/exported-page.js` undoes the differences."""

import gzip
from base64 import b85encode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpviz.views.common.packet import Packet

DROPPED_BITS = 24  # of a float64's 52, which leaves eight significant digits; the player shows at most six
_DROPPED_BY_NAME = {
    "margin": 2,  # the shade of the decision surface keeps 64 of its 256 levels
    "pictures": 3,  # a unit's picture keeps 32
    "places": 4,  # an axis of the hidden space keeps 256 of its 4,096 steps
    # These keep over four significant digits. They place a line or a histogram, or are shown to two.
    **dict.fromkeys(("boundaries", "outputEnds", "errorEnds", "spreads", "errorSizes", "gradientNorms"), 36),
}


def packed(data: bytes) -> str:
    """Gzip bytes, and encode them as text."""
    return as_text(gzip.compress(data, 8, mtime=0))


def as_text(data: bytes) -> str:
    """Bytes in base 85, which is a sixteenth shorter than base 64. `page-start.js` decodes it."""
    return b85encode(data).decode()


def packed_packet(packet: Packet) -> str:
    """Compress a packet. Frames are stored as differences, which compress far better than the frames do."""
    arrays = {
        name: _differences(rounded(array, _DROPPED_BY_NAME.get(name.removeprefix("frame."))))
        for name, array in packet.arrays.items()
        if name.startswith("frame.")
    }
    return packed(Packet(packet.header, packet.arrays | arrays).to_bytes())


def rounded(array: NDArray[Any], bits: int | None = None) -> NDArray[Any]:
    """An array without its last bits, which do not show and do not compress. By default only floats lose any."""
    if array.dtype != np.float64:
        return np.asarray(array >> bits << bits | 1 << bits - 1) if bits else array
    bits = bits or DROPPED_BITS
    half, dropped = np.uint64(1 << bits - 1), np.uint64((1 << bits) - 1)
    kept: NDArray[np.uint64] = (array.view(np.uint64) + half) & ~dropped
    return kept.view(np.float64)


def _differences(frames: NDArray[Any]) -> NDArray[Any]:
    """For each byte of a frame in turn, how it changes from frame to frame. The first change is from 0."""
    rows = frames.reshape(len(frames), frames[0].size).view(np.uint8)
    return np.diff(rows, axis=0, prepend=np.uint8(0)).T.ravel().view(frames.dtype)
