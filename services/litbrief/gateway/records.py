"""Reports in the store, and who may see them."""

from typing import Any

import sqlalchemy as sa

from litbrief.errors import NotFound, PermissionDenied
from litbrief.gateway import event_log
from litbrief.gateway.tables import reports
from litbrief.store.columns import as_timestamp
from litbrief.store.paging import newest_first
from litbrief.v1.account_pb2 import Principal
from litbrief.v1.event_pb2 import AcceptedReport
from litbrief.v1.report_pb2 import Report, Sharing
from litbrief.v1.report_service_pb2 import ListReportsRequest, ListReportsResponse

Row = sa.Row[Any]


def readable(db: sa.Connection, name: str, reader: Principal) -> Row:
    """Every use of a report starts here, so someone else's looks like one that never existed."""
    row = db.execute(reports.select().filter_by(name=name)).first()
    if row is None or not (row.owner == reader.user or _is_shared(row.sharing, reader)):
        raise NotFound("there is no such report")
    return row


def owned(db: sa.Connection, name: str, owner: Principal) -> Row:
    row = readable(db, name, owner)
    if row.owner != owner.user:
        raise PermissionDenied("only its owner can change or follow up a report")
    return row


def accepted(db: sa.Connection, name: str) -> AcceptedReport | None:
    job: AcceptedReport | None = db.scalar(sa.select(reports.c.accepted).filter_by(name=name))
    return job


def get(db: sa.Connection, name: str, reader: Principal) -> Report:
    row = readable(db, name, reader)
    report = _as_report(row, event_log.folded(db, name))
    if row.owner != reader.user:
        # These name the owner's other collections, reports and readers.
        for field in ("scope", "sharing", "parent", "thread"):
            report.ClearField(field)
    return report


def as_parent(db: sa.Connection, name: str, owner: Principal) -> Report:
    """A report to follow up, under its thread's research question and not its own instruction."""
    row = owned(db, name, owner)
    report = _as_report(row, event_log.folded(db, name))
    report.question = row.accepted.topic
    return report


def page(db: sa.Connection, owner: str, request: ListReportsRequest) -> ListReportsResponse:
    query = reports.select().filter_by(owner=owner)
    if request.thread:
        query = query.filter_by(thread=request.thread)
    rows, token = newest_first(db, query, reports.c.id, request)
    listed = [_as_report(row, row.summary or Report()) for row in rows]
    for report in listed:
        report.ClearField("scope")  # it can list thousands of files
    return ListReportsResponse(reports=listed, next_page_token=token)


def share(db: sa.Connection, name: str, owner: Principal, sharing: Sharing) -> None:
    owned(db, name, owner)
    db.execute(reports.update().filter_by(name=name).values(sharing=sharing))


def names_where(db: sa.Connection, condition: sa.ColumnElement[bool], limit: int) -> list[str]:
    return list(db.scalars(sa.select(reports.c.name).where(condition).limit(limit)))


def delete(db: sa.Connection, names: list[str]) -> None:
    db.execute(reports.delete().where(reports.c.name.in_(names)))


def _is_shared(sharing: Sharing, reader: Principal) -> bool:
    in_a_group = not set(sharing.groups).isdisjoint(reader.groups)
    return sharing.campus_wide or reader.user in sharing.users or in_a_group


def _as_report(row: Row, written: Report) -> Report:
    report = Report(
        name=row.name,
        owner=row.owner,
        state=row.state,
        thread=row.thread,
        version=row.version,
        sharing=row.sharing,
        create_time=as_timestamp(row.create_time),
        end_time=as_timestamp(row.end_time),
    )
    report.MergeFrom(row.accepted.report)
    report.MergeFrom(written)
    return report
