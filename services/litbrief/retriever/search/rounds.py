"""Asks the index, as often as one search needs."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from litbrief.retriever.index import labels
from litbrief.retriever.index.base import Candidates, Generation, Index, Where, document_of
from litbrief.retriever.search import hits, ranking, selection
from litbrief.retriever.search.hits import Hit
from litbrief.retriever.search.ranking import Query
from litbrief.store.database import Database
from litbrief.v1.account_pb2 import Principal

_FIRST_DEPTH, _DEPTH = 100, 200
_SUB_QUERY_WEIGHT = 0.9
_MOST_WIDENINGS = 3


@dataclass
class Rounds:
    database: Database
    index: Callable[[], Index]
    user: Principal
    generation: Generation
    # Of every candidate so far, by its key.
    vectors: dict[int, np.ndarray] = field(default_factory=dict)

    async def ranked(
        self, queries: list[Query], where: Where, most: int, per_paper: int | None
    ) -> list[Hit]:
        """A passage scores what it does for the query or sub-query that it suits best."""
        results = await asyncio.gather(*(self._scores(q, where, most, per_paper) for q in queries))
        scores: dict[int, float] = {}
        for place, result in enumerate(results):
            for key, score in result.items():
                scores[key] = max(score * (_SUB_QUERY_WEIGHT if place else 1), scores.get(key, 0))
        return await self._fetch(selection.shortlist(_best_first(scores), most, per_paper), scores)

    async def best_of(self, query: Query, document_ids: list[int]) -> list[Hit]:
        scores: dict[int, float] = {}
        for document_id in document_ids:
            only = Where([[labels.document(document_id)]])
            scores |= ranking.fuse(await self._ask(query, only, _FIRST_DEPTH), query)
        keys = selection.capped(_best_first(scores), selection.PASSAGES_PER_PAPER)
        return await self._fetch(keys, scores)

    async def _scores(
        self, query: Query, where: Where, most: int, per_paper: int | None
    ) -> dict[int, float]:
        first = ranking.fuse(await self._ask(query, where, _FIRST_DEPTH), query)
        if best := await self._fetch(_best_first(first)[: ranking.FEEDBACK_PASSAGES], first):
            vectors = np.stack([self.vectors[hit.passage.key] for hit in best])
            scores = np.array([hit.score for hit in best])
            query = ranking.fed_back(query, [hit.text for hit in best], vectors, scores)

        depth, cap = max(_DEPTH, 2 * most), per_paper or selection.PASSAGES_PER_PAPER
        found = latest = await self._ask(query, where, depth)
        for _ in range(_MOST_WIDENINGS):
            counts = Counter(map(document_of, set(found.keys)))
            if len(latest.keys) < depth or sum(min(n, cap) for n in counts.values()) >= most:
                break
            # A few long works have crowded out all others, so look again without them.
            crowding = [labels.document(each) for each in counts if counts[each] >= cap]
            rest = replace(where, forbidden=[*where.forbidden, *crowding])
            found = _joined(found, latest := await self._ask(query, rest, depth))
        return ranking.fuse(found, query)

    async def _ask(self, query: Query, where: Where, depth: int) -> Candidates:
        found = await asyncio.to_thread(
            lambda: self.index().search(self.generation, query.terms, query.vector, where, depth)
        )
        self.vectors.update(zip(found.keys, found.vectors, strict=True))
        return ranking.with_estimates(found, depth)

    async def _fetch(self, keys: list[int], scores: dict[int, float]) -> list[Hit]:
        found = await self.database.read(hits.fetch, self.user, keys) if keys else {}
        for key, hit in found.items():
            hit.score = scores[key]
        return list(found.values())


def _best_first(scores: dict[int, float]) -> list[int]:
    return sorted(sorted(scores), key=scores.__getitem__, reverse=True)


def _joined(earlier: Candidates, later: Candidates) -> Candidates:
    """A key that is in both is scored as the later one has it, which went deeper."""
    return Candidates(
        earlier.keys + later.keys,
        np.concatenate([earlier.bm25, later.bm25]),
        np.concatenate([earlier.vectors, later.vectors]),
    )
