"""Takes in a streamed file, in constant memory, and queues it unless it is a repeat."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from litbrief.errors import InvalidArgument, Unavailable
from litbrief.reading import is_bulk
from litbrief.retriever.ingestion.spool import Spool
from litbrief.retriever.library import collections, files, quota, records, uploads
from litbrief.retriever.settings import RetrieverSettings
from litbrief.store.database import Database
from litbrief.store.jobs import Jobs
from litbrief.v1.account_pb2 import ROLE_CURATOR, Principal
from litbrief.v1.library_pb2 import CreateUploadRequest, Selection, Upload

_LONGEST_FILENAME = 1_000
_TRANSACTION_BYTES = 8 * files.CHUNK_BYTES


@dataclass(frozen=True)
class Receiver:
    settings: RetrieverSettings
    database: Database
    jobs: Jobs
    spool: Spool

    async def receive(
        self, user: Principal, requests: AsyncIterator[CreateUploadRequest]
    ) -> Upload:
        first = await anext(requests, CreateUploadRequest())
        filename = records.one_line(first.filename)[-_LONGEST_FILENAME:]
        if not filename:
            raise InvalidArgument("the first message must give the file's name", field="filename")
        metadata, selection = records.accepted(first.metadata), _accepted(first.selection)
        collection = await self.database.write(collections.for_adding, user, first.collection)
        quota_mb = self.settings.storage_quota_mb if user.role < ROLE_CURATOR else None

        with self.spool.file() as file:
            digest, size = hashlib.sha256(), 0

            def keep(content: bytes) -> None:
                digest.update(content)
                file.write(content)

            request: CreateUploadRequest | None = first
            while request is not None:
                content = request.content
                self._check_size(filename, size := size + len(content), quota_mb)
                await asyncio.to_thread(keep, content)
                request = await anext(requests, None)
            arrival = uploads.Arrival(
                user, collection, filename, metadata, selection, size, digest.hexdigest(), quota_mb
            )
            repeat = await self.database.write(uploads.repeat_of, self.jobs, arrival)
            return repeat or await self._store(arrival, file)

    async def _store(self, arrival: uploads.Arrival, file: IO[bytes]) -> Upload:
        draft = await self.database.write(files.begin, arrival.collection.id)
        try:
            file.seek(0)
            for offset in range(0, arrival.size_bytes, _TRANSACTION_BYTES):
                await self.database.write(
                    lambda db, at: files.append(db, draft, at, file.read(_TRANSACTION_BYTES)),
                    offset,
                )
            return await self.database.write(uploads.enqueue, self.jobs, arrival, draft)
        finally:
            with suppress(Unavailable):  # then it is left to the sweep
                await self.database.write(files.discard_draft, draft)

    def _check_size(self, filename: str, size: int, quota_mb: int | None) -> None:
        setting = "max_bulk_file_mb" if is_bulk(filename) else "max_file_mb"
        if size > (limit := getattr(self.settings, setting)) << 20:
            raise InvalidArgument(
                f"the file is over {limit:,} MiB (LITBRIEF_{setting.upper()})", reason="TOO_LARGE"
            )
        if quota_mb is not None and size > quota_mb << 20:
            raise quota.exceeded(quota_mb)


def _accepted(selection: Selection) -> Selection:
    """In one spelling, as it is part of the upload's identity."""
    if not 0 <= selection.shard < (selection.shard_count or 1):
        raise InvalidArgument(
            "of N shards, the first is 0 and the last N-1", field="selection.shard"
        )
    records.check_years(selection, "selection")
    selection.subjects[:] = sorted(set(selection.subjects))
    if selection.shard_count == 1:
        selection.shard_count = 0
    return selection
