"""Lets a report into the queue, within quotas that hold across replicas."""

import time

import sqlalchemy as sa

from litbrief.errors import AlreadyExists, ResourceExhausted
from litbrief.gateway.settings import GatewaySettings
from litbrief.gateway.tables import report_requests, reports
from litbrief.store.columns import new_name
from litbrief.store.database import lock
from litbrief.store.jobs import Jobs
from litbrief.v1.event_pb2 import AcceptedReport
from litbrief.v1.job_pb2 import STATE_QUEUED
from litbrief.v1.report_pb2 import Sharing

DAY_SECONDS = 86_400
_ABOUT_ONE_REPORT_SECONDS = 15


def admit(
    db: sa.Connection,
    jobs: Jobs,
    limits: GatewaySettings,
    accepted: AcceptedReport,
    *,
    request_id: str,
    thread: str,
) -> str:
    """The name of the new report, or of the one that this request has already made."""
    owner = accepted.principal.user
    lock(db, "admission")
    if request_id and (earlier := _made_by(db, request_id, accepted)):
        return earlier
    _check_quotas(db, jobs, limits, owner)

    name = new_name("reports")
    latest = db.scalar(sa.select(sa.func.max(reports.c.version)).filter_by(thread=thread))
    db.execute(report_requests.insert().values(owner=owner, create_time=time.time()))
    jobs.enqueue(
        db,
        name,
        owner,
        request_id=request_id or None,
        thread=thread or name,
        version=(latest or 0) + 1,
        sharing=Sharing(),
        accepted=accepted,
    )
    return name


def queue_depth(db: sa.Connection) -> int:
    return _count(db, reports.c.state == STATE_QUEUED)


def forget_old_requests(db: sa.Connection) -> None:
    old = report_requests.c.create_time < time.time() - DAY_SECONDS
    db.execute(report_requests.delete().where(old))


def _made_by(db: sa.Connection, request_id: str, accepted: AcceptedReport) -> str | None:
    query = sa.select(reports.c.name, reports.c.accepted)
    row = db.execute(query.filter_by(owner=accepted.principal.user, request_id=request_id)).first()
    if row and row.accepted.report != accepted.report:
        raise AlreadyExists("this request id was used for another question", field="request_id")
    return row.name if row else None


def _check_quotas(db: sa.Connection, jobs: Jobs, limits: GatewaySettings, owner: str) -> None:
    if _count(db, reports.c.owner == owner, jobs.active) >= limits.user_active_reports:
        raise ResourceExhausted(
            f"you have {limits.user_active_reports} reports under way, which is the limit",
            reason="TOO_MANY_ACTIVE_REPORTS",
            retry_after=_ABOUT_ONE_REPORT_SECONDS,
        )
    asked, day_ago = report_requests.c, time.time() - DAY_SECONDS
    count, first = db.execute(
        sa.select(sa.func.count(), sa.func.min(asked.create_time)).where(
            asked.owner == owner, asked.create_time > day_ago
        )
    ).one()
    if count >= limits.user_daily_reports:
        raise ResourceExhausted(
            f"you have asked for {count} reports in 24 hours, which is the limit",
            reason="DAILY_QUOTA",
            retry_after=first - day_ago,
        )
    if queue_depth(db) >= limits.queued_reports:
        raise ResourceExhausted(
            "the queue is full", reason="QUEUE_FULL", retry_after=_ABOUT_ONE_REPORT_SECONDS
        )


def _count(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> int:
    return db.scalar(sa.select(sa.func.count()).select_from(reports).where(*conditions)) or 0
