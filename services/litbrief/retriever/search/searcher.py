"""One search, from the request to the sources."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress

import numpy as np

from litbrief.errors import InvalidArgument
from litbrief.retriever.embedder import Embedder
from litbrief.retriever.index.base import Index
from litbrief.retriever.library import generations
from litbrief.retriever.search import hits, ranking, relevance, scope, selection
from litbrief.retriever.search.hits import Hit
from litbrief.retriever.search.ranking import Query
from litbrief.retriever.search.reranker import Reranker
from litbrief.retriever.search.rounds import Rounds
from litbrief.store.database import Database
from litbrief.v1.account_pb2 import Principal
from litbrief.v1.library_pb2 import SearchRequest, SearchResponse

_DEFAULT_PASSAGES, _MAX_PASSAGES = 50, 1_000
_MAX_QUERY_CHARS, _MAX_SUB_QUERIES = 50_000, 16


@dataclass(frozen=True)
class Searcher:
    database: Database
    index: Callable[[], Index]
    embedder: Embedder
    reranker: Reranker | None
    min_relevance: float

    async def search(self, user: Principal, request: SearchRequest) -> SearchResponse:
        _check(request)
        while True:
            reach = await self.database.read(
                scope.resolve, user, request.scope, allow_missing=request.allow_missing
            )
            try:
                return await self._search(user, request, reach)
            except Exception:
                # An index that a rebuild has replaced fails in many ways while it is removed.
                if await self.database.read(generations.live) == reach.generation:
                    raise

    async def _search(
        self, user: Principal, request: SearchRequest, reach: scope.Reach
    ) -> SearchResponse:
        if reach.generation is None:
            return SearchResponse(no_evidence=True)
        generations.require_embedder(reach.generation, self.embedder.name)
        texts = list(dict.fromkeys(filter(str.strip, [request.query, *request.sub_queries])))
        vectors = await self.embedder.queries(texts)
        generations.require_embedder(reach.generation, self.embedder.name, vectors.shape[1])
        chance = await self.embedder.chance_similarity()
        queries = [ranking.query_for(*each, chance) for each in zip(texts, vectors, strict=True)]
        most = min(request.max_passages or _DEFAULT_PASSAGES, _MAX_PASSAGES)
        per_paper = request.max_passages_per_paper or None

        rounds = Rounds(self.database, self.index, user, reach.generation)
        ranked = await rounds.ranked(queries, reach.where, most, per_paper)
        small_scope = len(rounds.vectors) < relevance.SMALL_SCOPE
        if (reach.chosen or small_scope) and not relevance.topic_of(request.query):
            relevant = ranked  # the question is about these papers, whatever they say
        else:
            relevant = await self._relevant(ranked, texts, queries, rounds.vectors)
        pinned = await rounds.best_of(queries[0], reach.pinned)
        usable = ranked if request.include_irrelevant else relevant
        if self.reranker:
            usable = await asyncio.to_thread(self.reranker.reorder, request.query, usable)
        chosen = selection.choose(pinned, usable, most, per_paper)
        return SearchResponse(
            sources=hits.by_paper(chosen, reach.pinned), no_evidence=not (relevant or pinned)
        )

    async def _relevant(
        self, ranked: list[Hit], texts: list[str], queries: list[Query], seen: dict[int, np.ndarray]
    ) -> list[Hit]:
        if not ranked:
            return []
        vectors = np.stack([seen[hit.passage.key] for hit in ranked])
        meaning = np.stack([query.nearness(vectors) for query in queries])
        passages = [hit.text for hit in ranked]
        kept = await asyncio.to_thread(
            relevance.relevant, texts, passages, meaning, self.min_relevance, len(seen)
        )
        return list(compress(ranked, kept))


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
