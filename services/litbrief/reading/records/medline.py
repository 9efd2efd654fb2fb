"""MEDLINE text, which PubMed sends to citation managers as .nbib."""

import re
from collections.abc import Iterator
from typing import IO

from rispy import RisParser

from litbrief.reading.fields import author, metadata, person
from litbrief.reading.paper import Draft, Limits, Record
from litbrief.reading.records.summaries import summary
from litbrief.reading.records.tagged import Tags, by_tag, tagged_records


class _MedlineParser(RisParser):  # type: ignore[misc]
    """MEDLINE is RIS with tags of up to four letters."""

    START_TAG = "PMID"

    def parse_line(self, line: str) -> tuple[str | None, str]:
        is_tagged = line[4:5] == "-" and line[0] != " "
        return (line[:4].strip(), line[5:].strip()) if is_tagged else (None, line.strip())


def records(stream: IO[bytes], limits: Limits) -> Iterator[Record]:
    return tagged_records(stream, limits, _MedlineParser(), _draft)


def pubmed_url(pmid: str) -> str:
    return f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/" if pmid.isdecimal() else ""


def plain_title(title: str) -> str:
    """PubMed ends each title with a stop, and brackets those that it translated."""
    return re.sub(r"^\[([^\[\]]*)\]$", r"\1", title.strip().removesuffix("."))


def _draft(tags: Tags) -> Draft:
    values = by_tag(tags)
    people = "FAU" if values["FAU"] else "AU"
    pmid = "".join(values["PMID"])
    found = metadata(
        title=plain_title(" ".join(values["TI"] or values["BTI"] or values["TT"])),
        authors=(
            (author if tag == "CN" else person)(" ".join(lines))
            for tag, lines in tags
            if tag in (people, "CN")
        ),
        year=values["DP"],
        venue=values["JT"] or values["TA"],
        doi=[each for each in values["AID"] + values["LID"] if each.endswith("[doi]")],
        external_id=pmid,
        url=pubmed_url(pmid),
        subjects=(each.partition("/")[0].lstrip("*") for each in values["MH"] + values["OT"]),
        volume=values["VI"],
        issue=values["IP"],
        pages=values["PG"],
    )
    return summary(found, " ".join(values["AB"]))
