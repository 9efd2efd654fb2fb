"""The JSON records of BEIR, arXiv, OpenAlex, S2ORC and CSL, told apart by their keys."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from litbrief.reading.fields import author, metadata, person
from litbrief.reading.paper import Draft, Paragraph, damaged, unsupported
from litbrief.reading.records.attachments import pdf_paths
from litbrief.reading.records.latex import printed
from litbrief.reading.records.summaries import summary
from litbrief.reading.sections import is_apparatus, unnumbered
from litbrief.v1.paper_pb2 import Author

Fields = dict[str, Any]


def draft(record: Any) -> Draft:
    for keys, convert in _BY_KEYS if isinstance(record, dict) else ():
        if keys <= record.keys():
            try:
                return convert(record)
            except (AttributeError, LookupError, TypeError, ValueError):
                raise damaged("a field of the record holds the wrong kind of value") from None
    raise unsupported("the record is not in BEIR, S2ORC, arXiv, OpenAlex or CSL form")


def _at(value: Any, *path: str | int) -> Any:
    """The value down this path, or None where the path ends early."""
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value


def _text(value: Any) -> str:
    if not isinstance(value, str | None):
        raise TypeError
    return value or ""


def _beir(record: Fields) -> Draft:
    about = record["metadata"] if isinstance(record.get("metadata"), dict) else record
    authors = about.get("authors")
    found = metadata(
        title=record.get("title"),
        authors=map(_csl_name, authors) if isinstance(authors, list) else (),
        external_id=record.get("_id", record.get("id")),
        year=about.get("year"),
        venue=about.get("venue"),
        doi=about.get("doi"),
        url=about.get("url"),
    )
    return Draft(found, [Paragraph(_text(record["text"]))], full_text=False)


def _arxiv(record: Fields) -> Draft:
    parsed = record.get("authors_parsed")
    names = re.split(r",|\band\b", re.sub(r"\([^()]*\)", "", _text(record.get("authors"))))
    found = metadata(
        title=printed(_text(record.get("title"))),
        authors=[author(*name[:2]) for name in parsed]
        if parsed
        else map(person, map(printed, names)),
        # The first version's date; `update_date` is only when the record last changed.
        year=_at(record, "versions", 0, "created") or _year_of_arxiv_id(str(record["id"])),
        doi=record.get("doi"),
        url=f"https://arxiv.org/abs/{record['id']}",
        external_id=record["id"],
        subjects=_text(record["categories"]).split(),
    )
    # Converting LaTeX is slow, and most of a dump is outside the slice that a site wants.
    latex = [_text(record.get("abstract"))]
    return Draft(found, (Paragraph(printed(each), "Abstract") for each in latex), full_text=False)


def _year_of_arxiv_id(arxiv_id: str) -> int | None:
    found = re.search(r"(?:^|/)(\d\d)\d\d(?:\.\d{4,5}|\d{3})$", arxiv_id)
    return int(found[1]) + (1900 if found[1] > "90" else 2000) if found else None


def _openalex(record: Fields) -> Draft:
    pages = (_at(record, "biblio", end) for end in ("first_page", "last_page"))
    found = metadata(
        title=record.get("title") or record.get("display_name"),
        authors=(
            person(_at(each, "author", "display_name") or each.get("raw_author_name") or "")
            for each in record.get("authorships") or ()
        ),
        year=record["publication_year"],
        venue=_at(record, "primary_location", "source", "display_name"),
        doi=record.get("doi"),
        url=_at(record, "primary_location", "landing_page_url"),
        citation_count=record.get("cited_by_count"),
        external_id=_text(record.get("id")).rpartition("/")[2],
        subjects=(
            _at(topic, *level, "display_name")
            for topic in record.get("topics") or ()
            for level in ([], ["subfield"], ["field"])
        ),
        volume=_at(record, "biblio", "volume"),
        issue=_at(record, "biblio", "issue"),
        pages="-".join(dict.fromkeys(filter(None, pages))),
    )
    index = record.get("abstract_inverted_index") or {}
    words = sorted((place, word) for word, places in index.items() for place in places)
    return summary(found, " ".join(word for _, word in words))


def _s2orc_2020(record: Fields) -> Draft:
    parse = record.get("pdf_parse") or record
    found = metadata(
        title=record.get("title"),
        authors=(
            author(each["last"], " ".join([each.get("first") or "", *(each.get("middle") or ())]))
            for each in record.get("authors") or ()
        ),
        year=record.get("year"),
        venue=record.get("journal") or record.get("venue"),
        doi=record.get("doi"),
        url=record.get("s2_url"),
        external_id=record["paper_id"],
        subjects=record.get("mag_field_of_study") or (),
    )
    abstract = record.get("abstract")
    if isinstance(abstract, list):
        abstract = " ".join(each["text"] for each in abstract)
    body = [
        Paragraph(_text(each["text"]), unnumbered(_text(each.get("section"))))
        for each in parse.get("body_text") or ()
        if not is_apparatus(_text(each.get("section")))
    ]
    return Draft(found, [Paragraph(_text(abstract), "Abstract"), *body], full_text=bool(body))


def _s2orc(record: Fields) -> Draft:
    """Semantic Scholar's data sets since 2023: papers, abstracts, and text marked by offsets."""
    content = record.get("content") or record.get("body") or {}

    def marked(*kinds: str) -> Iterator[tuple[int, str, str]]:
        for kind in kinds:
            for span in json.loads(_at(content, "annotations", kind) or "[]"):
                start, end = int(span["start"]), int(span["end"])
                yield start, kind, _text(content["text"])[start:end]

    ids = record.get("externalids") or _at(record, "openaccessinfo", "externalids") or {}
    names = record.get("authors") or [text for _, _, text in marked("author")]
    found = metadata(
        title=record.get("title") or [text for _, _, text in marked("title")],
        authors=map(_csl_name, names),
        year=record.get("year"),
        venue=record.get("venue"),
        doi=ids.get("DOI") or ids.get("doi"),
        url=record.get("url"),
        citation_count=record.get("citationcount"),
        external_id=record["corpusid"],
        subjects=(each["category"] for each in record.get("s2fieldsofstudy") or ()),
    )
    paragraphs, section = [Paragraph(_text(record.get("abstract")), "Abstract")], ""
    for _, kind, text in sorted(marked("abstract", "sectionheader", "section_header", "paragraph")):
        if kind.startswith("section"):
            section = unnumbered(text)
        elif not is_apparatus(section):
            paragraphs.append(Paragraph(text, "Abstract" if kind == "abstract" else section))
    return Draft(found, paragraphs, full_text=bool(content))


