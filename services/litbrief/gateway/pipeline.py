"""The making of one report, as a stream of events: route, search, write."""

import time
from collections.abc import AsyncGenerator

from opentelemetry import trace

from litbrief.gateway import admission, records
from litbrief.gateway.evidence import EvidenceFinder
from litbrief.gateway.routing import choose_route
from litbrief.gateway.settings import GatewaySettings
from litbrief.reports.fold import fold
from litbrief.reports.labels import describe_filters, label
from litbrief.reports.steps import step
from litbrief.runtime.channel import Channel
from litbrief.store.database import Database
from litbrief.text import counted
from litbrief.v1 import report_pb2 as pb
from litbrief.v1.event_pb2 import AcceptedReport, Event
from litbrief.v1.writer_pb2 import DescribeBackendsRequest, SplitQuestionRequest, WriteRequest
from litbrief.v1.writer_pb2_grpc import WriterServiceStub

_NEEDS_EVIDENCE = (
    pb.Revision.KIND_UNSPECIFIED,
    pb.Revision.KIND_REDO,
    pb.Revision.KIND_ASK,
    pb.Revision.KIND_ADD_SECTION,
    pb.Revision.KIND_ADD_PAPER,
)


class Pipeline:
    def __init__(
        self, database: Database, finder: EvidenceFinder, writer: Channel, rules: GatewaySettings
    ) -> None:
        self._database, self._finder, self._rules = database, finder, rules
        self._writer = WriterServiceStub(writer.for_stubs)

    async def events(self, job: AcceptedReport) -> AsyncGenerator[Event]:
        asked, plan = job.report, job.plan
        afresh = plan.revision.kind in (pb.Revision.KIND_UNSPECIFIED, pb.Revision.KIND_REDO)
        request = WriteRequest(
            question=job.topic if afresh else asked.question,
            query=plan.query,
            allow_external=asked.allow_external,
        )
        for notice in job.notices:
            yield Event(notice=notice)
        yield Event(plan=plan)

        route = await self._route(job)
        request.mode = route.mode
        trace.get_current_span().set_attributes(
            {"litbrief.mode": label(pb.Mode, route.mode), "litbrief.route.reason": route.reason}
        )
        yield Event(route=route)

        if route.mode == pb.MODE_THINKING and afresh:
            started = time.monotonic()
            split = await self._writer.SplitQuestion(
                SplitQuestionRequest(question=job.topic, allow_external=asked.allow_external),
                timeout=self._rules.report_seconds,
            )
            plan.sub_queries[:] = split.sub_queries or list(plan.sub_queries)
            yield Event(plan=plan)
            yield step("split", counted(len(plan.sub_queries), "part"), started)

        if plan.revision.kind in _NEEDS_EVIDENCE:
            started = time.monotonic()
            request.sources.extend(
                await self._finder.find(plan, asked.scope, job.topic, allow_missing=True)
            )
            passages = sum(len(source.passages) for source in request.sources)
            found = f"{counted(passages, 'passage')} from {counted(len(request.sources), 'paper')}"
            yield step("search", found, started)
        if afresh and not request.sources:
            yield Event(notice=_no_evidence(plan))
            return

        if not afresh:
            await self._attach_parent(job, request)
        async for event in self._writer.Write(request):
            yield event

    async def _route(self, job: AcceptedReport) -> pb.Route:
        asked = job.report
        if asked.mode != pb.MODE_AUTO:
            reason = "it was asked for" if asked.mode else "it is the default"
            return pb.Route(mode=asked.mode or pb.MODE_FAST, reason=reason)
        probe = DescribeBackendsRequest(probe=True, allow_external=asked.allow_external)
        return choose_route(
            job.plan,
            await self._writer.DescribeBackends(probe),
            allow_external=asked.allow_external,
            queue_depth=await self._database.read(admission.queue_depth),
            rules=self._rules,
        )

    async def _attach_parent(self, job: AcceptedReport, request: WriteRequest) -> None:
        """No new report shows a deleted or excluded paper, so those leave the parent first."""
        parent = await self._database.read(records.as_parent, job.report.parent, job.principal)
        revision = request.revision
        revision.CopyFrom(job.plan.revision)
        gone = await self._finder.deleted_among(list(parent.sources))
        excluded = job.report.scope.excluded_documents
        gone += [source.document for source in parent.sources if source.document in excluded]
        if revision.kind == pb.Revision.KIND_DROP_PAPER:
            revision.documents.extend(gone)
        elif gone:
            drop = pb.Revision(kind=pb.Revision.KIND_DROP_PAPER, documents=gone)
            dropping = WriteRequest(mode=pb.MODE_FAST, parent=parent, revision=drop)
            named = {parent.sections[index].title for index in revision.sections}
            events = [event async for event in self._writer.Write(dropping)]
            parent = fold(pb.Report(question=parent.question), events)
            revision.sections[:] = [
                index for index, section in enumerate(parent.sections) if section.title in named
            ]
        request.parent.CopyFrom(parent)


def _no_evidence(plan: pb.Plan) -> pb.Notice:
    filters = describe_filters(plan.filters)
    within = f" within the filters ({filters})" if filters else ""
    return pb.Notice(
        kind=pb.Notice.KIND_NO_EVIDENCE,
        message=f"No evidence: no paper{within} bears on this question, so nothing was written.",
    )
