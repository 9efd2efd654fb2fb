"""Rules for a paper's metadata."""

import re

from litbrief.errors import InvalidArgument
from litbrief.reading.fields import overlaid
from litbrief.text import clean
from litbrief.v1.library_pb2 import Selection
from litbrief.v1.paper_pb2 import Filters, Metadata

_MAX_BYTES = 500_000  # some papers have thousands of authors
_RESOLVER = re.compile(r"^(?:https?://(?:dx\.)?doi\.org/|doi: ?)", re.IGNORECASE)


def accepted(given: Metadata) -> Metadata:
    """A user's metadata, as it will be kept."""
    if given.ByteSize() > _MAX_BYTES:
        raise InvalidArgument(f"metadata may take up to {_MAX_BYTES:,} bytes", field="metadata")
    if given.HasField("year") and not 0 < given.year < 10_000:
        raise InvalidArgument(f"{given.year} is not a year", field="metadata.year")
    kept = overlaid(Metadata(), given)
    for message in (kept, *kept.authors):
        for field, value in message.ListFields():
            if isinstance(value, str):
                setattr(message, field.name, one_line(value))
    kept.subjects[:] = map(one_line, kept.subjects)
    kept.doi = _RESOLVER.sub("", kept.doi)
    return kept


def one_line(text: str) -> str:
    return clean(" ".join(text.split()))


def check_years(limits: Filters | Selection, field: str) -> None:
    if limits.HasField("year_to") and limits.year_from > limits.year_to:
        raise InvalidArgument(
            f"the years run backwards, from {limits.year_from} to {limits.year_to}",
            field=f"{field}.year_from",
        )
