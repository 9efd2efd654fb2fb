"""Scores. The weights were tuned on SciFact's train queries and Cranfield's odd-numbered ones."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from litbrief.retriever.embedder import unit
from litbrief.retriever.index.base import Candidates
from litbrief.retriever.index.terms import terms

FEEDBACK_PASSAGES = 5
_MOST_TERMS = 64
_WORD_WEIGHT = 0.4
_BELOW_THE_LIST = 0.7
_FEEDBACK_VECTOR_WEIGHT = 1
_FEEDBACK_TERMS = 10
_FEEDBACK_TERM_WEIGHT = 0.4
_FEEDBACK_SHARPNESS = 5


class Query(NamedTuple):
    terms: Mapping[str, float]
    vector: np.ndarray
    # The embedder's cosine between unrelated texts.
    chance: float

    def nearness(self, vectors: np.ndarray) -> np.ndarray:
        """For each row, 0 if it is as alike as chance and 1 if it is the same, with any model."""
        beyond_chance = np.maximum(unit(vectors) @ self.vector - self.chance, 0)
        return np.asarray(beyond_chance / (1 - self.chance))


def query_for(text: str, vector: np.ndarray, chance: float) -> Query:
    counts = Counter(terms(text)).most_common(_MOST_TERMS)
    return Query({term: count**0.5 for term, count in counts}, vector, chance)


def with_estimates(candidates: Candidates, depth: int) -> Candidates:
    """A passage that missed a full list of the best by words is taken to be somewhat below it."""
    listed = candidates.bm25[candidates.bm25 > 0]
    if len(listed) < depth:
        return candidates
    return candidates._replace(bm25=np.maximum(candidates.bm25, _BELOW_THE_LIST * listed.min()))


def fuse(candidates: Candidates, query: Query) -> dict[int, float]:
    """Each key's score from 0 to 1, by words and by meaning together."""
    if not candidates.keys:
        return {}
    nearness = query.nearness(candidates.vectors)
    by_words, by_meaning = (each / max(each.max(), 1e-9) for each in (candidates.bm25, nearness))
    fused = _WORD_WEIGHT * by_words + (1 - _WORD_WEIGHT) * by_meaning
    return dict(zip(candidates.keys, fused.tolist(), strict=True))


def fed_back(query: Query, texts: Sequence[str], vectors: np.ndarray, scores: np.ndarray) -> Query:
    """The query, moved towards its best passages, which have the words that its asker lacked."""
    trust = np.exp(_FEEDBACK_SHARPNESS * (scores - scores.max()))
    trust /= trust.sum()
    shares: dict[str, float] = {}
    for text, weight in zip(texts, trust.tolist(), strict=True):
        for term in (words := terms(text)):
            shares[term] = shares.get(term, 0) + weight / len(words)
    best = sorted(shares, key=shares.__getitem__, reverse=True)[:_FEEDBACK_TERMS]
    scale = (
        _FEEDBACK_TERM_WEIGHT
        * sum(query.terms.values())
        / (sum(map(shares.__getitem__, best)) or 1)
    )
    weights = dict(query.terms)
    for term in best if scale else ():
        weights[term] = weights.get(term, 0) + scale * shares[term]
    moved = unit(query.vector + _FEEDBACK_VECTOR_WEIGHT * trust @ unit(vectors))
    return Query(weights, moved, query.chance)
