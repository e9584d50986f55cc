"""The dashboard's GIF encoder."""

import io
import zlib

import numpy as np
import pytest
from PIL import Image, ImageSequence

from bpviz.hosts.streamlit.server import gif

SIZE = (gif.WIDTH, gif.HEIGHT)


def compressed(image):
    return zlib.compress(image.convert("RGBA").tobytes(), 1)


def encode(files, delays):
    query = {"sizes": ",".join(str(len(file)) for file in files), "delays": ",".join(map(str, delays))}
    return gif.encode_gif(b"".join(files), gif.read_frame_list(query))


def frames_of(content):
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(content)))
    return [(frame.convert("RGB"), frame.info["duration"]) for frame in frames]


def test_each_frame_is_laid_over_the_last_and_white_stays_white():
    first, second = Image.new("RGB", SIZE, "white"), Image.new("RGBA", SIZE)
    first.paste((200, 30, 0), (0, 0, 100, 100))
    first.paste((252, 252, 253), (0, 600, 1280, 720))
    second.paste((0, 90, 180, 255), (50, 0, 150, 100))
    content = encode([compressed(first), compressed(second)], [118, 2618])
    points = [(10, 10), (60, 10), (140, 10), (500, 300)]
    assert [([image.getpixel(point) for point in points], delay) for image, delay in frames_of(content)] == [
        ([(200, 30, 0), (200, 30, 0), (255, 255, 255), (255, 255, 255)], 120),
        ([(200, 30, 0), (0, 90, 180), (0, 90, 180), (255, 255, 255)], 2620),
    ]
    assert Image.open(io.BytesIO(content)).info["loop"] == 0


def test_a_single_blank_frame_is_a_gif():
    ((image, _),) = frames_of(encode([compressed(Image.new("RGB", SIZE, "white"))], [100]))
    assert image.getcolors() == [(gif.WIDTH * gif.HEIGHT, (255, 255, 255))]


@pytest.mark.slow
def test_even_noise_keeps_to_the_limit_and_to_its_length():
    noise = np.random.RandomState(0).randint(0, 256, (12, gif.HEIGHT, gif.WIDTH, 3), np.uint8)
    content = encode([compressed(Image.fromarray(one)) for one in noise], [100] * 12)
    frames = frames_of(content)
    assert 5_000_000 < len(content) < 10_000_000
    assert (len(frames) < 12, sum(delay for _, delay in frames)) == (True, 1200)
    assert np.abs(np.asarray(frames[-1][0], float) - noise[-1]).mean() < 20


@pytest.mark.parametrize(
    ("sizes", "delays", "cause"),
    [
        ("", "", "a whole number for every frame"),
        ("5,5", "100", "a whole number for every frame"),
        ("-5", "100", "a whole number for every frame"),
        (",".join(["5"] * 201), ",".join(["100"] * 201), "at most 200 frames"),
        ("32000000,32000001", "100,100", "at most 64 MB"),
        ("5", "700000", "at most 655 seconds"),
    ],
    ids=["empty", "unequal", "negative", "many", "large", "long"],
)
def test_a_list_past_a_limit_is_refused(sizes, delays, cause):
    with pytest.raises(ValueError, match=cause):
        gif.read_frame_list({"sizes": sizes, "delays": delays})


def test_what_is_not_a_frame_is_refused():
    good = compressed(Image.new("RGB", SIZE))
    too_long = zlib.compress(bytes(20_000_000), 1)
    for file, cause in [
        (b"", "1280 by 720"),
        (b"GIF89a", "zlib"),
        (too_long, "1280 by 720"),
        (good[:200], "1280 by 720"),
    ]:
        with pytest.raises(ValueError, match=cause):
            encode([good, file], [100, 100])
    with pytest.raises(ValueError, match="sizes that were given"):
        gif.encode_gif(good[:-1], gif.FrameList([len(good)], [100]))
