"""A block's sentences and the citations that cover each, the same however its text arrives."""

import re
from typing import Final, NamedTuple

from litbrief.text import sentence_spans
from litbrief.v1.report_pb2 import Block, Citation

PROSE: Final = frozenset(Block.Kind.values()) - {Block.KIND_HEADING, Block.KIND_TABLE}

_STOP: Final = re.compile(r"[.!?][\"'’”)\]]{0,3}\s{1,8}(?=\S)|[。！？](?=\S)")
# Whether a stop ends a sentence is decided from this much text on each side of it.
_BEHIND: Final = 24
_AHEAD: Final = 24
_WORD: Final = re.compile(r"\w+")
# A title has none but "and", "of" and the like.
_LOWER_CASE_WORD: Final = re.compile(r"(?<!\S)(?:[a-z]{4}|is\b|are\b|\d)|[^\x00-\u024f]")
_SIGNPOST: Final = re.compile(
    r"(?:\w+, )?(?:in )?(?:(?:this|the (?:next|following)) (?:section|report|overview|table)s?\b"
    r"|the (?:table|sections?|list) (?:below|above)|(?:here|below) (?:is|are|we)\b|let us|let's"
    r"|we (?:now|next|first|then|begin|turn)\b|\(\d+ sources?\))",
    re.IGNORECASE,
)
_CONNECTING: Final = frozenset(
    """
    a about additional address addressed again all also alternative an and another approach
    approaches are area areas as aspects at attention be been below broad but by can categories
    category challenges consider considerations context described deserve detail developed
    different directions discussed distinct divided each emerge emerged examined examples exist
    explored factors fall few field finally findings first follow following follows for four from
    further has have here however identified important in include into investigated is issue issues
    it key limitations literature main major many mention method methods more most multiple next
    notable note noting now number of on open other others out overall papers points problem
    problems proposed question questions range related remain reported research researchers results
    second see several short so solutions some stand strategies studied studies sum summary tackle
    taken techniques that the them themes there these this those three to together topic turn two
    types variety various ways were with work worth yet
    """.split()  # noqa: SIM905 - a list would take a line for each word
)


class Statement(NamedTuple):
    """A sentence. Offsets, here and in its citations, count from the start of its block."""

    start: int
    text: str
    # Its own citations, or else those that close its run of sentences.
    citations: tuple[Citation, ...]
    cites: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_fragment(self) -> bool:
        """Whether it is a few words with no stop, as in a list."""
        return self.text[-1].isalnum() and self.text.count(" ") < 8

    @property
    def is_claim(self) -> bool:
        """A sentence that cites is a claim. Others may only ask, introduce or connect."""
        if self.cites:
            return True
        return not (
            self.text.endswith("?")
            or (self.text.endswith(":") and not any(map(str.isdigit, self.text)))
            or (self.is_fragment and not _LOWER_CASE_WORD.search(self.text))
            or _SIGNPOST.match(self.text)
            or _CONNECTING.issuperset(_WORD.findall(self.text.lower()))
        )


class Segmenter:
    """Takes one block's text and citations in order, and gives each sentence once it is final."""

    def __init__(self) -> None:
        self._text = ""
        self._offset = 0
        self._searched = 0
        self._citations: list[Citation] = []
        self._run: list[Statement] = []

    def cite(self, citation: Citation) -> None:
        self._citations.append(citation)

    def write(self, text: str) -> list[Statement]:
        self._text += text
        return self._split(len(self._text) - _AHEAD)

    def close(self) -> list[Statement]:
        final = self._split(len(self._text)) + self._take(self._offset, self._text, self._citations)
        return final + self._run

    def _split(self, limit: int) -> list[Statement]:
        text, start, final = self._text, 0, []
        for stop in _STOP.finditer(text, self._searched):
            if stop.start() >= limit:
                break
            if _ends_sentence(text, start, stop):
                # A marker just before a lower-case word is its subject: "[1] showed that".
                last = self._offset + stop.end() - text[stop.end()].islower()
                own = [citation for citation in self._citations if citation.offset <= last]
                self._citations = [c for c in self._citations if c.offset > last]
                final += self._take(self._offset + start, text[start : stop.end()], own)
                start = stop.end()
        self._text, self._offset = text[start:], self._offset + start
        self._searched = max(0, limit - start)
        return final

    def _take(self, start: int, text: str, own: list[Citation]) -> list[Statement]:
        if not _WORD.search(text):
            return []
        statement = Statement(start + len(text) - len(text.lstrip()), text.strip(), (), False)
        if not own:
            self._run.append(statement)
            return []
        closing = tuple(c for c in own if not _WORD.search(text, c.offset - start))
        run, self._run = [earlier._replace(citations=closing) for earlier in self._run], []
        return [*run, statement._replace(citations=tuple(own), cites=True)]


def statements(block: Block) -> list[Statement]:
    if block.kind not in PROSE:
        return []
    segmenter = Segmenter()
    for citation in block.citations:
        segmenter.cite(citation)
    return segmenter.write(block.text) + segmenter.close()


def _ends_sentence(text: str, start: int, stop: re.Match[str]) -> bool:
    before = text[max(start, stop.start() - _BEHIND) : stop.start() + 1]
    after = text[stop.end() : stop.start() + _AHEAD]
    return any(span.start == len(before) + 1 for span in sentence_spans(f"{before} {after}"))
