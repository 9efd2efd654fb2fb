"""JATS, the XML in which publishers and PubMed Central keep articles."""

import io
from collections.abc import Iterator
from typing import Any

from litbrief.reading.elements import articles, name_of, text_of
from litbrief.reading.fields import author, metadata, person
from litbrief.reading.paper import Draft, Limits, Paragraph, unsupported
from litbrief.reading.sections import is_apparatus, unnumbered
from litbrief.v1.paper_pb2 import Author, Metadata

_NOT_PROSE = {
    *("fig", "fig-group", "table-wrap", "table-wrap-group", "disp-formula", "tex-math", "fn"),
    *("annotation", "supplementary-material", "ref-list", "fn-group", "glossary", "label", "media"),
}
_DATES_BY_TRUST = ["ppub", "collection", "epub-ppub", "epub", "pub", ""]


def parse(content: bytes, limits: Limits) -> Draft:
    for article in articles(io.BytesIO(content), ["article"], limits.max_member_bytes):
        return draft(article)
    raise unsupported("the XML holds no JATS article")


def draft(article: Any) -> Draft:
    for element in article.iter("{*}*") if article.tag != "article" else ():
        element.tag = name_of(element)
    paragraphs = [
        Paragraph(each.text, "Abstract")
        for abstract in article.iterfind("front/article-meta/abstract")
        if abstract.get("abstract-type") not in ("graphical", "toc", "teaser", "short")
        for each in _paragraphs(abstract, "")
    ]
    body = [each for part in article.xpath("body | back//app") for each in _paragraphs(part, "")]
    return Draft(_metadata(article), paragraphs + body, full_text=bool(body))


def _paragraphs(element: Any, section: str) -> Iterator[Paragraph]:
    title = text_of(element.find("title"))
    if is_apparatus(title):
        return
    section = unnumbered(title) or section
    for child in element:
        if child.tag == "p":
            yield Paragraph(text_of(child, _NOT_PROSE), section)
        elif name_of(child) not in _NOT_PROSE:
            yield from _paragraphs(child, section)


def _metadata(article: Any) -> Metadata:
    def field(path: str) -> str:
        return text_of(article.find(f"front/article-meta/{path}"), {"xref", *_NOT_PROSE})

    years = {
        date.get("pub-type") or date.get("date-type", ""): date.findtext("year")
        for date in article.iterfind("front/article-meta/pub-date")
    }
    contributors = article.xpath(
        "front/article-meta/contrib-group/contrib[not(@contrib-type) or @contrib-type='author']"
    )
    return metadata(
        title=": ".join(filter(None, map(field, ["*/article-title", "title-group/subtitle"]))),
        authors=map(_author, contributors),
        year=next(filter(None, map(years.get, _DATES_BY_TRUST)), None),
        venue=text_of(article.find("front/journal-meta//journal-title")),
        doi=field("article-id[@pub-id-type='doi']"),
        external_id=field("article-id[@pub-id-type='pmid']"),
        subjects=map(text_of, article.iterfind("front/article-meta/kwd-group/kwd")),
        volume=field("volume"),
        issue=field("issue"),
        pages=f"{field('fpage')}-{field('lpage')}" if field("fpage") else field("elocation-id"),
    )


def _author(contributor: Any) -> Author:
    if (group := contributor.find("collab")) is not None:
        return author(text_of(group, {"contrib-group", "xref"}))
    if (surname := contributor.find(".//surname")) is not None:
        return author(text_of(surname), text_of(contributor.find(".//given-names")))
    return person(text_of(contributor.find("string-name")))
