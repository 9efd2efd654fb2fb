"""The absolute test of relevance. A ranking always has a top, however bad; this can say "none"."""

from collections.abc import Sequence

import numpy as np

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
_WORD_SHARE = 1 / 3
# Among few passages, chance throws up no near miss, so a weaker match is already a real one.
SMALL_SCOPE, _TINY_SCOPE, _SHARE_FOR_TINY_SCOPE = 200, 20, 0.7
# A near miss stands alone, and a real match has company. That decides only close calls.
_COMPANY, _USUAL_COMPANY, _COMPANY_SWAY = 30, 0.19, 0.07
# Once there is evidence, a passage need only come near the best one and near the threshold.
_NEAR_THE_BEST, _NEAR_THE_THRESHOLD = 0.6, 0.85


def topic_of(query: str) -> frozenset[str]:
    """Empty for "What are these papers' main findings?"."""
    return frozenset(terms(query)) - _FRAMING


def relevant(
    queries: Sequence[str],
    passages: Sequence[str],
    meaning: np.ndarray,
    usual_threshold: float,
    in_scope: int,
) -> np.ndarray:
    """Whether each passage bears on one of the queries.

    `meaning` has a row for each query, in which 0 is as alike as chance and 1 is the same.
    """
    words = [terms(passage) for passage in passages]
    kept = np.zeros(len(passages), bool)
    for query, alike in zip(queries, meaning, strict=True):
        topic = topic_of(query)
        # Longer words are rarer, and unlike frequencies their lengths say nothing of other users.
        letters = np.array([sum(map(len, topic.intersection(each))) for each in words])
        coverage = letters / max(sum(map(len, topic)), 1)
        threshold = _threshold(usual_threshold, alike, in_scope)
        if _level(alike.max(), coverage.max()) >= threshold:
            levels = _level(alike, coverage)
            floor = _NEAR_THE_THRESHOLD * min(threshold, levels.max())
            kept |= levels >= max(floor, _NEAR_THE_BEST * levels.max())
    return kept


def _threshold(usual: float, meaning: np.ndarray, in_scope: int) -> float:
    company = np.sort(meaning)[-_COMPANY:].mean()
    in_large = usual - np.clip(2 * (company - _USUAL_COMPANY), -_COMPANY_SWAY, _COMPANY_SWAY)
    in_tiny = usual * _SHARE_FOR_TINY_SCOPE
    return float(np.interp(in_scope, (_TINY_SCOPE, SMALL_SCOPE), (in_tiny, in_large)))


def _level(meaning: np.ndarray, coverage: np.ndarray) -> np.ndarray:
    """Having the query's words helps, but a paraphrase or a translation loses nothing."""
    return np.asarray(np.maximum(meaning, (1 - _WORD_SHARE) * meaning + _WORD_SHARE * coverage))
