"""From bytes to text, for tables and lesson files."""

import io
import re
from itertools import islice
from typing import NamedTuple

import chardet

from bpviz.errors import InputError

# What spreadsheets write. Among all the encodings that exist, a small file's few accents would fit dozens.
LEGACY_ENCODINGS = ("gb18030", "big5hkscs", "cp932", "cp949", "cp1252", "cp1251")
_ENCODINGS = (*LEGACY_ENCODINGS, "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_NO_MATCH_CONFIDENCE = 0.1  # what chardet reports when nothing fits; most wrong guesses score lower
_MIN_SAMPLE_BYTES = 12  # two or three characters can score well in a wrong encoding
_SAMPLE_LINES = 1000


class Decoded(NamedTuple):
    """`confident` is False where the encoding is only the likeliest of several."""

    text: str
    encoding: str
    confident: bool


def decode(content: bytes, encoding: str | None = None) -> Decoded:
    """Return the text with plain line ends, in the given encoding or the one that chardet finds.

    Raises InputError if the bytes are not text in that encoding.
    """
    confident = True
    if encoding is None:
        # English words would count for Windows-1252, whatever the others are. Zero bytes mean UTF-16, or no text.
        lines = islice((line for line in io.BytesIO(content) if not line.isascii()), _SAMPLE_LINES)
        words = (word for line in lines for word in re.split(rb"[\s,;]+", line) if not word.isascii())
        sample = content if b"\0" in content else b" ".join(dict.fromkeys(words))
        detected = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS)
        if (encoding := detected["encoding"]) is None:
            raise InputError("table_not_text")
        likely = detected["confidence"] > _NO_MATCH_CONFIDENCE and len(sample) >= _MIN_SAMPLE_BYTES
        confident = likely or encoding.lower().startswith("utf")
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError("table_encoding", encoding=encoding, line=line) from None
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").rstrip("\n\x1a ")
    return Decoded(text, encoding.upper(), confident)
