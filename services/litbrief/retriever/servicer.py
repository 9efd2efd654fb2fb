"""LibraryService and ErasureService."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from dataclasses import dataclass

from google.protobuf.empty_pb2 import Empty

from litbrief.errors import Error, InvalidArgument
from litbrief.retriever.housekeeping import Housekeeper
from litbrief.retriever.indexer import Indexer
from litbrief.retriever.ingestion.pipeline import Pipeline
from litbrief.retriever.ingestion.receiving import Receiver
from litbrief.retriever.library import changes, collections, documents, files, uploads
from litbrief.retriever.reindex import reindex
from litbrief.retriever.search.searcher import Searcher
from litbrief.runtime.handlers import Context
from litbrief.runtime.identity import caller, require_role
from litbrief.runtime.telemetry import audit
from litbrief.store.database import Database
from litbrief.store.jobs import ACTIVE_STATES
from litbrief.store.worker import Worker
from litbrief.v1 import library_pb2 as api
from litbrief.v1.account_pb2 import ROLE_ADMIN
from litbrief.v1.operations_pb2 import EraseOwnerRequest

_MOST_WAITED_FOR = 1_000
_WAIT_SECONDS, _POLL_SECONDS = 3, 0.5


@dataclass(frozen=True)
class Library:
    database: Database
    receiver: Receiver
    pipeline: Pipeline
    worker: Worker
    indexer: Indexer
    housekeeper: Housekeeper
    searcher: Searcher

    async def CreateCollection(
        self, request: api.CreateCollectionRequest, _: Context
    ) -> api.Collection:
        return await self.database.write(collections.create, caller(), request.collection)

    async def ListCollections(
        self, request: api.ListCollectionsRequest, _: Context
    ) -> api.ListCollectionsResponse:
        return await self.database.read(collections.list_page, caller(), request)

    async def UpdateCollection(
        self, request: api.UpdateCollectionRequest, _: Context
    ) -> api.Collection:
        return await self.database.write(collections.update, caller(), request)

    async def DeleteCollection(self, request: api.DeleteCollectionRequest, _: Context) -> Empty:
        await self.database.write(collections.delete, caller(), request.name)
        await self.housekeeper.purge()
        return Empty()

    async def CreateUpload(
        self, requests: AsyncIterator[api.CreateUploadRequest], _: Context
    ) -> api.Upload:
        upload = await self.receiver.receive(caller(), aiter(requests))
        self.worker.wake()
        return upload

    async def WaitUploads(
        self, request: api.WaitUploadsRequest, _: Context
    ) -> api.WaitUploadsResponse:
        if len(names := list(request.names)) > _MOST_WAITED_FOR:
            raise InvalidArgument(f"wait for up to {_MOST_WAITED_FOR:,} at once", field="names")
        deadline, adopted = time.monotonic() + _WAIT_SECONDS, False
        while True:
            ended = self.pipeline.ended
            found = await self.database.read(uploads.get_all, caller(), names)
            waiting = found and all(upload.state in ACTIVE_STATES for upload in found)
            if not waiting or time.monotonic() > deadline:
                return api.WaitUploadsResponse(uploads=found)
            if not adopted:  # the command that queued them may have been killed
                await self.database.write(self.pipeline.jobs.adopt, names)
                self.worker.wake()
                adopted = True
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), _POLL_SECONDS)

    async def ListUploads(
        self, request: api.ListUploadsRequest, _: Context
    ) -> api.ListUploadsResponse:
        return await self.database.read(uploads.list_page, caller(), request)

    async def DeleteUpload(self, request: api.DeleteUploadRequest, _: Context) -> Empty:
        await self.database.write(uploads.delete, caller(), request.name)
        self.worker.interrupt(request.name)
        await self.housekeeper.purge()
        return Empty()

    async def GetDocument(self, request: api.GetDocumentRequest, _: Context) -> api.Document:
        return await self.database.read(documents.get, caller(), request.name)

    async def ListDocuments(
        self, request: api.ListDocumentsRequest, _: Context
    ) -> api.ListDocumentsResponse:
        return await self.database.read(documents.list_page, caller(), request)

    async def UpdateDocument(self, request: api.UpdateDocumentRequest, _: Context) -> api.Document:
        document = await self.database.write(documents.update, caller(), request)
        with suppress(Error):  # it is stored, and the index will catch up
            await self.indexer.catch_up(changes.of_document(document.name))
        return document

    async def DeleteDocument(self, request: api.DeleteDocumentRequest, _: Context) -> Empty:
        await self.database.write(documents.delete, caller(), request.name)
        await self.housekeeper.purge()
        return Empty()

    async def DownloadDocument(
        self, request: api.DownloadDocumentRequest, _: Context
    ) -> AsyncIterator[api.DownloadDocumentResponse]:
        filename, file_id = await self.database.read(documents.original, caller(), request.name)
        async for content in files.read(self.database, file_id):
            yield api.DownloadDocumentResponse(filename=filename, content=content)
            filename = ""

    async def Search(self, request: api.SearchRequest, _: Context) -> api.SearchResponse:
        return await self.searcher.search(caller(), request)

    async def Reindex(
        self, request: api.ReindexRequest, _: Context
    ) -> AsyncIterator[api.ReindexResponse]:
        require_role(ROLE_ADMIN, "rebuild the index")
        audit(caller(), "reindex", "library")
        async with aclosing(reindex(self.database, self.indexer, self.searcher.embedder)) as steps:
            async for progress in steps:
                yield progress

    async def EraseOwner(self, request: EraseOwnerRequest, _: Context) -> Empty:
        if not request.reports:  # nothing here refers to a report
            if request.owner != caller().user:
                require_role(ROLE_ADMIN, "erase another user's data")
                audit(caller(), "erase library", request.owner)
            await self.database.write(collections.erase_owner, request.owner)
            await self.housekeeper.purge()
        return Empty()
