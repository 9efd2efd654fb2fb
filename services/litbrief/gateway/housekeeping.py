"""Chores that any replica may do at any time: retention, and reports whose command died."""

import asyncio
import time

import sqlalchemy as sa

from litbrief.errors import Cancelled
from litbrief.gateway import admission, event_log, metrics, records
from litbrief.gateway.erasure import Eraser
from litbrief.gateway.tables import reports
from litbrief.runtime import telemetry
from litbrief.runtime.identity import LOCAL_USER, acting_as
from litbrief.runtime.status import to_failure
from litbrief.store.database import Database
from litbrief.store.jobs import SHARED_QUEUE, Jobs
from litbrief.v1.event_pb2 import End
from litbrief.v1.job_pb2 import STATE_FAILED

_INTERVAL_SECONDS = 5


async def keep_house(
    database: Database, jobs: Jobs, eraser: Eraser, retention_days: float | None
) -> None:
    while True:
        try:
            await database.write(_tidy, jobs)
            metrics.QUEUED.set(await database.read(admission.queue_depth))
            if retention_days:
                cutoff = time.time() - retention_days * admission.DAY_SECONDS
                with acting_as(LOCAL_USER):
                    await eraser.erase_reports(reports.c.end_time < cutoff)
        except Exception as exception:
            telemetry.log.warning("chores failed", reason=telemetry.as_error(exception).reason)
        await asyncio.sleep(_INTERVAL_SECONDS)


def _tidy(db: sa.Connection, jobs: Jobs) -> None:
    admission.forget_old_requests(db)
    # Nobody else can take over a command's report, since the command's options went with it.
    job, now = reports.c, time.time()
    abandoned = sa.and_(
        jobs.active,
        job.queue.not_in([SHARED_QUEUE, jobs.queue]),
        job.lease_end < now,
        job.create_time < now - jobs.lease_seconds,
    )
    error = Cancelled("the command that was writing it was stopped", reason="ABANDONED")
    for name in records.names_where(db, abandoned, 100):
        event_log.close(db, name, End(state=STATE_FAILED, failure=to_failure(error)))
