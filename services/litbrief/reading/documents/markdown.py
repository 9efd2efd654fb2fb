"""Markdown, with the YAML front matter that Pandoc and Quarto read."""

import re
from typing import Any

import yaml
from markdown_it import MarkdownIt

from litbrief.reading.documents.html import parse_text
from litbrief.reading.fields import metadata, overlaid, person
from litbrief.reading.paper import Draft, Limits
from litbrief.reading.streams import decode
from litbrief.text import clean

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w+:.{0,20000}?)\n(?:---|\.\.\.)[ \t]*\n", re.DOTALL)
_COMMENT = re.compile(r"<!--(?:[^<-]|-(?!->))*-->")


def parse(content: bytes, limits: Limits) -> Draft:
    text, front = clean(decode(content)), {}
    if found := _FRONT_MATTER.match(text):
        text, front = text[found.end() :], _mapping(found[1])
    # With HTML off, a tag that a paper only talks about stays in its sentence.
    renderer = MarkdownIt("commonmark", {"html": False}).enable("table")
    draft = parse_text(renderer.render(_COMMENT.sub("", text)))
    authors = front.get("author") or front.get("authors") or []
    names = [
        each.get("name") if isinstance(each, dict) else each
        for each in (authors if isinstance(authors, list) else [authors])
    ]
    stated = metadata(
        title=front.get("title"),
        authors=[person(name) for name in names if isinstance(name, str)],
        year=front.get("year") or front.get("date"),
        doi=front.get("doi"),
    )
    draft.metadata = overlaid(draft.metadata, stated)
    return draft


def _mapping(text: str) -> dict[str, Any]:
    try:
        value = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
