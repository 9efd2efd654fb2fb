"""Reads a file as a stream of papers."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from litbrief.errors import InvalidArgument
from litbrief.reading.formats import EXPORTS, find_format, format_of, records
from litbrief.reading.paper import Draft, Limits, Paper, Paragraph, Record, no_text
from litbrief.reading.passages import cut, tidy
from litbrief.v1.library_pb2 import Problem, Selection
from litbrief.v1.paper_pb2 import Metadata

UNEXPECTED = "its parser failed"
_DEFAULT_LIMITS = Limits()


def read(
    path: Path,
    filename: str,
    *,
    selection: Selection | None = None,
    skip: int = 0,
    limits: Limits = _DEFAULT_LIMITS,
) -> Iterator[Paper | Problem | None]:
    """One item for each record after the first `skip`: None where `selection` leaves it out.

    `filename` tells the format. A file that cannot be read at all raises InvalidArgument.
    """
    kind = format_of(filename)
    selection = selection if selection and kind.bulk else Selection()
    with path.open("rb") as stream:
        for index, record in enumerate(records(stream, kind, limits)):
            if index < skip:
                continue
            if selection.shard_count and index % selection.shard_count != selection.shard:
                yield None
                continue
            try:
                yield _paper(record, filename, selection, limits)
            except Exception as error:  # Even a fault in a parser must cost only this record.
                if not kind.bulk or isinstance(error, MemoryError):
                    raise
                is_named = isinstance(error, InvalidArgument)
                cause = str(error) if is_named else f"{UNEXPECTED} ({type(error).__name__})"
                yield Problem(location=tidy(record.location), message=tidy(cause))


def linked_files(path: Path) -> Iterator[tuple[Path, Metadata]]:
    """The PDFs on this disk that a reference manager's export points at, with their metadata.

    Only for a file of the user's own. It reports no faults, which `read` does.
    """
    kind = find_format(path.name)
    if kind not in EXPORTS or path.name.lower().endswith((".jsonl", ".ndjson", ".gz")):
        return
    with path.open("rb") as stream, suppress(InvalidArgument):
        for record in records(stream, format_of(path.name), _DEFAULT_LIMITS):
            with suppress(InvalidArgument):
                draft = record.parse()
                if found := next(_existing(draft, path.parent), None):
                    yield found, draft.metadata


def _existing(draft: Draft, folder: Path) -> Iterator[Path]:
    """The first attachment is the paper, and any others are its supplements."""
    for name in draft.attachments:
        # Mendeley leaves out the slash that begins a path.
        for candidate in (folder / name, Path("/", name)):
            with suppress(OSError, ValueError):
                if candidate.is_file():
                    yield candidate


def _paper(record: Record, filename: str, selection: Selection, limits: Limits) -> Paper | None:
    draft = record.parse()
    if not _is_selected(draft.metadata, selection):
        return None
    passages = cut(draft.paragraphs, limits.passage_chars)
    full_text = draft.full_text and bool(passages)
    passages = passages or cut([Paragraph(draft.metadata.title)], limits.passage_chars)
    if not passages:
        raise no_text() if draft.full_text else no_text("the record has no title and no abstract")
    return Paper(draft.metadata, passages, record.member or filename, full_text, draft.original)


def _is_selected(metadata: Metadata, selection: Selection) -> bool:
    year = metadata.year
    if selection.HasField("year_from") and year < selection.year_from:
        return False
    if selection.HasField("year_to") and not 0 < year <= selection.year_to:
        return False
    wanted = tuple(f"{subject.casefold()}." for subject in selection.subjects)
    return not wanted or any(f"{each.casefold()}.".startswith(wanted) for each in metadata.subjects)
