"""Bounded reading of bytes and text."""

import io
from typing import IO, Any

from litbrief.reading.paper import MIB, no_text, too_large

_SAMPLE_BYTES = 4 * MIB
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def buffered(stream: Any) -> io.BufferedReader:
    return io.BufferedReader(stream, _SAMPLE_BYTES)


def read_whole(stream: IO[bytes], limit: int) -> bytes:
    pieces, size = [], 0
    while piece := stream.read(MIB):
        pieces.append(piece)
        if (size := size + len(piece)) > limit:
            raise too_large(f"the document is larger than {limit:,} bytes")
    return b"".join(pieces)


def as_text(stream: IO[bytes]) -> io.TextIOWrapper:
    """The stream's text, with plain line ends and no byte-order mark."""
    import charset_normalizer

    reader = buffered(stream)
    sample = reader.peek(_SAMPLE_BYTES)
    if len(sample) >= _SAMPLE_BYTES:  # End the sample between two characters.
        sample = sample[: max(sample.rfind(b"\n"), 0) or sample.rfind(b" ")]
    found = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1).best()
    if found is None:
        raise no_text("the file is not text in UTF-8, UTF-16 or Windows-1252")
    return io.TextIOWrapper(reader, found.encoding.replace("utf_8", "utf_8_sig"), "replace")


def decode(content: bytes) -> str:
    return as_text(io.BytesIO(content)).read()
