"""What reading gives, and the pieces that every format's parser hands over."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from litbrief.errors import InvalidArgument
from litbrief.v1.paper_pb2 import Metadata, Passage

MIB = 1 << 20
OMISSION = "[…]"
"""What stands in a sentence for a displayed formula."""


@dataclass
class Paper:
    metadata: Metadata
    passages: list[Passage]
    filename: str
    """The name of the file, or of the archive's member."""
    full_text: bool
    """False for a record that has only a title and an abstract."""
    original: bytes | None = None
    """The bytes of a PDF or another document that came out of an archive."""


@dataclass(frozen=True)
class Limits:
    max_pages: int = 5_000
    max_ocr_pages: int = 30
    max_member_bytes: int = 512 * MIB
    """The most that one document may unpack to."""
    max_members: int = 2_000_000
    max_unpacked_bytes: int = 256 * 1024 * MIB
    max_record_bytes: int = 32 * MIB
    passage_chars: int = 1_000


class Paragraph(NamedTuple):
    text: str
    section: str = ""
    pages: tuple[tuple[int, int], ...] = ((0, 0),)
    """Where each page begins in the text, as (offset, page)."""


@dataclass
class Draft:
    """A paper as its parser found it, before it is cleaned and cut into passages."""

    metadata: Metadata
    paragraphs: Iterable[Paragraph]
    full_text: bool = True
    attachments: list[str] = field(default_factory=list)
    """The paths at which a reference manager says it keeps the paper."""
    original: bytes | None = None


class Record(NamedTuple):
    """One paper's place in a file. Finding it is cheap, and parsing it is put off until needed."""

    location: str
    parse: Callable[[], Draft]
    member: str = ""


def unreadable(location: str, error: InvalidArgument) -> Record:
    def fail() -> Draft:
        raise error

    return Record(location, fail)


def damaged(message: str) -> InvalidArgument:
    return InvalidArgument(message, reason="DAMAGED_FILE")


def too_large(message: str) -> InvalidArgument:
    return InvalidArgument(message, reason="TOO_LARGE")


def no_text(message: str = "the file has no readable text") -> InvalidArgument:
    return InvalidArgument(message, reason="NO_READABLE_TEXT")


def unsupported(message: str) -> InvalidArgument:
    return InvalidArgument(message, reason="UNSUPPORTED_FORMAT")
