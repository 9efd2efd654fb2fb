"""Turns a request for a report into a job, or refuses it before anything is stored."""

from litbrief.errors import FailedPrecondition, InvalidArgument
from litbrief.gateway.evidence import EvidenceFinder, inherited_scope
from litbrief.runtime.channel import Channel
from litbrief.runtime.identity import caller
from litbrief.store.jobs import ACTIVE_STATES
from litbrief.text import clean
from litbrief.v1.event_pb2 import AcceptedReport
from litbrief.v1.intake_pb2 import ReadQuestionRequest
from litbrief.v1.intake_pb2_grpc import IntakeServiceStub
from litbrief.v1.paper_pb2 import Scope
from litbrief.v1.report_pb2 import Mode, Notice, Plan, Report, Revision
from litbrief.v1.report_service_pb2 import CreateReportRequest

MAX_REQUEST_ID_CHARS = 128
_MAX_FILES_NAMED = 100


class RequestReader:
    def __init__(self, intake: Channel, finder: EvidenceFinder) -> None:
        self._intake, self._finder = IntakeServiceStub(intake.for_stubs), finder

    async def plan(self, question: str, scope: Scope, parent: Report | None = None) -> Plan:
        request = ReadQuestionRequest(question=question, filters=scope.filters, parent=parent)
        return await self._intake.ReadQuestion(request)

    async def accept(self, request: CreateReportRequest, parent: Report | None) -> AcceptedReport:
        _check(request, parent)
        asked = request.report
        plan = await self.plan(asked.question, asked.scope, parent)
        await self._finder.check_access(asked.scope)
        if plan.revision.kind == Revision.KIND_ADD_PAPER and not plan.revision.documents:
            pinned = asked.scope.pinned_documents
            plan.revision.documents.extend(pinned or [await self._finder.identify(plan.query)])
        if plan.revision.kind == Revision.KIND_ADD_PAPER:
            asked.scope.pinned_documents[:] = list(plan.revision.documents)

        question = clean(asked.question).strip()
        report = Report(
            question=question,
            mode=asked.mode or plan.revision.mode or (parent.mode if parent else asked.mode),
            scope=inherited_scope(parent, asked.scope) if parent else asked.scope,
            parent=asked.parent,
            allow_external=asked.allow_external,
        )
        return AcceptedReport(
            report=report,
            principal=caller(),
            plan=plan,
            topic=parent.question if parent else question,
            notices=_unreadable(list(request.unreadable_files)),
        )


def _check(request: CreateReportRequest, parent: Report | None) -> None:
    if len(request.request_id) > MAX_REQUEST_ID_CHARS:
        raise InvalidArgument(
            f"a request id has at most {MAX_REQUEST_ID_CHARS} characters", field="request_id"
        )
    if request.report.mode not in Mode.values():
        raise InvalidArgument("there is no such mode", field="report.mode")
    if parent and parent.state in ACTIVE_STATES:
        raise FailedPrecondition("the report to follow up is still being written")


def _unreadable(files: list[str]) -> list[Notice]:
    messages = [f"Not read: {' '.join(clean(file[:1000]).split())}" for file in files]
    if (more := len(messages) - _MAX_FILES_NAMED) > 0:
        messages[_MAX_FILES_NAMED:] = [f"Not read: {more:,} more files."]
    return [Notice(kind=Notice.KIND_UNREADABLE_FILE, message=message) for message in messages]
