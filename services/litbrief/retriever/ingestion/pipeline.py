"""An upload's job: parse, embed, store and index, a batch at a time."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Iterable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from litbrief.errors import Error, InvalidArgument
from litbrief.reading import Paper
from litbrief.reading.fields import overlaid
from litbrief.retriever.embedder import Embedder
from litbrief.retriever.index.base import MAX_PASSAGES_PER_DOCUMENT, in_context
from litbrief.retriever.indexer import Indexer
from litbrief.retriever.ingestion import saving
from litbrief.retriever.ingestion.parsers import Item, Parsers
from litbrief.retriever.ingestion.saving import Batch
from litbrief.retriever.ingestion.spool import Spool
from litbrief.retriever.library import changes, files, uploads
from litbrief.retriever.library.access import Row
from litbrief.retriever.settings import RetrieverSettings
from litbrief.runtime.status import to_failure
from litbrief.store.database import Database
from litbrief.store.jobs import Jobs, Lease

_BATCH_PASSAGES = 1_000
_BATCH_BYTES = 32 << 20
_BATCH_SECONDS = 5


@dataclass
class Pipeline:
    settings: RetrieverSettings
    database: Database
    jobs: Jobs
    spool: Spool
    parsers: Parsers
    embedder: Embedder
    indexer: Indexer
    # Set, and replaced, each time that an upload ends in this process.
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    async def run(self, lease: Lease) -> None:
        upload = await self.database.write(uploads.hold, self.jobs, lease)
        unindexed = changes.of_upload(upload.id)
        await self.indexer.catch_up(unindexed)
        with self.spool.file() as file:
            async for content in files.read(self.database, upload.file_id):
                await asyncio.to_thread(file.write, content)
            file.flush()
            turn_end = time.monotonic() + self.settings.ingest_turn_seconds
            async with aclosing(self._batches(upload, Path(file.name))) as batches:
                async for batch, more in batches:
                    await self._save(lease, upload, batch)
                    await self.indexer.catch_up(unindexed)
                    may_yield = more and time.monotonic() > turn_end
                    if may_yield and await self.database.write(uploads.give_way, self.jobs, lease):
                        return
        await self.database.write(uploads.finish, self.jobs, lease)
        self._announce()

    async def fail(self, lease: Lease, error: Error) -> None:
        await self.database.write(uploads.finish, self.jobs, lease, to_failure(error))
        self._announce()

    def _announce(self) -> None:
        self.ended.set()
        self.ended = asyncio.Event()

    async def _batches(self, upload: Row, path: Path) -> AsyncGenerator[tuple[Batch, bool]]:
        """Each with whether more may follow. A file that breaks off keeps what came before."""
        items = self.parsers.read(path, upload.filename, upload.selection, upload.records_read)
        first_record, more = upload.records_read, True
        async with aclosing(items):
            while more:
                batch = Batch(first_record)
                try:
                    more = await _fill(batch, items, upload)
                except Error:
                    if batch.record_count:
                        yield batch, False
                    raise
                first_record += batch.record_count
                yield batch, more

    async def _save(self, lease: Lease, upload: Row, batch: Batch) -> None:
        places: Iterable[int]
        places = await self.database.read(saving.new_papers, upload.collection_id, batch)
        embedder, quota_mb = self.embedder.name, self.settings.storage_quota_mb
        while True:
            await self._embed(batch, [place for place in places if place not in batch.vectors])
            with suppress(saving.VectorsNeeded):
                await self.database.write(saving.save, self.jobs, lease, batch, embedder, quota_mb)
                return
            places = range(len(batch.papers))

    async def _embed(self, batch: Batch, places: list[int]) -> None:
        if not places:
            return
        await self.indexer.prepare()
        papers = [batch.papers[place] for place in places]
        texts = [in_context(p.metadata.title, each.text) for p in papers for each in p.passages]
        vectors = iter(await self.embedder.passages(texts))
        for place, paper in zip(places, papers, strict=True):
            batch.vectors[place] = list(islice(vectors, len(paper.passages)))


async def _fill(batch: Batch, items: AsyncIterator[Item], upload: Row) -> bool:
    """Returns whether it stopped because the batch is full."""
    passages, size, deadline = 0, 0, time.monotonic() + _BATCH_SECONDS
    async for item in items:
        if isinstance(item, Paper):
            if len(item.passages) > MAX_PASSAGES_PER_DOCUMENT:
                raise InvalidArgument(
                    "a paper in it has over a million passages", reason="TOO_LARGE"
                )
            item.metadata = overlaid(item.metadata, upload.metadata)
            batch.papers.append(item)
            passages, size = passages + len(item.passages), size + len(item.original or b"")
        elif item is not None:
            batch.problems.append(item)
        batch.record_count += 1
        if passages >= _BATCH_PASSAGES or size >= _BATCH_BYTES or time.monotonic() > deadline:
            return True
    return False
