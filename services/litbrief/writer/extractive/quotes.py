"""The sentences that could be quoted, each scored for the question."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from litbrief.text import sentences
from litbrief.v1.paper_pb2 import Passage, Source
from litbrief.writer.checking.words import stems
from litbrief.writer.extractive import quality
from litbrief.writer.extractive.quality import Role

# Below this share of the best sentence's score, a sentence is off the topic or says too little.
_WORTH_QUOTING = 0.27
_SAME_POINT = 0.45
# What a word of the question counts for when only the title or the heading has it.
_FROM_CONTEXT = 0.6
_FOR_A_PHRASE = 0.5


@dataclass(eq=False)
class Quote:
    text: str
    source: Source
    passage: Passage
    # Its place among all the sentences: by paper, then as they are read.
    order: int
    role: Role
    terms: frozenset[str]
    # The words of its paper's title and of its heading.
    context: frozenset[str]
    worth: float
    relevance: float = 0

    @property
    def document(self) -> str:
        return self.source.document

    @property
    def score(self) -> float:
        return self.relevance * self.worth


def quotes_for(query: str, sources: Sequence[Source], written: Iterable[str] = ()) -> list[Quote]:
    """Those on the topic, best first, with no point made twice."""
    every = list(_sentences(sources))
    _score(every, stems(query))
    # Notes and slides may have no sentence that stands alone. They are still better than nothing.
    usable = (
        [quote for quote in every if quality.stands_alone(quote.text, quote.passage.section)]
        or [quote for quote in every if quality.is_prose(quote.text)]
        or every
    )
    floor = _WORTH_QUOTING * max((quote.score for quote in usable), default=0)
    pinned = {source.document for source in sources if source.pinned}
    asked = terms_of(query)
    said, chosen = [_point(terms_of(text), asked) for text in written], []
    for quote in sorted(usable, key=lambda quote: -quote.score):
        wanted = quote.score >= floor or quote.document in pinned
        point = _point(quote.terms, asked)
        if wanted and not any(_same(point, other) for other in said):
            said.append(point)
            chosen.append(quote)
            pinned.discard(quote.document)
    return chosen


def terms_of(text: str) -> frozenset[str]:
    return frozenset(stems(text))


def _point(terms: frozenset[str], asked: frozenset[str]) -> frozenset[str]:
    """What a sentence adds to the question's words, which most of them share."""
    return terms - asked or terms


def _same(one: frozenset[str], other: frozenset[str]) -> bool:
    return len(one & other) > _SAME_POINT * math.sqrt(len(one) * len(other))


def _sentences(sources: Sequence[Source]) -> Iterator[Quote]:
    order = 0
    for source in sources:
        last_section = ""
        for passage in source.passages:
            section = passage.section
            heading = terms_of(section)
            context = terms_of(source.metadata.title) | heading
            for text in map(quality.without_heading, sentences(passage.text)):
                role, terms = quality.role_of(text, section), terms_of(text)
                worth = quality.worth(text, section, role)
                if section != last_section and terms & heading:  # it says what its topic is
                    worth *= 1.25
                shown = quality.without_references(text)
                yield Quote(shown, source, passage, order, role, terms, context, worth)
                order, last_section = order + 1, section


def _score(quotes: Sequence[Quote], query: Sequence[str]) -> None:
    """By the question's rarer words and its phrases, and by how the search liked the paper."""
    asked, phrases = set(query), {frozenset(pair) for pair in pairwise(query)}
    spread = Counter(term for quote in quotes for term in asked & (quote.terms | quote.context))
    rarity = {term: math.log(1.5 * len(quotes) / count) ** 0.5 for term, count in spread.items()}

    def match(quote: Quote) -> float:
        words = sum(
            weight * (1 if term in quote.terms else _FROM_CONTEXT * (term in quote.context))
            for term, weight in rarity.items()
        )
        pairs = phrases & {frozenset(pair) for pair in pairwise(stems(quote.text))}
        return words + _FOR_A_PHRASE * len(pairs)

    matches = _shares([match(quote) for quote in quotes])
    passages = _shares([quote.passage.score for quote in quotes])
    papers = _shares([quote.source.score for quote in quotes])
    for quote, matched, passage, paper in zip(quotes, matches, passages, papers, strict=True):
        quote.relevance = (0.35 + 0.65 * matched) * passage * paper


def _shares(values: list[float]) -> list[float]:
    best = max(values, default=0)
    return [value / best if best > 0 else 1 for value in values]
