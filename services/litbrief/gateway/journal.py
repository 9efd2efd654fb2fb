"""Numbers and stores the events of every report that this replica is writing.

All of them share one transaction about ten times a second, so the load on the store does not
grow with the number of streams.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import sqlalchemy as sa

from litbrief.gateway import event_log
from litbrief.store.database import Database
from litbrief.store.jobs import Jobs, Lease, LeaseLost
from litbrief.v1.event_pb2 import Event

_GATHER_SECONDS = 0.1


@dataclass
class _Draft:
    last_number: int
    unwritten: list[Event] = field(default_factory=list)
    # Once a write has failed the log cannot go on from here, and the attempt has to end.
    failure: Exception | None = None


class Journal:
    def __init__(self, database: Database, jobs: Jobs, on_write: Callable[[], None]) -> None:
        self._database, self._jobs, self._on_write = database, jobs, on_write
        self._drafts: dict[Lease, _Draft] = {}
        self._has_news = asyncio.Event()
        self._in_order = asyncio.Lock()

    async def run(self) -> None:
        while True:
            await self._has_news.wait()
            await self._write()
            await asyncio.sleep(_GATHER_SECONDS)

    @asynccontextmanager
    async def recording(self, lease: Lease) -> AsyncIterator[Callable[[Event], None]]:
        """Yields a function that takes an event and returns at once. All are stored on leaving."""
        draft = _Draft(await self._database.read(event_log.last_number, lease.name))

        def record(event: Event) -> None:
            if draft.failure:
                raise draft.failure
            if event.text and draft.unwritten and draft.unwritten[-1].text:
                draft.unwritten[-1].text += event.text
            else:
                event.number = draft.last_number = draft.last_number + 1
                draft.unwritten.append(event)
            self._has_news.set()

        self._drafts[lease] = draft
        try:
            yield record
        finally:
            try:
                # Shielded, as the write carries other reports' events too.
                await asyncio.shield(self._write())
            finally:
                del self._drafts[lease]
        if draft.failure:
            raise draft.failure

    async def _write(self) -> None:
        async with self._in_order:
            self._has_news.clear()
            drafts = {
                lease: draft
                for lease, draft in self._drafts.items()
                if draft.unwritten and not draft.failure
            }
            if not drafts:
                return
            batches = {lease: draft.unwritten for lease, draft in drafts.items()}
            for draft in drafts.values():
                draft.unwritten = []
            failure: Exception = LeaseLost()
            try:
                stored = await self._database.write(self._append, batches)
            except Exception as error:
                stored, failure = set(), error
            for lease in drafts.keys() - stored:
                drafts[lease].failure = failure
            self._on_write()

    def _append(self, db: sa.Connection, batches: dict[Lease, list[Event]]) -> set[Lease]:
        held = self._jobs.keep(db, batches)
        event_log.append(db, {lease.name: batches[lease] for lease in held})
        return held
