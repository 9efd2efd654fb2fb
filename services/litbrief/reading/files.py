"""Reads a file as a stream of papers."""

from collections.abc import Iterator
from pathlib import Path

from litbrief.errors import InvalidArgument
from litbrief.reading.formats import format_of, records
from litbrief.reading.paper import Draft, Limits, Paper, Paragraph, no_text
from litbrief.reading.passages import cut
from litbrief.v1.library_pb2 import Problem, Selection
from litbrief.v1.paper_pb2 import Metadata


def read(
    path: Path,
    filename: str,
    *,
    selection: Selection | None = None,
    skip: int = 0,
    limits: Limits = Limits(),  # noqa: B008
) -> Iterator[Paper | Problem | None]:
    """One item for each record of the file, after the first `skip`."""
    kind = format_of(filename)
    with path.open("rb") as stream:
        for index, record in enumerate(records(stream, kind, limits)):
            if index < skip:
                continue
            try:
                yield _finish(record.parse(), record.member or filename, limits)
            except InvalidArgument as error:
                if not kind.bulk:
                    raise
                yield Problem(location=record.location, message=str(error))


def linked_files(path: Path) -> Iterator[tuple[Path, Metadata]]:
    """The PDFs on this disk that a reference manager's export points at."""
    yield from ()


def _finish(draft: Draft, filename: str, limits: Limits) -> Paper:
    passages = cut(draft.paragraphs, limits.passage_chars) or cut(
        [Paragraph(draft.metadata.title)], limits.passage_chars
    )
    if not passages:
        raise no_text()
    return Paper(draft.metadata, passages, filename, draft.full_text, draft.original)
