"""Runs leased jobs: claims them, keeps their leases, and tries again what may yet succeed."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress

import sqlalchemy as sa

from litbrief.errors import Error, Unavailable
from litbrief.runtime import telemetry
from litbrief.runtime.host import Host
from litbrief.store.database import Database
from litbrief.store.jobs import SHARED_QUEUE, Jobs, Lease, LeaseLost

_POLL_SECONDS = 0.5


def jobs_in(table: sa.Table, host: Host) -> Jobs:
    queue = secrets.token_hex(8) if host.one_off else SHARED_QUEUE
    return Jobs(table, queue, host.site.lease_seconds)


class Worker:
    """`run` must finish its job. When it raises for good, `fail` must."""

    def __init__(
        self,
        host: Host,
        database: Database,
        jobs: Jobs,
        *,
        run: Callable[[Lease], Awaitable[None]],
        fail: Callable[[Lease, Error], Awaitable[None]],
        concurrency: int,
    ) -> None:
        self._database, self._jobs, self._run, self._fail = database, jobs, run, fail
        self._concurrency, self._max_attempts = concurrency, host.site.job_attempts
        # Someone is waiting at a terminal, and would rather hear the cause at once.
        self._retries_failures = not host.one_off
        self._running: dict[Lease, asyncio.Task[None]] = {}
        self._work_may_wait = asyncio.Event()
        self._claiming = True
        self._loop = asyncio.create_task(self._tend())

    def wake(self) -> None:
        """Say that a job was queued, to spare it the wait for the next poll."""
        self._work_may_wait.set()

    def interrupt(self, name: str) -> None:
        """Stop a job at once if it runs here. Another replica finds out at its next poll."""
        for lease, task in self._running.items():
            if lease.name == name:
                task.cancel()

    async def drain(self, grace: float) -> None:
        """Let jobs run on for `grace` seconds, then hand back those that are left."""
        self._claiming = False
        if self._running and grace:
            await asyncio.wait(self._running.values(), timeout=grace)
        unfinished = dict(self._running)
        for task in (self._loop, *unfinished.values()):
            task.cancel()
        await asyncio.wait([self._loop, *unfinished.values()])
        for lease in unfinished:
            with suppress(LeaseLost, Unavailable):
                await self._database.write(self._jobs.release, lease)

    async def _tend(self) -> None:
        while True:
            self._work_may_wait.clear()
            try:
                await self._keep_leases()
                await self._claim_jobs()
            except Exception as exception:
                telemetry.log.warning("queue stalled", reason=telemetry.as_error(exception).reason)
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._work_may_wait.wait()

    async def _keep_leases(self) -> None:
        if running := dict(self._running):
            kept = await self._database.write(self._jobs.keep, running)
            for lease in running.keys() - kept:
                running[lease].cancel()

    async def _claim_jobs(self) -> None:
        while self._claiming and len(self._running) < self._concurrency:
            if (lease := await self._database.write(self._jobs.claim)) is None:
                return
            self._start(lease)

    def _start(self, lease: Lease) -> None:
        def forget(_: object) -> None:
            self._running.pop(lease, None)
            self.wake()

        self._running[lease] = asyncio.create_task(self._attempt(lease))
        self._running[lease].add_done_callback(forget)

    async def _attempt(self, lease: Lease) -> None:
        attributes = {"litbrief.job": lease.name, "litbrief.attempt": str(lease.attempt)}
        parent = telemetry.trace_context({"traceparent": lease.traceparent})
        with telemetry.span(f"process {self._jobs.table.name}", attributes, parent=parent) as span:
            try:
                if lease.attempt > self._max_attempts:
                    raise Error(
                        f"it was interrupted {self._max_attempts} times", reason="TOO_MANY_ATTEMPTS"
                    )
                await self._run(lease)
            except LeaseLost:
                pass
            except Exception as exception:
                error = telemetry.as_error(exception)
                telemetry.mark_failed(span, error)
                # If the store is down too, the lease runs out and the job starts again.
                with suppress(LeaseLost, Unavailable):
                    await self._retry_or_fail(lease, error)

    async def _retry_or_fail(self, lease: Lease, error: Error) -> None:
        may_pass = isinstance(error, Unavailable) and self._retries_failures
        retry = may_pass and lease.attempt < self._max_attempts
        telemetry.log.warning(
            "job failed", job=lease.name, attempt=lease.attempt, reason=error.reason, retry=retry
        )
        if retry:
            del self._running[lease]  # or the next poll would extend the lease over the delay
            await self._database.write(self._jobs.release, lease, 2 ** (lease.attempt - 1))
        else:
            await self._fail(lease, error)
