"""Puts the retriever together."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cache
from typing import Any

from litbrief.retriever.diagnostics import Diagnostics
from litbrief.retriever.embedder import Embedder
from litbrief.retriever.housekeeping import Housekeeper
from litbrief.retriever.index.base import Index
from litbrief.retriever.index.embedded import EmbeddedIndex
from litbrief.retriever.indexer import Indexer
from litbrief.retriever.ingestion.parsers import Parsers
from litbrief.retriever.ingestion.pipeline import Pipeline
from litbrief.retriever.ingestion.receiving import Receiver
from litbrief.retriever.ingestion.spool import Spool
from litbrief.retriever.ownership import Ownership
from litbrief.retriever.search.reranker import Reranker
from litbrief.retriever.search.searcher import Searcher
from litbrief.retriever.servicer import Library
from litbrief.retriever.settings import RetrieverSettings
from litbrief.retriever.tables import uploads
from litbrief.runtime.home import private_folder
from litbrief.runtime.host import Host, Service
from litbrief.runtime.settings import load
from litbrief.store.database import open_database
from litbrief.store.worker import Worker, jobs_in


@asynccontextmanager
async def open_service(host: Host) -> AsyncIterator[Service]:
    settings, home = host.settings(RetrieverSettings), private_folder(host.site.home)

    @cache
    def index() -> Index:
        """Called from threads, on first need: importing OpenSearch's client takes a while."""
        if settings.opensearch_url is None:
            return EmbeddedIndex(home / "index")
        from litbrief.retriever.index.opensearch import OpenSearchIndex

        return OpenSearchIndex(settings)

    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(host.site, "retriever"))
        embedder, parsers, spool = Embedder(settings), Parsers(settings), Spool(home / "spool")
        stack.callback(embedder.close)
        stack.push_async_callback(parsers.close)
        reranker = Reranker(settings.reranker, settings) if settings.reranker else None
        jobs, indexer = jobs_in(uploads, host), Indexer(database, index, embedder)
        pipeline = Pipeline(settings, database, jobs, spool, parsers, embedder, indexer)
        # One job more than there are cores, so that none idles while a job waits for the disk.
        concurrency = settings.ingest_workers + 1
        worker = Worker(
            host, database, jobs, run=pipeline.run, fail=pipeline.fail, concurrency=concurrency
        )
        stack.push_async_callback(worker.drain, 0)
        housekeeper = Housekeeper(database, indexer, spool, host.site.lease_seconds)
        stack.push_async_callback(housekeeper.close)
        library = Library(
            database,
            Receiver(settings, database, jobs, spool),
            pipeline,
            worker,
            indexer,
            housekeeper,
            Searcher(database, index, embedder, reranker, settings.min_relevance),
        )
        yield Service(
            {
                "LibraryService": library,
                "ErasureService": library,
                "OwnershipService": Ownership(database),
                "DiagnosticsService": Diagnostics(database, index, embedder, reranker),
            },
            drain=worker.drain,
        )


def pull_models(overrides: Mapping[str, Any]) -> list[str]:
    """Downloads the models that run in this service, and returns their names."""
    settings, pulled = load(RetrieverSettings, overrides), []
    if settings.embedder_url is None:
        Embedder(settings).load()
        pulled.append(settings.embedder)
    if settings.reranker and settings.reranker_url is None:
        Reranker(settings.reranker, settings).load()
        pulled.append(settings.reranker)
    return pulled
