"""Collects the paragraphs of a document that marks its own headings."""

from litbrief.reading.bylines import as_author, names_in
from litbrief.reading.paper import Paragraph
from litbrief.reading.passages import tidy
from litbrief.reading.sections import is_apparatus, is_references, is_usual, unnumbered
from litbrief.reading.superscripts import resolve
from litbrief.v1.paper_pb2 import Author

UNRANKED = 9
"""The level of a heading that is known only by its words."""


class Outline:
    def __init__(self) -> None:
        self.paragraphs: list[Paragraph] = []
        self._section = ""
        self._apparatus_level: int | None = None
        self._is_brief = False

    def heading(self, text: str, level: int) -> None:
        text = tidy(resolve(text))
        if text and (self._apparatus_level is None or level <= self._apparatus_level):
            self._apparatus_level = level if is_apparatus(text) else None
            self._section = unnumbered(text)
            # No heading may ever come to end such a section, so it takes only one paragraph.
            self._is_brief = level in (1, UNRANKED) and not is_references(text)

    def paragraph(self, text: str) -> None:
        text = tidy(resolve(text))
        if text[:1].isupper() and not text.endswith(".") and is_usual(text):
            self.heading(text, UNRANKED)
        elif text and self._apparatus_level is None:
            self.paragraphs.append(Paragraph(text, self._section))
        elif text and self._is_brief:
            self._apparatus_level, self._section = None, ""


def byline(text: str) -> list[Author]:
    """The authors in the line under a title. Two capitalised words alone could be anything."""
    names = names_in(text)
    marked = len(names) > 1 or text.lower().startswith("by ") or any("." in name for name in names)
    return [as_author(name) for name in names] if marked and not text.endswith(".") else []
