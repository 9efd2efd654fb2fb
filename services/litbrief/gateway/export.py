"""ExportService: reports for training, as far as everyone with a stake in them consents."""

from collections.abc import AsyncIterator, Iterable, Sequence

import sqlalchemy as sa

from litbrief.gateway.tables import report_archives, reports
from litbrief.runtime import telemetry
from litbrief.runtime.handlers import Context
from litbrief.runtime.host import Host
from litbrief.runtime.identity import caller, require_role
from litbrief.store.columns import as_timestamp
from litbrief.store.database import Database
from litbrief.v1.account_pb2 import ROLE_ADMIN
from litbrief.v1.export_pb2 import ExportedReport, ExportReportsRequest, FindHoldingsRequest
from litbrief.v1.export_pb2_grpc import ExportServiceServicer, OwnershipServiceStub
from litbrief.v1.feedback_pb2 import FindConsentingRequest, FindOpinionsRequest
from litbrief.v1.feedback_pb2_grpc import OpinionServiceStub
from litbrief.v1.job_pb2 import STATE_SUCCEEDED
from litbrief.v1.report_pb2 import Notice, Report, Revision

# Consent and ownership are asked for anew with each batch.
_BATCH = 50
# So that no number of preferences makes a message too large to send.
_MOST_RIVALS = 20
# Any other follow-up carries its parent's text, whose sources it may no longer list.
_AFRESH = (Revision.KIND_UNSPECIFIED, Revision.KIND_REDO)


class Exporter(ExportServiceServicer):
    def __init__(self, database: Database, host: Host) -> None:
        self._database = database
        self._opinions = OpinionServiceStub(host.channel("feedback").for_stubs)
        self._ownership = OwnershipServiceStub(host.channel("retriever").for_stubs)

    async def ExportReports(
        self, request: ExportReportsRequest, context: Context
    ) -> AsyncIterator[ExportedReport]:
        require_role(ROLE_ADMIN, "export reports for training")
        telemetry.audit(caller(), "export", "questions" if request.questions_only else "reports")
        last = 0
        while True:
            batch, last = await self._database.read(_questions, reports.c.id > last, _BATCH)
            if not last:
                return
            batch = await self._consented(batch)
            if request.questions_only:
                exported = [ExportedReport(report=report) for report in batch]
            else:
                exported = await self._with_opinions(await self._cleared(batch))
            for each in exported:
                yield each

    async def _consenting(self, users: Iterable[str]) -> set[str]:
        reply = await self._opinions.FindConsenting(FindConsentingRequest(users=set(users)))
        return set(reply.users)

    async def _consented(self, batch: Sequence[Report]) -> list[Report]:
        consenting = await self._consenting(report.owner for report in batch)
        return [report for report in batch if report.owner in consenting]

    async def _cleared(self, batch: Sequence[Report]) -> list[ExportedReport]:
        if not batch:
            return []
        written = await self._database.read(_written, [report.name for report in batch])
        documents = {source.document for report in written.values() for source in report.sources}
        found = await self._ownership.FindHoldings(FindHoldingsRequest(documents=documents))
        consenting = await self._consenting(holding.owner for holding in found.holdings)
        usable = {h.document for h in found.holdings if h.campus_wide or h.owner in consenting}
        return [_exported(ask, written[ask.name], usable) for ask in batch if ask.name in written]

    async def _with_opinions(self, batch: list[ExportedReport]) -> list[ExportedReport]:
        whole = {each.report.name: each for each in batch if not each.withheld}
        opinions = await self._opinions.FindOpinions(FindOpinionsRequest(reports=whole))
        for name in opinions.disliked_reports:
            whole[name].disliked = True
        if names := {choice.other for choice in opinions.preferences}:
            others, _ = await self._database.read(_questions, reports.c.name.in_(names), len(names))
            cleared = await self._cleared(await self._consented(others))
            rivals = {each.report.name: each.report for each in cleared if not each.withheld}
            for choice in opinions.preferences:
                beaten = whole[choice.preferred].preferred_to
                if choice.other in rivals and len(beaten) < _MOST_RIVALS:
                    beaten.append(rivals[choice.other])
        return batch


def _questions(
    db: sa.Connection, condition: sa.ColumnElement[bool], limit: int
) -> tuple[list[Report], int]:
    """Reports with nothing written in them yet, and the id of the last row read, or else 0."""
    query = reports.select().where(condition, reports.c.state == STATE_SUCCEEDED)
    rows = db.execute(query.order_by(reports.c.id).limit(limit)).all()
    asked = [
        Report(
            name=row.name,
            owner=row.owner,
            question=row.accepted.topic,
            create_time=as_timestamp(row.create_time),
        )
        for row in rows
        if row.accepted.plan.revision.kind in _AFRESH
    ]
    return asked, rows[-1].id if rows else 0


def _written(db: sa.Connection, names: list[str]) -> dict[str, Report]:
    archive = report_archives.c
    rows = db.execute(sa.select(archive.report, archive.folded).where(archive.report.in_(names)))
    return {row.report: row.folded for row in rows}


def _exported(asked: Report, written: Report, usable: set[str]) -> ExportedReport:
    """Fields are copied by name, so that one added later stays in until someone lets it out."""
    sources = [source for source in written.sources if source.document in usable]
    exported = ExportedReport(report=asked, withheld=len(sources) < len(written.sources))
    report = exported.report
    report.MergeFrom(Report(route=written.route, writer=written.writer, sources=sources))
    for source in report.sources:
        source.ClearField("filename")
    if not exported.withheld:
        report.sections.extend(written.sections)
        report.statistics.CopyFrom(written.statistics)
        report.notices.extend(Notice(kind=notice.kind) for notice in written.notices)
    return exported
