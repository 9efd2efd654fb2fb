"""What zip and tar share: which members count, and the records that each one gives."""

import io
import re
from collections.abc import Callable, Iterator
from typing import IO

from litbrief.errors import InvalidArgument
from litbrief.reading import formats
from litbrief.reading.fields import overlaid
from litbrief.reading.paper import Draft, Limits, Record, too_large, unreadable, unsupported
from litbrief.reading.streams import read_whole
from litbrief.text import clean
from litbrief.v1.paper_pb2 import Metadata

Opener = Callable[[], IO[bytes]]
_SYSTEM_FILE = re.compile(r"(?:^|/)(?:__MACOSX/|\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$|\.git/)")


def is_system_file(name: str) -> bool:
    return bool(_SYSTEM_FILE.search(name))


def check_size(members: int, size: int, limits: Limits) -> None:
    if members > limits.max_members:
        raise too_large(f"the archive has more than {limits.max_members:,} members")
    if size > limits.max_unpacked_bytes:
        raise too_large(f"the archive unpacks to more than {limits.max_unpacked_bytes:,} bytes")


def member_records(
    name: str, open_member: Opener, limits: Limits, lent: Metadata | None = None
) -> Iterator[Record]:
    """One record for a document, and each of its own for a bibliography or a dump."""
    name = clean(name)
    try:
        kind = formats.format_of(name)
        if kind in (formats.ZIP, formats.TAR):
            raise unsupported("an archive inside an archive is not opened; add it by itself")
        if kind.bulk:
            for record in formats.records(open_member(), kind, limits):
                yield Record(f"{name}, {record.location}", record.parse, name)
        else:
            yield Record(name, lambda: _document(open_member, kind, limits, lent), name)
    except InvalidArgument as error:
        yield unreadable(name, error)


def _document(
    open_member: Opener, kind: formats.Format, limits: Limits, lent: Metadata | None
) -> Draft:
    with formats.naming_damage():
        content = read_whole(open_member(), limits.max_member_bytes)
    draft = formats.parse_document(io.BytesIO(content), kind, limits)
    draft.original = None if kind == formats.JATS else content  # JATS comes as a corpus.
    if lent:
        draft.metadata = overlaid(draft.metadata, lent)
    return draft
