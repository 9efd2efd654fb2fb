"""The client for asyncio. The command line and the blocking client are built on it."""

import asyncio
import os
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import Any, Self, TypeVar

from litbrief.client.connection import open_channel
from litbrief.client.files import Added, add_files, find_files
from litbrief.errors import Cancelled, Unavailable
from litbrief.runtime.channel import Channel
from litbrief.runtime.status import from_failure
from litbrief.v1.account_pb2_grpc import AccountServiceStub
from litbrief.v1.check_pb2_grpc import CheckServiceStub
from litbrief.v1.event_pb2 import Event
from litbrief.v1.export_pb2_grpc import ExportServiceStub
from litbrief.v1.feedback_pb2_grpc import FeedbackServiceStub
from litbrief.v1.job_pb2 import STATE_CANCELLED, STATE_FAILED
from litbrief.v1.library_pb2 import SearchRequest
from litbrief.v1.library_pb2_grpc import LibraryServiceStub
from litbrief.v1.operations_pb2_grpc import DiagnosticsServiceStub
from litbrief.v1.paper_pb2 import Scope, Source
from litbrief.v1.report_pb2 import MODE_UNSPECIFIED, Mode, Report
from litbrief.v1.report_service_pb2 import (
    CreateReportRequest,
    GetReportRequest,
    WatchReportRequest,
)
from litbrief.v1.report_service_pb2_grpc import ReportServiceStub
from litbrief.v1.usage_pb2_grpc import UsageServiceStub

Page = TypeVar("Page")

_RESUME_FOR_SECONDS = 120
_RESUME_EVERY_SECONDS = 0.5


class AsyncClient:
    """Calls raise `litbrief.errors.Error`.

    The methods cover the usual jobs. The attributes `reports`, `library`, `checks`, `feedback`,
    `accounts`, `diagnostics`, `usage` and `exports` are the typed stubs of the whole API.
    """

    def __init__(self, server: str | Channel | None = None, *, token: str | None = None) -> None:
        """Unset, `server` and `token` come from LITBRIEF_SERVER and LITBRIEF_TOKEN."""
        self.channel = server if isinstance(server, Channel) else open_channel(server, token)
        self.reports = ReportServiceStub(self.channel.for_stubs)
        self.library = LibraryServiceStub(self.channel.for_stubs)
        self.checks = CheckServiceStub(self.channel.for_stubs)
        self.feedback = FeedbackServiceStub(self.channel.for_stubs)
        self.accounts = AccountServiceStub(self.channel.for_stubs)
        self.diagnostics = DiagnosticsServiceStub(self.channel.for_stubs)
        self.usage = UsageServiceStub(self.channel.for_stubs)
        self.exports = ExportServiceStub(self.channel.for_stubs)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self.channel.close()

    async def ask(
        self,
        question: str,
        *,
        mode: Mode.ValueType = MODE_UNSPECIFIED,
        scope: Scope | None = None,
        follow_up: str = "",
        allow_external: bool = False,
    ) -> Report:
        """The finished report. Raises the cause if it failed."""
        asked = Report(
            question=question,
            mode=mode,
            scope=scope,
            parent=follow_up,
            allow_external=allow_external,
        )
        return succeeded(await self.wait((await self.start(asked)).name))

    async def start(self, report: Report, unreadable_files: Iterable[str] = ()) -> Report:
        """Queue a report. However often the call is retried, it makes one."""
        request = CreateReportRequest(
            report=report, request_id=str(uuid.uuid4()), unreadable_files=unreadable_files
        )
        return await self.reports.CreateReport(request)

    async def watch(self, name: str, after: int = 0) -> AsyncIterator[Event]:
        """A report's events to its end. A broken stream is resumed, with no gap or repeat."""
        last_heard = time.monotonic()
        while True:
            try:
                async for event in self.reports.WatchReport(
                    WatchReportRequest(name=name, after=after)
                ):
                    last_heard, after = time.monotonic(), event.number or after
                    if not event.HasField("heartbeat"):
                        yield event
                return
            except Unavailable:
                if time.monotonic() - last_heard > _RESUME_FOR_SECONDS:
                    raise
            await asyncio.sleep(_RESUME_EVERY_SECONDS)

    async def wait(self, name: str) -> Report:
        """The report once it has ended, in whatever state."""
        async for _ in self.watch(name):
            pass
        return await self.get(name)

    async def get(self, name: str) -> Report:
        return await self.reports.GetReport(GetReportRequest(name=name))

    async def add(self, *paths: str | os.PathLike[str], collection: str = "") -> list[Added]:
        """Add files, folders and archives, and wait until they can be searched."""
        files, _ = await asyncio.to_thread(find_files, paths)
        return [added async for added in add_files(self.channel, files, collection, None)]

    async def search(self, query: str, *, scope: Scope | None = None) -> list[Source]:
        """The relevant papers with their passages, best first."""
        return list((await self.library.Search(SearchRequest(query=query, scope=scope))).sources)


def succeeded(report: Report) -> Report:
    if report.state == STATE_FAILED:
        raise from_failure(report.failure)
    if report.state == STATE_CANCELLED:
        raise Cancelled("the report was cancelled")
    return report


async def pages(method: Callable[[Any], Awaitable[Page]], request: Any) -> AsyncIterator[Page]:
    """Every page of a List method."""
    while True:
        page: Any = await method(request)
        yield page
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token
