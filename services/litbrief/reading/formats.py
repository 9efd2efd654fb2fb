"""Which parser a file's name calls for."""

import gzip
import importlib
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, NamedTuple

from litbrief.errors import InvalidArgument
from litbrief.reading.paper import Draft, Limits, Record, damaged, no_text, unreadable, unsupported
from litbrief.reading.streams import Metered, buffered, read_whole


class Format(NamedTuple):
    module: str
    """A bulk format's module has `records(stream, limits)`; any other, `parse(content, limits)`."""
    bulk: bool = False


PDF = Format("pdf")
JATS = Format("documents.jats")
ZIP = Format("archives.zip", bulk=True)
TAR = Format("archives.tar", bulk=True)
BIBTEX = Format("records.bibtex", bulk=True)
RIS = Format("records.ris", bulk=True)
JSON = Format("records.json", bulk=True)
EXPORTS = (BIBTEX, RIS, JSON)
"""What reference managers write."""

_BY_EXTENSION = {
    "pdf": PDF,
    "docx": Format("documents.docx"),
    **dict.fromkeys(["html", "htm", "xhtml"], Format("documents.html")),
    **dict.fromkeys(["md", "markdown"], Format("documents.markdown")),
    **dict.fromkeys(["txt", "text"], Format("documents.plain")),
    **dict.fromkeys(["nxml", "jats"], JATS),
    "xml": Format("records.xml", bulk=True),
    **dict.fromkeys(["nbib", "medline"], Format("records.medline", bulk=True)),
    **dict.fromkeys(["bib", "bibtex"], BIBTEX),
    "ris": RIS,
    **dict.fromkeys(["json", "jsonl", "ndjson"], JSON),
    "zip": ZIP,
    **dict.fromkeys(["tar", "tgz"], TAR),
    "gz": JSON,  # OpenAlex and Semantic Scholar name their JSON lines like "part_000.gz".
}
_EXTENSION = re.compile(r"\.([a-z]+)(?:\.gz)?\Z")
_GZIP_MAGIC = b"\x1f\x8b"


def find_format(filename: str) -> Format | None:
    found = _EXTENSION.search(filename.lower())
    return _BY_EXTENSION.get(found[1]) if found else None


def is_supported(filename: str) -> bool:
    return find_format(filename) is not None


def is_bulk(filename: str) -> bool:
    """Whether the file may hold many papers: a bibliography, a dump or an archive."""
    return bool((found := find_format(filename)) and found.bulk)


def format_of(filename: str) -> Format:
    if found := find_format(filename):
        return found
    raise unsupported(
        "this kind of file is not supported; use PDF, DOCX, HTML, Markdown, text, JATS, PubMed, "
        "BibTeX, RIS or JSON, alone or in a zip or tar"
    )


def records(stream: IO[bytes], kind: Format, limits: Limits) -> Iterator[Record]:
    """The file's records. Where it breaks off after some, the fault is one record more."""
    if not kind.bulk:
        yield Record("", partial(parse_document, stream, kind, limits))
        return
    module = importlib.import_module(f"litbrief.reading.{kind.module}")
    last = None
    try:
        with naming_damage():
            for last in module.records(_unpacked(stream, limits), limits):
                yield last
    except InvalidArgument as error:
        if last is None:
            raise
        yield unreadable(f"after {last.location}", error)
    if last is None:
        raise no_text("the file holds no papers in the format that its name gives")


def parse_document(stream: IO[bytes], kind: Format, limits: Limits) -> Draft:
    with naming_damage():
        content = read_whole(_unpacked(stream, limits), limits.max_member_bytes)
    draft: Draft = importlib.import_module(f"litbrief.reading.{kind.module}").parse(content, limits)
    return draft


def _unpacked(stream: IO[bytes], limits: Limits) -> IO[bytes]:
    """The stream's content. Browsers unpack downloads without renaming them, so bytes decide."""
    reader = buffered(stream)
    if reader.peek(2).startswith(_GZIP_MAGIC):
        content = gzip.GzipFile(fileobj=reader)
        reader = buffered(Metered(content, limits.max_unpacked_bytes, "the unpacked file"))
    if not reader.peek(1):
        raise InvalidArgument("the file is empty", reason="EMPTY_FILE")
    return reader


@contextmanager
def naming_damage() -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError):
        raise damaged("the file is damaged or cut short") from None
