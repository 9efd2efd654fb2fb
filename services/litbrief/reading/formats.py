"""Which parser a file's name calls for."""

import importlib
import re
from collections.abc import Iterator
from functools import partial
from typing import IO, NamedTuple

from litbrief.errors import InvalidArgument
from litbrief.reading.paper import Draft, Limits, Record, unsupported
from litbrief.reading.streams import buffered, read_whole


class Format(NamedTuple):
    module: str
    """A bulk format's module has `records(stream, limits)`; any other, `parse(content, limits)`."""
    bulk: bool = False


ZIP = Format("archives.zip", bulk=True)
TAR = Format("archives.tar", bulk=True)
PDF = Format("pdf")
JATS = Format("jats")
_BY_EXTENSION = {
    "pdf": PDF,
    "docx": Format("docx"),
    **dict.fromkeys(["html", "htm", "xhtml"], Format("html")),
    **dict.fromkeys(["md", "markdown"], Format("markdown")),
    **dict.fromkeys(["txt", "text"], Format("plain")),
    **dict.fromkeys(["nxml", "jats"], JATS),
    "xml": Format("xml", bulk=True),
    **dict.fromkeys(["nbib", "medline"], Format("medline", bulk=True)),
    **dict.fromkeys(["bib", "bibtex"], Format("bibtex", bulk=True)),
    "ris": Format("ris", bulk=True),
    **dict.fromkeys(["json", "jsonl", "ndjson"], Format("json", bulk=True)),
    "zip": ZIP,
    **dict.fromkeys(["tar", "tgz"], TAR),
}
_EXTENSION = re.compile(r"\.([a-z]+)(?:\.gz)?\Z")
_GZIP_MAGIC = b"\x1f\x8b"


def find_format(filename: str) -> Format | None:
    name = filename.lower()
    if (found := _EXTENSION.search(name)) and found[1] in _BY_EXTENSION:
        return _BY_EXTENSION[found[1]]
    # OpenAlex and Semantic Scholar give their JSON lines no extension but this: "part_000.gz".
    return (
        _BY_EXTENSION["jsonl"]
        if name.endswith(".gz") and not (found and found[1] != "gz")
        else None
    )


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


def parse_document(stream: IO[bytes], kind: Format, limits: Limits) -> Draft:
    content = read_whole(unpacked(stream), limits.max_member_bytes)
    draft: Draft = importlib.import_module(f"litbrief.reading.{kind.module}").parse(content, limits)
    return draft


def records(stream: IO[bytes], kind: Format, limits: Limits) -> Iterator[Record]:
    if kind.bulk:
        module = importlib.import_module(f"litbrief.reading.{kind.module}")
        yield from module.records(unpacked(stream), limits)
    else:
        yield Record("", partial(parse_document, stream, kind, limits))


def unpacked(stream: IO[bytes]) -> IO[bytes]:
    """The stream's content. Browsers unpack downloads without renaming them, so bytes decide."""
    import gzip

    reader = buffered(stream)
    if not reader.peek(1):
        raise InvalidArgument("the file is empty", reason="EMPTY_FILE")
    return buffered(gzip.GzipFile(fileobj=reader)) if reader.peek(2)[:2] == _GZIP_MAGIC else reader
