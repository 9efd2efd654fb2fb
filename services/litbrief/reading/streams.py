"""Bounded reading of bytes and text."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any

from litbrief.reading.paper import MIB, no_text, too_large

_SAMPLE_BYTES = 4 * MIB
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class Metered(io.RawIOBase):
    """Passes a stream on, text as UTF-8, until more than `limit` bytes have gone since `reset`."""

    def __init__(self, stream: IO[Any] | io.BufferedIOBase, limit: float, what: str) -> None:
        self._stream, self.limit, self._what = stream, limit, what
        self._count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._count > self.limit:
            raise too_large(f"{self._what} is larger than {self.limit:,} bytes")
        if isinstance(self._stream, io.TextIOBase):
            piece = self._stream.read(len(buffer) // 4).encode()
        else:
            # One step at a time, so that what comes before a fault in the stream is not lost.
            piece = getattr(self._stream, "read1", self._stream.read)(len(buffer))
        buffer[: len(piece)] = piece
        self._count += len(piece)
        return len(piece)

    def reset(self) -> None:
        self._count = 0


class _Rewound(io.RawIOBase):
    """A stream with the sample that was taken from its start put back."""

    def __init__(self, sample: bytes, rest: io.BufferedReader) -> None:
        self._sample, self._rest = io.BytesIO(sample), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._sample.readinto(buffer) or self._rest.readinto1(buffer)


def buffered(stream: Any) -> io.BufferedReader:
    return io.BufferedReader(stream)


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
    sample = whole = reader.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:  # End the sample between two characters.
        sample = sample[: max(sample.rfind(b"\n"), 0) or sample.rfind(b" ")]
    possible = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1)
    # Not its best guess: odd characters can make it take sound UTF-8 for Windows-1252.
    found = min(possible, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if found is None:
        raise no_text("the file is not text in UTF-8, UTF-16 or Windows-1252")
    encoding = found.encoding.replace("utf_8", "utf_8_sig")
    return io.TextIOWrapper(buffered(_Rewound(whole, reader)), encoding, "replace")


def decode(content: bytes) -> str:
    return as_text(io.BytesIO(content)).read()


def lines(text: IO[str], limit: int) -> Iterator[tuple[int, str]]:
    """Numbered lines. One that is too long comes cut to just over `limit`."""
    for number, line in enumerate(iter(lambda: text.readline(limit + 1), ""), 1):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(MIB)
        yield number, line


def chunks(text: IO[str], opening: re.Pattern[str], limit: int) -> Iterator[tuple[int, str]]:
    """Each stretch from one `opening` to the next, with its line number, cut as `lines` are."""
    start, pieces, size = 0, list[str](), 0
    for number, line in lines(text, limit):
        taken = 0
        for found in opening.finditer(line):
            if start:
                yield start, "".join([*pieces, line[taken : found.start()]])
            start, pieces, size, taken = number, [], 0, found.start()
        if size <= limit:
            pieces.append(line[taken:])
            size += len(line) - taken
    if start:
        yield start, "".join(pieces)


def within(record: str, limit: int) -> str:
    if len(record) > limit:
        raise too_large(f"the record is larger than {limit:,} bytes")
    return record
