import asyncio
import json
import threading
from contextlib import asynccontextmanager

from google.protobuf.message_factory import GetMessageClass

from litbrief.runtime.channel import Channel
from litbrief.runtime.identity import acting_as
from litbrief.serving import run_services
from litbrief.store.jobs import ACTIVE_STATES
from litbrief.v1 import library_pb2, operations_pb2
from litbrief.v1.account_pb2 import ROLE_ADMIN, ROLE_CURATOR, ROLE_USER, Principal
from litbrief.v1.library_pb2_grpc import LibraryServiceStub
from litbrief.v1.operations_pb2_grpc import DiagnosticsServiceStub, ErasureServiceStub

USER_A = Principal(user="user-a", groups=["lab"], role=ROLE_USER)
USER_B = Principal(user="user-b", groups=["lab"], role=ROLE_USER)
OUTSIDER = Principal(user="outsider", groups=["elsewhere"], role=ROLE_USER)
CURATOR = Principal(user="curator", role=ROLE_CURATOR)
ADMIN = Principal(user="admin", role=ROLE_ADMIN)

_METHODS = {
    method.name: (stub, method)
    for stub, module in [
        (LibraryServiceStub, library_pb2),
        (ErasureServiceStub, operations_pb2),
        (DiagnosticsServiceStub, operations_pb2),
    ]
    for method in module.DESCRIPTOR.services_by_name[stub.__name__.removesuffix("Stub")].methods
}


class Session:
    """One user's calls, as `await session.GetDocument(name=...)`. A stream comes as a list."""

    def __init__(self, channel: Channel, user):
        self._channel, self.user = channel, user

    def of(self, user):
        return Session(self._channel, user)

    def __getattr__(self, name):
        stub, method = _METHODS[name]

        async def call(**fields):
            with acting_as(self.user):
                reply = getattr(stub(self._channel), name)(
                    GetMessageClass(method.input_type)(**fields)
                )
                return [each async for each in reply] if method.server_streaming else await reply

        return call

    async def send(self, filename, content, **fields):
        content = content.encode() if isinstance(content, str) else content

        async def pieces():
            yield library_pb2.CreateUploadRequest(filename=filename, **fields)
            for at in range(0, len(content), 700_000):
                yield library_pb2.CreateUploadRequest(content=content[at : at + 700_000])

        with acting_as(self.user):
            return await LibraryServiceStub(self._channel).CreateUpload(pieces())

    async def wait(self, upload):
        duplicate = upload.duplicate
        async with asyncio.timeout(120):
            while upload.state in ACTIVE_STATES:
                (upload,) = (await self.WaitUploads(names=[upload.name])).uploads
        upload.duplicate = duplicate
        return upload

    async def add(self, filename, content, **fields):
        return await self.wait(await self.send(filename, content, **fields))

    async def documents(self, **fields):
        return list((await self.ListDocuments(page_size=1000, **fields)).documents)

    async def found(self, query, **scope):
        """The names of the files that a search finds."""
        return [source.filename for source in (await self.Search(query=query, scope=scope)).sources]


@asynccontextmanager
async def retriever(settings, **more):
    async with run_services(["retriever"], settings | more, one_off=True) as host:
        yield Session(host.channel("retriever"), USER_A)


def corpus(texts):
    """BEIR's JSON lines."""
    records = ({"_id": str(n), "title": "", "text": text} for n, text in enumerate(texts))
    return "".join(json.dumps(record) + "\n" for record in records)


class Gate:
    """Holds up the embedding of any text with `word` in it, until it is opened."""

    def __init__(self, server, word):
        self._reached, self._opened, self._word = threading.Event(), threading.Event(), word
        server.before = self._before

    def _before(self, texts):
        if any(self._word in text for text in texts):
            self._reached.set()
            self._opened.wait(120)

    async def reached(self):
        assert await asyncio.to_thread(self._reached.wait, 120)

    def open(self):
        self._opened.set()


async def eventually(condition):
    async with asyncio.timeout(60):
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(0.1)
