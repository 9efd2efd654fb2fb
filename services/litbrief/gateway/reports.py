"""ReportService."""

import time
from collections.abc import AsyncIterator
from dataclasses import dataclass

from google.protobuf.empty_pb2 import Empty

from litbrief.errors import InvalidArgument
from litbrief.gateway import admission, event_log, metrics, records
from litbrief.gateway.erasure import Eraser
from litbrief.gateway.evidence import EvidenceFinder
from litbrief.gateway.feed import Feed
from litbrief.gateway.requests import RequestReader
from litbrief.gateway.settings import GatewaySettings
from litbrief.gateway.tables import reports
from litbrief.runtime.handlers import Context
from litbrief.runtime.identity import caller
from litbrief.store.database import Database
from litbrief.store.jobs import Jobs
from litbrief.store.worker import Worker
from litbrief.v1 import report_service_pb2 as pb
from litbrief.v1.event_pb2 import End, Event
from litbrief.v1.job_pb2 import STATE_CANCELLED
from litbrief.v1.report_pb2 import Report
from litbrief.v1.report_service_pb2_grpc import ReportServiceServicer

MAX_SHARING_BYTES = 64 * 1024


@dataclass(frozen=True)
class Reports(ReportServiceServicer):
    settings: GatewaySettings
    database: Database
    jobs: Jobs
    worker: Worker
    feed: Feed
    reader: RequestReader
    finder: EvidenceFinder
    eraser: Eraser

    async def CreateReport(self, request: pb.CreateReportRequest, context: Context) -> Report:
        parent = None
        if request.report.parent:
            parent = await self.database.read(records.as_parent, request.report.parent, caller())
        name = await self.database.write(
            admission.admit,
            self.jobs,
            self.settings,
            await self.reader.accept(request, parent),
            request_id=request.request_id,
            thread=parent.thread if parent else "",
        )
        self.worker.wake()
        return await self.database.read(records.get, name, caller())

    async def WatchReport(
        self, request: pb.WatchReportRequest, context: Context
    ) -> AsyncIterator[Event]:
        await self.database.read(records.readable, request.name, caller())
        async for event in self.feed.watch(request.name, request.after):
            yield event

    async def GetReport(self, request: pb.GetReportRequest, context: Context) -> Report:
        return await self.database.read(records.get, request.name, caller())

    async def ListReports(
        self, request: pb.ListReportsRequest, context: Context
    ) -> pb.ListReportsResponse:
        return await self.database.read(records.page, caller().user, request)

    async def UpdateReport(self, request: pb.UpdateReportRequest, context: Context) -> Report:
        name, sharing = request.report.name, request.report.sharing
        if list(request.update_mask.paths) != ["sharing"]:
            raise InvalidArgument('the update mask must be "sharing"', field="update_mask")
        if sharing.ByteSize() > MAX_SHARING_BYTES:
            raise InvalidArgument("too many readers; share with a group", field="report.sharing")
        await self.database.write(records.share, name, caller(), sharing)
        return await self.database.read(records.get, name, caller())

    async def CancelReport(self, request: pb.CancelReportRequest, context: Context) -> Report:
        row = await self.database.read(records.owned, request.name, caller())
        summary = await self.database.write(event_log.close, row.name, End(state=STATE_CANCELLED))
        if summary:
            metrics.observe_end(summary, time.time() - row.create_time)
        self.worker.interrupt(row.name)
        self.feed.wake()
        return await self.database.read(records.get, row.name, caller())

    async def DeleteReport(self, request: pb.DeleteReportRequest, context: Context) -> Empty:
        row = await self.database.read(records.owned, request.name, caller())
        await self.eraser.erase_reports(reports.c.name == row.name)
        self.worker.interrupt(row.name)
        return Empty()

    async def PreviewEvidence(
        self, request: pb.PreviewEvidenceRequest, context: Context
    ) -> pb.PreviewEvidenceResponse:
        plan = await self.reader.plan(request.question, request.scope)
        sources = await self.finder.find(plan, request.scope, allow_missing=False)
        return pb.PreviewEvidenceResponse(plan=plan, sources=sources)
