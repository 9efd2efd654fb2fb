"""One search, from the request to the sources."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress

import numpy as np

from litbrief.errors import InvalidArgument
from litbrief.retriever.embedder import Embedder, unit
from litbrief.retriever.index import labels
from litbrief.retriever.index.base import Candidates, Generation, Index, IndexMissing, Where
from litbrief.retriever.library import generations
from litbrief.retriever.search import hits, ranking, relevance, scope, selection
from litbrief.retriever.search.hits import Hit
from litbrief.retriever.search.reranker import Reranker
from litbrief.store.database import Database
from litbrief.v1.account_pb2 import Principal
from litbrief.v1.library_pb2 import SearchRequest, SearchResponse

_DEFAULT_PASSAGES, _MAX_PASSAGES = 50, 1_000
_MAX_QUERY_CHARS, _MAX_SUB_QUERIES = 50_000, 16
_FIRST_ROUND_DEPTH, _DEPTH = 100, 200
_SUB_QUERY_WEIGHT = 0.9


@dataclass(frozen=True)
class Searcher:
    database: Database
    index: Callable[[], Index]
    embedder: Embedder
    reranker: Reranker | None
    min_relevance: float

    async def search(self, user: Principal, request: SearchRequest) -> SearchResponse:
        _check(request)
        try:
            return await self._search(user, request)
        except IndexMissing:  # a rebuild may have switched over under us
            return await self._search(user, request)

    async def _search(self, user: Principal, request: SearchRequest) -> SearchResponse:
        reach = await self.database.read(scope.resolve, user, request.scope)
        if reach.generation is None:
            return SearchResponse(no_evidence=True)
        generations.require_embedder(reach.generation, self.embedder.name)
        texts = list(dict.fromkeys(filter(str.strip, [request.query, *request.sub_queries])))
        vectors = await self.embedder.queries(texts)
        generations.require_embedder(reach.generation, self.embedder.name, vectors.shape[1])
        queries = list(map(ranking.query_for, texts, vectors))
        most = min(request.max_passages or _DEFAULT_PASSAGES, _MAX_PASSAGES)

        run = _Run(self, user, reach.generation, queries)
        ranked = await run.ranked(reach.where, max(_DEPTH, 3 * most))
        if (reach.chosen or len(ranked) < _DEPTH) and not relevance.topic_of(request.query):
            relevant = ranked  # the question is about these papers, whatever they say
        else:
            relevant = await self._relevant(ranked, texts, vectors, run)
        pinned = await run.best_of(reach.pinned)
        usable = ranked if request.include_irrelevant else relevant
        if self.reranker:
            usable = await asyncio.to_thread(self.reranker.reorder, request.query, usable)
        chosen = selection.choose(pinned, usable, most, request.max_passages_per_paper or None)
        return SearchResponse(
            sources=hits.by_paper(chosen, reach.pinned), no_evidence=not (relevant or pinned)
        )

    async def _relevant(
        self, ranked: list[Hit], texts: list[str], vectors: np.ndarray, run: "_Run"
    ) -> list[Hit]:
        if not ranked:
            return []
        chance = await self.embedder.chance_similarity()
        cosines = vectors @ unit(np.stack([run.vectors[hit.passage.key] for hit in ranked])).T
        meaning, passages = np.maximum(cosines - chance, 0) / (1 - chance), [h.text for h in ranked]
        kept = await asyncio.to_thread(
            relevance.relevant, texts, passages, meaning, self.min_relevance
        )
        return list(compress(ranked, kept))


class _Run:
    """Asks the index on behalf of one search."""

    def __init__(
        self,
        searcher: Searcher,
        user: Principal,
        generation: Generation,
        queries: list[ranking.Query],
    ) -> None:
        self._searcher, self._user, self._generation = searcher, user, generation
        self._queries = queries
        self.vectors: dict[int, np.ndarray] = {}

    async def ranked(self, where: Where, depth: int) -> list[Hit]:
        """A passage scores what it does for the query or sub-query that it suits best."""
        rounds = await asyncio.gather(*(self._two_rounds(q, where, depth) for q in self._queries))
        scores: dict[int, float] = {}
        for place, (candidates, fused) in enumerate(rounds):
            weighted = fused * (_SUB_QUERY_WEIGHT if place else 1)
            self.vectors.update(zip(candidates.keys, candidates.vectors, strict=True))
            for key, score in zip(candidates.keys, weighted.tolist(), strict=True):
                scores[key] = max(score, scores.get(key, 0))
        return await self._best(scores, depth)

    async def best_of(self, document_ids: list[int]) -> list[Hit]:
        scores: dict[int, float] = {}
        for document_id in document_ids:
            only = Where([[labels.document(document_id)]])
            candidates, fused = await self._round(self._queries[0], only, _FIRST_ROUND_DEPTH)
            for place in np.argsort(-fused)[: selection.PASSAGES_PER_PAPER]:
                scores[candidates.keys[place]] = float(fused[place])
        return await self._best(scores, len(scores)) if scores else []

    async def _two_rounds(
        self, query: ranking.Query, where: Where, depth: int
    ) -> tuple[Candidates, np.ndarray]:
        candidates, fused = await self._round(query, where, _FIRST_ROUND_DEPTH)
        scores = dict(zip(candidates.keys, fused.tolist(), strict=True))
        if best := await self._best(scores, ranking.FEEDBACK_PASSAGES):
            places = [candidates.keys.index(hit.passage.key) for hit in best]
            texts = [hit.text for hit in best]
            query = ranking.fed_back(query, texts, candidates.vectors[places], fused[places])
        return await self._round(query, where, depth)

    async def _round(
        self, query: ranking.Query, where: Where, depth: int
    ) -> tuple[Candidates, np.ndarray]:
        def ask() -> tuple[Candidates, np.ndarray]:
            index = self._searcher.index()
            candidates = index.search(self._generation, query.terms, query.vector, where, depth)
            return candidates, ranking.fuse(candidates, query.vector)

        return await asyncio.to_thread(ask)

    async def _best(self, scores: dict[int, float], count: int) -> list[Hit]:
        keys = sorted(scores, key=lambda key: (-scores[key], key))[:count]
        found = await self._searcher.database.read(hits.fetch, self._user, keys)
        for key, hit in found.items():
            hit.score = scores[key]
        return list(found.values())


def _check(request: SearchRequest) -> None:
    if not request.query.strip():
        raise InvalidArgument("the query is empty", field="query")
    if max(map(len, [request.query, *request.sub_queries])) > _MAX_QUERY_CHARS:
        raise InvalidArgument(f"a query has up to {_MAX_QUERY_CHARS:,} characters", field="query")
    if len(request.sub_queries) > _MAX_SUB_QUERIES:
        message = f"a search takes up to {_MAX_SUB_QUERIES} sub-queries"
        raise InvalidArgument(message, field="sub_queries")
    for field in ("max_passages", "max_passages_per_paper"):
        if getattr(request, field) < 0:
            raise InvalidArgument("a number of passages cannot be negative", field=field)
    scope.check(request.scope)
