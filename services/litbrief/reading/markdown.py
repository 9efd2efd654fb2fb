"""Markdown."""

from litbrief.reading.paper import Draft, Limits, Paragraph
from litbrief.reading.streams import decode
from litbrief.v1.paper_pb2 import Metadata


def parse(content: bytes, limits: Limits) -> Draft:
    from markdown_it import MarkdownIt

    draft, section = Draft(Metadata(), []), ""
    tokens = MarkdownIt().parse(decode(content))
    for opening, token in zip(tokens, tokens[1:], strict=False):
        if opening.tag == "h1" and token.type == "inline" and not draft.metadata.title:
            draft.metadata.title = token.content
        elif opening.type == "heading_open":
            section = token.content
        elif token.type == "inline":
            draft.paragraphs.append(Paragraph(token.content, section))
    return draft
