"""RIS, as Zotero, Mendeley, EndNote, Scopus and others export it."""

import re
from collections.abc import Iterator
from typing import IO, Any

from rispy import RisParser

from litbrief.reading.fields import author, metadata, person
from litbrief.reading.paper import Draft, Limits, Record
from litbrief.reading.records.attachments import pdf_paths
from litbrief.reading.records.summaries import summary
from litbrief.reading.records.tagged import Tags, by_tag, tagged_records
from litbrief.v1.paper_pb2 import Author

_TAG = re.compile(r"^([A-Z][A-Z\d])\s{1,3}[-–](?:\s|$)")


class _LenientParser(RisParser):  # type: ignore[misc]
    """Text that was copied from a web page has other spaces and dashes after its tags."""

    def parse_line(self, line: str) -> Any:
        return super().parse_line(_TAG.sub(r"\1  - ", line, count=1))


def records(stream: IO[bytes], limits: Limits) -> Iterator[Record]:
    return tagged_records(stream, limits, _LenientParser(), _draft)


def _draft(tags: Tags) -> Draft:
    values = by_tag(tags)

    def first(*names: str) -> str:
        return next((value for name in names for value in values[name]), "")

    def each(*names: str) -> list[str]:
        """EndNote lists further values on lines with no tag."""
        return [line for tag, lines in tags if tag in names for line in lines]

    found = metadata(
        title=first("TI", "T1", "CT", "BT"),
        authors=map(_author, each("AU", "A1")),
        year=first("PY", "Y1", "DA"),
        venue=first("T2", "JF", "JO", "JA", "J2"),
        doi=first("DO"),
        url=each("UR"),
        subjects=each("KW"),
        volume=first("VL"),
        issue=first("IS"),
        pages=f"{first('SP')}-{first('EP')}",
    )
    return summary(found, first("AB", "N2"), pdf_paths(each("L1", "L4")))


def _author(name: str) -> Author:
    """RIS writes a person as "Family, Given"; an organisation has no comma, or ends in one."""
    if name.endswith(",") or ("," not in name and not any(map(_is_initials, name.split()[1:]))):
        return author(name.rstrip(",").replace(",,", ","))
    return person(name)


def _is_initials(word: str) -> bool:
    return word.isupper() and len(word.replace(".", "")) < 3
