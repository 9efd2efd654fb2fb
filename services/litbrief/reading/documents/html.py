"""Saved web pages, with the `citation_*` tags that publishers write for Google Scholar."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from lxml import etree, html

from litbrief.reading.documents.outline import Outline, byline
from litbrief.reading.fields import metadata, person
from litbrief.reading.paper import Draft, Limits, damaged, no_text
from litbrief.reading.sections import is_usual
from litbrief.reading.streams import decode
from litbrief.reading.superscripts import DOWN, UP
from litbrief.v1.paper_pb2 import Metadata

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {"p", "div", "section", "article", "main", "li", "dd", "dt", "blockquote", "td", "body"}
_NOT_PROSE = {
    *("head", "script", "style", "noscript", "template", "svg", "nav", "aside", "footer"),
    *("button", "select", "dialog", "figure", "figcaption", "caption", "th", "annotation"),
}
_NOT_PROSE_MARK = re.compile(
    r"(?:^|\s)(?:navigation|banner|contentinfo|doc-bibliography|references|ref-list|bibliography"
    r"|ltx_(?:bibliography|authors|note)|sidebar|footnotes|cookie[\w-]*)(?:\s|$)"
)
_CELL_CHARS = 200


def parse(content: bytes, limits: Limits) -> Draft:
    return parse_text(decode(content))


def parse_text(text: str) -> Draft:
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    try:
        root: Any = html.document_fromstring(text.encode(), parser)
    except etree.ParserError:
        raise no_text() from None
    if parser.error_log.filter_from_fatals():
        raise damaged("the HTML is nested too deeply to be read")
    found = _stated(root)
    content = max(root.xpath("//article") or root.xpath("//main") or [root], key=_length)
    blocks = [(tag, words) for tag, words in _blocks(content) if words.strip()]
    headings = [index for index, (tag, _) in enumerate(blocks) if tag in _HEADINGS]
    if headings and blocks[headings[0]][0] == "h1" and not is_usual(blocks[headings[0]][1]):
        at = headings[0]
        heading = blocks.pop(at)[1]
        found.title = found.title or metadata(title=re.sub(f"[{UP}{DOWN}]", "", heading)).title
        if at < len(blocks) and blocks[at][0] == "p" and (authors := byline(blocks[at][1])):
            del blocks[at]
            found.authors.extend([] if found.authors else authors)
    found.title = found.title or metadata(title=root.findtext("head/title")).title
    outline = Outline()
    for tag, words in blocks:
        if tag in _HEADINGS:
            outline.heading(words, _HEADINGS[tag])
        else:
            outline.paragraph(words)
    return Draft(found, outline.paragraphs)


def _stated(root: Any) -> Metadata:
    tags: defaultdict[str, list[str]] = defaultdict(list)
    for meta in root.iter("meta"):
        tags[meta.get("name", "").lower().removeprefix("citation_")].append(meta.get("content", ""))
    # A bare "author" tag names the site's owner as often as the paper's.
    names = root.xpath("//meta[@name='citation_author']/@content") or tags["dc.creator"]
    return metadata(
        title=tags["title"] or tags["dc.title"],
        authors=[person(str(name)) for name in names],
        year=tags["publication_date"] or tags["date"] or tags["dc.date"],
        venue=tags["journal_title"] or tags["conference_title"],
        doi=tags["doi"] or tags["dc.identifier"],
        url=tags["public_url"] or tags["fulltext_html_url"] or tags["abstract_html_url"],
        external_id=tags["pmid"] or tags["arxiv_id"],
        volume=tags["volume"],
        issue=tags["issue"],
        pages="-".join(tags["firstpage"][:1] + tags["lastpage"][:1]),
    )


def _blocks(content: Any) -> Iterator[tuple[str, str]]:
    """Each stretch of text between the edges of blocks, with the tag of the block that holds it."""
    open_tags, pieces = ["body"], list[str]()
    walk = etree.iterwalk(content, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if tag in _BLOCKS or tag in _HEADINGS or tag == "pre":
            yield open_tags[-1], "".join(pieces)
            pieces = []
            if event == "start":
                open_tags.append(tag)
            else:
                open_tags.pop()
        if event == "end":
            pieces += [{"sup": DOWN, "br": " "}.get(tag, ""), element.tail or ""]
        elif element is not content and _is_not_prose(element):
            pieces.append(UP if tag == "sup" else "")
            walk.skip_subtree()
        else:
            pieces += [UP if tag == "sup" else "", element.text or ""]


def _is_not_prose(element: Any) -> bool:
    if element.tag in _NOT_PROSE or "hidden" in element.attrib:
        return True
    if element.tag == "td":  # Long text in a cell means that the table only lays out the page.
        return _length(element) < _CELL_CHARS
    if element.tag in ("li", "div", "header") and len(element) and len(element) < 50:
        linked = sum(map(_length, element.iterchildren("a")))
        if linked > 0.8 * _length(element) > 0:
            return True
    marks = " ".join(element.get(name, "") for name in ("class", "id", "role"))
    return element.tag != "body" and bool(_NOT_PROSE_MARK.search(marks))


def _length(element: Any) -> int:
    return len(element.text_content().strip())
