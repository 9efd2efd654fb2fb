"""The absolute test of relevance. A ranking always has a top, however bad; this can say "none"."""

from collections.abc import Collection

from litbrief.retriever.index.terms import terms

# Words that ask about papers without saying what about.
_FRAMING = frozenset(
    terms(
        """
        according article author available compare concern conclude conclusion contribution
        describe discuss document evidence explain file find finding found give idea information
        key know known literature main overview paper pdf please point regard report research
        result review said say show study summarise summarize summary takeaway tell work write
        """
    )
)
_WORD_WEIGHT = 0.3


def topic_of(query: str) -> frozenset[str]:
    """Empty for "What are these papers' main findings?"."""
    return frozenset(terms(query)) - _FRAMING


def relevance(topic: frozenset[str], words: Collection[str], cosine: float, chance: float) -> float:
    """From 0 to 1: how far the passage means what the query does, and has the query's words."""
    meaning = max(cosine - chance, 0) / (1 - chance)
    coverage = len(topic.intersection(words)) / len(topic) if topic else 0
    return meaning + (1 - meaning) * _WORD_WEIGHT * coverage
