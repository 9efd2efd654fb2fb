"""The sentences that could be quoted, each scored for the question."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from litbrief.text import sentences
from litbrief.v1.paper_pb2 import Passage, Source
from litbrief.writer.checking.claims import REFERENCES
from litbrief.writer.checking.words import stems
from litbrief.writer.extractive.quality import Role, is_prose, role_of, stands_alone

_ROLE_WEIGHTS = {Role.FINDING: 1.2, Role.BACKGROUND: 1.0, Role.CAVEAT: 0.9, Role.METHOD: 0.7}
# Below this share of the best sentence's relevance, a sentence is off the topic.
_ON_TOPIC = 0.45
_SAME_POINT = 0.5


@dataclass(eq=False)
class Quote:
    text: str
    document: str
    passage: Passage
    # Its place among all the sentences: by paper, then as they are read.
    order: int
    role: Role
    terms: frozenset[str]
    relevance: float = 0

    @property
    def score(self) -> float:
        words = len(self.text.split())
        readable = min(1, 0.6 + words / 30) * min(1, 1.35 - words / 100)
        borrowed = 0.9 ** len(REFERENCES.findall(self.text))  # it reports the work of others
        return self.relevance * _ROLE_WEIGHTS[self.role] * readable * borrowed

    def repeats(self, other: frozenset[str]) -> bool:
        shared = len(self.terms & other)
        return shared > _SAME_POINT * math.sqrt(len(self.terms) * len(other))


def quotes_for(query: str, sources: Sequence[Source], written: Iterable[str] = ()) -> list[Quote]:
    """Those on the topic, best first, with no point made twice."""
    every = _sentences(sources)
    _score(every, query)
    # Notes and slides may have no sentence that stands alone. They are still better than nothing.
    usable = (
        [quote for quote in every if stands_alone(quote.text, quote.passage.section)]
        or [quote for quote in every if is_prose(quote.text)]
        or every
    )
    floor = _ON_TOPIC * max((quote.relevance for quote in usable), default=0)
    pinned = {source.document for source in sources if source.pinned}
    said, chosen = [frozenset(stems(text)) for text in written], []
    for quote in sorted(usable, key=lambda quote: -quote.score):
        wanted = quote.relevance >= floor or quote.document in pinned
        if wanted and not any(map(quote.repeats, said)):
            said.append(quote.terms)
            chosen.append(quote)
            pinned.discard(quote.document)
    return chosen


def _sentences(sources: Sequence[Source]) -> list[Quote]:
    found = (
        (text, source.document, passage)
        for source in sources
        for passage in source.passages
        for text in sentences(passage.text)
    )
    return [
        Quote(text, document, passage, order, role_of(text, passage.section), _terms(text))
        for order, (text, document, passage) in enumerate(found)
    ]


def _terms(text: str) -> frozenset[str]:
    return frozenset(stems(REFERENCES.sub("", text)))


def _score(quotes: Sequence[Quote], query: str) -> None:
    """By the question's own words, and by how well the search liked the passage."""
    spread = Counter(term for quote in quotes for term in quote.terms)
    rarity = {
        term: math.log(1 + len(quotes) / spread[term]) for term in _terms(query) & set(spread)
    }
    best_passage = max((quote.passage.score for quote in quotes), default=0) or 1
    matches = [sum(rarity.get(term, 0) for term in quote.terms) for quote in quotes]
    best_match = max(matches, default=0) or 1
    for quote, match in zip(quotes, matches, strict=True):
        context = quote.passage.score / best_passage if quote.passage.score else 1
        quote.relevance = (0.3 + 0.7 * match / best_match) * context