def _csl(record: Fields) -> Draft:
    issued = record.get("issued")
    found = metadata(
        title=record.get("title"),
        authors=map(_csl_name, record.get("author") or ()),
        year=_at(issued, "date-parts", 0, 0)
        or _at(issued, "raw")
        or _at(issued, "literal")
        or issued,
        venue=record.get("container-title") or record.get("event-title"),
        doi=record.get("DOI"),
        url=record.get("URL"),
        external_id=record.get("PMID"),
        subjects=re.split("[,;]", _text(record.get("keyword"))),
        volume=record.get("volume"),
        issue=record.get("issue"),
        pages=record.get("page"),
    )
    links = (record.get("file"), _at(record, "custom", "filename"))
    attachments = pdf_paths(
        link for each in links if isinstance(each, str) for link in each.split(";")
    )
    return summary(found, _text(record.get("abstract")), attachments)


def _csl_name(name: Fields | str) -> Author:
    if isinstance(name, str):
        return person(name)
    if not name.get("family"):
        return author(name["literal"]) if name.get("literal") else person(name.get("name") or "")
    parts = (name.get(key) for key in ("dropping-particle", "non-dropping-particle", "family"))
    return author(" ".join(filter(None, parts)), name.get("given"))


_BY_KEYS: list[tuple[set[str], Callable[[Fields], Draft]]] = [
    ({"_id", "text"}, _beir),
    ({"id", "categories", "authors"}, _arxiv),
    ({"publication_year"}, _openalex),
    ({"paper_id"}, _s2orc_2020),
    ({"corpusid"}, _s2orc),
    ({"text"}, _beir),
    *(({"title", key}, _csl) for key in ("type", "author", "issued", "abstract", "DOI")),
    ({"id", "type"}, _csl),
]
