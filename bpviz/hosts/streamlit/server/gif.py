"""Encodes an animation as a GIF.

The browser paints the frames, and sends them one after another. Each is its RGBA pixels, compressed with zlib. To keep
that upload small, a pixel is transparent if it is the same as in the frame before.
"""

import io
import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

WIDTH, HEIGHT = 1280, 720
MAX_FRAMES = 200  # one update of the deepest network has about 160
MAX_UPLOAD_BYTES = 64_000_000
MAX_DURATION_MS = 655_350  # the longest that a GIF can show one frame
MAX_GIF_BYTES = 9_900_000
_MAX_FRAME_BYTES = 1.52 * WIDTH * HEIGHT  # a code of 12 bits for every pixel
_TRANSPARENT = 255  # an index in the palette
_KEEP_PREVIOUS = 1  # the disposal method under which a transparent pixel shows the frame before


class FrameList(NamedTuple):
    """The compressed size of each frame in bytes, and how many milliseconds it is shown for."""

    sizes: list[int]
    delays: list[int]


def read_frame_list(query: Mapping[str, str]) -> FrameList:
    """Return the lists `sizes` and `delays` of a request, which have commas between their numbers.

    Raises `ValueError` if they are malformed or past a limit. That is known before any frame has been received.
    """
    lists = [query.get(name, "").split(",") for name in FrameList._fields]
    if not all(number.isdecimal() for numbers in lists for number in numbers) or len(lists[0]) != len(lists[1]):
        raise ValueError("sizes and delays must each have a whole number for every frame")
    sizes, delays = ([int(number) for number in numbers] for numbers in lists)
    if len(sizes) > MAX_FRAMES:
        raise ValueError(f"an animation may have at most {MAX_FRAMES} frames")
    if sum(sizes) > MAX_UPLOAD_BYTES:
        raise ValueError(f"the frames may have at most {MAX_UPLOAD_BYTES // 10**6} MB together")
    if sum(delays) > MAX_DURATION_MS:
        raise ValueError(f"an animation may last at most {MAX_DURATION_MS // 1000} seconds")
    return FrameList(sizes, delays)


def encode_gif(body: bytes | bytearray, frames: FrameList) -> bytes:
    """Return a looping GIF of at most `MAX_GIF_BYTES`, made of the frames in `body`.

    A frame is left out if those before it have used more than their share of the bytes. The animation still lasts as
    long, and still has its last frame. Raises `ValueError` if the frames are not as listed, or one is damaged.
    """
    if len(body) != sum(frames.sizes):
        raise ValueError("the frames do not have the sizes that were given")
    parts = [memoryview(body)[start:end] for start, end in pairwise(accumulate(frames.sizes, initial=0))]
    last = len(parts) - 1
    palette = _palette([image for n, image in enumerate(_whole_frames(parts)) if n in (0, last // 2, last)])
    gif = io.BytesIO()
    gif.writelines(_header(palette))
    shown, delay = None, 0
    for n, image in enumerate(_whole_frames(parts)):
        delay += frames.delays[n]
        if n < last and gif.tell() > _MAX_FRAME_BYTES + (MAX_GIF_BYTES - 3 * _MAX_FRAME_BYTES) * n / last:
            continue
        pixels = np.asarray(image.quantize(palette=palette, dither=Image.Dither.NONE))
        gif.writelines(_frame(pixels, shown, round(delay, -1)))  # a GIF counts in hundredths of a second
        shown, delay = pixels, 0
    return gif.getvalue() + b";"  # which ends a GIF


def _decompress(compressed: memoryview) -> Image.Image:
    """It stops at the size of a frame, however far the data would expand."""
    size = 4 * WIDTH * HEIGHT
    try:
        pixels = zlib.decompressobj().decompress(compressed, size + 1)
    except zlib.error:
        raise ValueError("a frame is not compressed with zlib") from None
    if len(pixels) != size:
        raise ValueError(f"a frame must have {WIDTH} by {HEIGHT} pixels")
    return Image.frombytes("RGBA", (WIDTH, HEIGHT), pixels)


def _whole_frames(parts: Sequence[memoryview]) -> Iterator[Image.Image]:
    """Each frame laid over those before it. Only one is in memory at a time."""
    frame = Image.new("RGB", (WIDTH, HEIGHT), "white")
    for changes in map(_decompress, parts):
        frame = frame.copy()
        frame.paste(changes, mask=changes)
        yield frame


def _palette(samples: Sequence[Image.Image]) -> Image.Image:
    """One palette serves all frames, or the animation would flicker. It leaves the transparent index free.

    Pillow matches colours to 6 bits, so it would turn a white background into any colour that is nearly white.
    Those are therefore left out.
    """
    pixels = np.concatenate([np.asarray(sample).reshape(-1, 3)[::23] for sample in samples])
    coloured = np.vstack([(0, 0, 0), pixels[pixels.min(axis=1) < 247]]).astype(np.uint8)  # never empty, with black
    # Median cut alone loses small patches of colour. k-means refines it until fewer than so many pixels change colour.
    colours = Image.fromarray(coloured[None]).quantize(_TRANSPARENT - 1, kmeans=200).getpalette()
    palette = Image.new("P", (1, 1))
    palette.putpalette([255, 255, 255, *(colours or [])[: 3 * (_TRANSPARENT - 1)]])
    return palette


def _header(palette: Image.Image) -> list[bytes]:
    screen = Image.new("P", (WIDTH, HEIGHT))
    screen.putpalette(bytes(palette.getpalette() or []).ljust(3 * 256, b"\0"))
    return GifImagePlugin.getheader(screen, info={"loop": 0})[0]


def _frame(pixels: NDArray[np.uint8], previous: NDArray[np.uint8] | None, delay: int) -> list[bytes]:
    """Pixels that are the same as in the previous frame become transparent, which takes far fewer bytes."""
    if previous is None:
        return GifImagePlugin.getdata(Image.fromarray(pixels), duration=delay, disposal=_KEEP_PREVIOUS)
    changed = Image.fromarray(np.where(pixels == previous, np.uint8(_TRANSPARENT), pixels))
    return GifImagePlugin.getdata(changed, duration=delay, disposal=_KEEP_PREVIOUS, transparency=_TRANSPARENT)
