"""Cuts a block's text into runs that every format can set one after another."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from litbrief.v1.report_pb2 import Block, Citation, Sentence


class Run(NamedTuple):
    text: str
    strong: bool
    italic: bool
    # Those that stand straight after the text.
    citations: list[Citation]


def runs(block: Block, start: int = 0, end: int | None = None) -> Iterator[Run]:
    """The runs of text[start:end]. A citation goes with the text before it."""
    text = block.text
    end = len(text) if end is None else end
    cited_at: dict[int, list[Citation]] = {}
    for citation in block.citations:
        cited_at.setdefault(min(citation.offset, len(text)), []).append(citation)
    if start == 0 and 0 in cited_at:
        yield Run("", False, False, cited_at[0])

    spans = [span for span in block.emphases if span.start < end and span.end > start]
    cuts = {start, end, *cited_at, *(edge for span in spans for edge in (span.start, span.end))}
    for left, right in pairwise(sorted(cut for cut in cuts if start <= cut <= end)):
        styles = {span.strong for span in spans if span.start <= left < span.end}
        yield Run(text[left:right], True in styles, False in styles, cited_at.get(right, []))


def stretches(block: Block) -> Iterator[tuple[int, int, Sentence | None]]:
    """All of a block's text: its judged sentences, and what lies between them."""
    done = 0
    for sentence in block.sentences:
        start, end = max(sentence.start, done), min(sentence.end, len(block.text))
        if start < end:
            if done < start:
                yield done, start, None
            yield start, end, sentence
            done = end
    if done < len(block.text) or not block.text:
        yield done, len(block.text), None
