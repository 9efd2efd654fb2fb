"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import IO

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares import names
from bibtexparser.model import Entry

from litbrief.reading.fields import author, metadata, person
from litbrief.reading.paper import Draft, Limits, Record, damaged
from litbrief.reading.records.attachments import in_file_field
from litbrief.reading.records.latex import printed
from litbrief.reading.records.summaries import summary
from litbrief.reading.streams import as_text, chunks, within
from litbrief.v1.paper_pb2 import Author

_OPENING = re.compile(r"(?:^[ \t\ufeff]*|(?<=\})[ ,]{0,3})@\w+ ?[{(]")
_KIND = re.compile(r"@(\w+)")
_TOKEN = re.compile(r'\\.|[{}"#]')

# The parsers' warnings quote the file, and users' text is never logged.
for _library in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_library).setLevel(logging.CRITICAL + 1)


def records(stream: IO[bytes], limits: Limits) -> Iterator[Record]:
    """Entries are parsed one by one, so that an unclosed brace spoils only its own."""
    strings: dict[str, str] = {}
    for line, chunk in chunks(as_text(stream), _OPENING, limits.max_record_bytes):
        kind = _KIND.findall(chunk[:100] + "@entry")[0].lower()
        chunk = chunk[chunk.index("@") :]
        if kind == "string":
            for each in parse_string(chunk, parse_stack=[]).strings:
                strings[each.key.lower()] = _value(each.value, strings)[:1_000]
        elif kind not in ("comment", "preamble"):
            yield Record(f"line {line}", partial(_draft, chunk, strings, limits))


def _draft(chunk: str, strings: dict[str, str], limits: Limits) -> Draft:
    library = parse_string(within(chunk, limits.max_record_bytes), parse_stack=[])
    # An entry that repeats a field counts as failed, but is whole.
    blocks = [*library.entries, *(each.ignore_error_block for each in library.failed_blocks)]
    entry = next((each for each in blocks if isinstance(each, Entry)), None)
    if entry is None:
        raise damaged("the entry is not valid BibTeX; check its braces and commas")
    raw = {each.key.lower(): _value(each.value, strings) for each in reversed(entry.fields)}

    def text(*keys: str) -> str:
        return printed(next(filter(None, map(raw.get, keys)), ""))

    def verbatim(key: str) -> str:
        return re.sub(r"\\url|\\(?=[_&%#$])|[{}]", "", raw.get(key, ""))

    people = names.split_multiple_persons_names(" ".join(raw.get("author", "").split()))
    found = metadata(
        title=": ".join(filter(None, [text("title"), text("subtitle")])),
        authors=(_author(name) for name in people if name != "others"),
        year=text("year", "date"),
        venue=text("journal", "journaltitle", "booktitle", "eventtitle"),
        doi=verbatim("doi"),
        url=verbatim("url"),
        external_id=verbatim("pmid") or verbatim("eprint"),
        subjects=re.split("[,;]", text("keywords")),
        volume=text("volume"),
        issue=text("number", "issue"),
        pages=text("pages"),
    )
    return summary(found, text("abstract"), in_file_field(raw.get("file", "")))


def _value(source: str, strings: dict[str, str]) -> str:
    """A field's value: its parts between # signs, unwrapped, with @string names replaced."""
    cuts, depth, quoted = [-1], 0, False
    for token in _TOKEN.finditer(source):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        quoted ^= token[0] == '"' and not depth
        if token[0] == "#" and not (depth or quoted):
            cuts.append(token.start())
    parts = (source[start + 1 : end].strip() for start, end in pairwise([*cuts, len(source)]))
    return "".join(
        part[1:-1] if part.startswith(("{", '"')) else strings.get(part.lower(), part)
        for part in parts
    )


def _author(name: str) -> Author:
    try:
        parts = names.parse_single_name_into_parts(name, strict=False)
    except names.InvalidNameError:
        return person(printed(name))
    return author(printed(" ".join(parts.von + parts.last)), printed(" ".join(parts.first)))
