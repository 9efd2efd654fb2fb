"""Metadata as catalogues and people write it, brought to one form."""

import html
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from litbrief.reading.passages import tidy
from litbrief.v1.paper_pb2 import Author, Metadata

PARTICLES = frozenset(
    "al bin da das de del della der den di do dos du e el la le ten ter van von y zu".split()  # noqa: SIM905
)
DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"]{1,200}")
YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
_ORGANISATION = re.compile(
    r"\b(?:consortium|collaborat\w+|group|committee|organi[sz]ation|association|society|network"
    r"|institute|university|council|agency|team|project|investigators|initiative|foundation)\b",
    re.IGNORECASE,
)
_SUFFIX = re.compile(r",? (?:Jr|Sr|II|III|IV|2nd|3rd)\.?(?=,|$)")
_INITIALS = re.compile(r"(?:[A-Z]\.?-?){1,3}")
_MARKUP = re.compile(
    r"</?(?:(?:jats|mml):[\w-]+|[ibup]|em|strong|su[bp]|scp?|span|inf|br|h\d|italic)"
    r"(?: [\w:-]+=[^<>]{0,200})?/?>"
)
_BLOCK_END = re.compile(r"</(?:jats:)?(?:p|title|h\d)>|<br ?/?>")
_FIELD_CHARS = 1_000


def metadata(
    *,
    title: object = "",
    authors: Iterable[Author] = (),
    year: object = None,
    doi: object = "",
    url: object = "",
    citation_count: object = None,
    subjects: Iterable[object] = (),
    pages: object = "",
    **others: object,
) -> Metadata:
    """Clean metadata from raw values, any of which may be None. `others` are plain text fields."""
    address = _line(url)
    linked = address if re.match(r"https?://(?:dx\.)?doi\.org/", address) else ""
    count = citation_count if isinstance(citation_count, int) else -1
    return Metadata(
        title=_line(title),
        authors=[author for author in authors if author.family],
        year=year_in(_line(year)),
        doi=doi_in(_line(doi, markup=False)) or doi_in(linked),
        url=address if re.match(r"https?://\S+$", address) else "",
        citation_count=count if 0 <= count < 2**31 else None,
        subjects=dict.fromkeys(filter(None, map(_line, subjects))),
        pages=re.sub(r"\s*[-–—]+\s*", "-", _line(pages)).strip("-"),
        **{name: _line(value) for name, value in others.items()},
    )


def overlaid(found: Metadata, stated: Metadata) -> Metadata:
    """`found`, with each field that `stated` has in place of its own."""
    fields: dict[str, Any] = {
        field.name: value for each in (found, stated) for field, value in each.ListFields()
    }
    return Metadata(**fields)


def unmarked(text: str) -> str:
    """`text` without the bits of HTML that catalogues leave in titles and abstracts."""
    if "<" in text:
        text = _MARKUP.sub("", _BLOCK_END.sub(" ", text))
    return re.sub(r"&#?\w{2,8};", lambda found: html.unescape(found[0]), text)


def year_in(text: str) -> int | None:
    found = YEAR.search(text)
    return int(found[0]) if found and int(found[0]) <= datetime.now(UTC).year + 2 else None


def doi_in(text: str) -> str:
    found = DOI.search(unquote(text) if "%2" in text else text)
    doi = found[0].rstrip(".,;:") if found else ""
    while doi.endswith((")", "]")) and sum(map(doi.count, ")]")) > sum(map(doi.count, "([")):
        doi = doi[:-1].rstrip(".,;:")
    return doi


def author(family: object, given: object = "") -> Author:
    return Author(family=_line(family), given=_line(given))


def person(name: str) -> Author:
    """From "Curie, Marie", "Marie Curie", "Curie MS" or the name of an organisation."""
    name = _line(name).strip(" ,;")
    if "," not in name and _ORGANISATION.search(name):
        return author(name)
    name = _SUFFIX.sub("", name)
    if "," in name:
        family, _, given = name.partition(",")
        return author(family, given)
    words = name.split()
    if len(words) > 1 and _INITIALS.fullmatch(words[-1]) and not words[0].isupper():
        return author(" ".join(words[:-1]), words[-1])
    start = len(words) - 1
    while start > 1 and (words[start - 1] in PARTICLES or words[start - 1] in ("Van", "De", "Di")):
        start -= 1
    return author(" ".join(words[start:]), " ".join(words[:start]))


def _line(value: object, *, markup: bool = True) -> str:
    if isinstance(value, list):  # Crossref wraps single values in lists.
        value = value[0] if value else ""
    text = str(value) if isinstance(value, str | int | float) else ""
    return tidy(unmarked(text) if markup else text)[:_FIELD_CHARS]
