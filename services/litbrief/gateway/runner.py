"""Takes a leased report from its first event to its last."""

import asyncio
import time
from contextlib import aclosing

import sqlalchemy as sa

from litbrief.errors import Error, FailedPrecondition
from litbrief.gateway import event_log, metrics, records
from litbrief.gateway.feed import Feed
from litbrief.gateway.journal import Journal
from litbrief.gateway.pipeline import Pipeline
from litbrief.runtime.identity import acting_as
from litbrief.runtime.status import to_failure
from litbrief.store.database import Database
from litbrief.store.jobs import Jobs, Lease, LeaseLost
from litbrief.v1.event_pb2 import AcceptedReport, End, Event
from litbrief.v1.job_pb2 import STATE_FAILED, STATE_SUCCEEDED
from litbrief.v1.report_pb2 import Report


class Runner:
    def __init__(
        self,
        database: Database,
        jobs: Jobs,
        pipeline: Pipeline,
        journal: Journal,
        feed: Feed,
        time_limit: float,
    ) -> None:
        self._database, self._jobs, self._pipeline = database, jobs, pipeline
        self._journal, self._feed, self._time_limit = journal, feed, time_limit

    async def run(self, lease: Lease) -> None:
        if (job := await self._database.read(records.accepted, lease.name)) is None:
            raise LeaseLost
        try:
            with acting_as(job.principal):
                async with asyncio.timeout(self._time_limit):
                    await self._write(lease, job)
        except TimeoutError:
            raise FailedPrecondition(
                f"the report took over {self._time_limit:g} s (LITBRIEF_REPORT_SECONDS)",
                reason="REPORT_TIMED_OUT",
            ) from None
        await self._end(lease, End(state=STATE_SUCCEEDED))

    async def fail(self, lease: Lease, error: Error) -> None:
        await self._end(lease, End(state=STATE_FAILED, failure=to_failure(error)))

    async def _write(self, lease: Lease, job: AcceptedReport) -> None:
        # A restart discards what was written, so it is held back until there is new text.
        # If the model stays down, the report fails with the part that it had.
        held, has_text, mode = [Event(attempt=lease.attempt)], False, job.report.mode
        async with (
            self._journal.recording(lease) as record,
            aclosing(self._pipeline.events(job)) as events,
        ):
            async for event in events:
                held.append(event)
                mode = event.route.mode or mode
                if not has_text and event.WhichOneof("change") in ("section", "block"):
                    has_text = True
                    metrics.observe_first_text(mode, time.time() - lease.create_time)
                if has_text or lease.attempt == 1:
                    while held:
                        record(held.pop(0))
            for event in held:
                record(event)

    async def _end(self, lease: Lease, end: End) -> None:
        def close(db: sa.Connection) -> Report | None:
            self._jobs.hold(db, lease)
            return event_log.close(db, lease.name, end)

        if summary := await self._database.write(close):
            metrics.observe_end(summary, time.time() - lease.create_time)
        self._feed.wake()
