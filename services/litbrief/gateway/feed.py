"""Streams reports' events to their watchers, whichever replica writes them.

Watchers say which number they have reached, and one poll of the store answers them all.
Nothing is buffered for a watcher, so a slow one holds nothing up and costs no memory.
"""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import suppress
from dataclasses import dataclass, field

import sqlalchemy as sa
from google.protobuf.empty_pb2 import Empty

from litbrief.errors import NotFound
from litbrief.gateway import event_log
from litbrief.gateway.tables import reports
from litbrief.runtime import telemetry
from litbrief.store.database import Database
from litbrief.store.jobs import ACTIVE_STATES, Jobs
from litbrief.v1.event_pb2 import Event
from litbrief.v1.job_pb2 import STATE_QUEUED

_POLL_SECONDS = 0.1


@dataclass(eq=False)
class _Watcher:
    report: str
    after: int
    position: int = 0
    woken: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass
class _News:
    events: list[Event]
    position: int
    ended: bool


class Feed:
    def __init__(self, database: Database, jobs: Jobs, heartbeat_seconds: float) -> None:
        self._database, self._jobs, self._heartbeat_seconds = database, jobs, heartbeat_seconds
        self._waiting: set[_Watcher] = set()
        self._answers: dict[_Watcher, _News | None] = {}
        self._poll_now = asyncio.Event()

    def wake(self) -> None:
        """Say that this replica has stored something, to spare watchers the wait for a poll."""
        self._poll_now.set()

    async def watch(self, report: str, after: int) -> AsyncIterator[Event]:
        watcher = _Watcher(report, after)
        self.wake()
        try:
            while True:
                self._waiting.add(watcher)
                while watcher not in self._answers:
                    try:
                        async with asyncio.timeout(self._heartbeat_seconds):
                            await watcher.woken.wait()
                    except TimeoutError:
                        yield Event(heartbeat=Empty())
                watcher.woken.clear()
                if (news := self._answers.pop(watcher)) is None:
                    raise NotFound("the report has been deleted")
                if news.position and news.position != watcher.position:
                    watcher.position = news.position
                    yield Event(queue_position=news.position)
                for event in news.events:
                    if event.number > watcher.after:
                        watcher.after = event.number
                        yield event
                if news.ended:
                    return
        finally:
            self._waiting.discard(watcher)
            self._answers.pop(watcher, None)

    async def run(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._poll_now.wait()
            self._poll_now.clear()
            try:
                await self._poll()
            except Exception as exception:  # watchers get heartbeats until the store is back
                telemetry.log.warning("feed stalled", reason=telemetry.as_error(exception).reason)
                await asyncio.sleep(1)

    async def _poll(self) -> None:
        if not (watchers := set(self._waiting)):
            return
        all_news = await self._database.read(self._read_news, watchers)
        for watcher in watchers & self._waiting:
            news = all_news.get(watcher.report)
            if news is None or _is_new(news, watcher):
                self._waiting.remove(watcher)
                self._answers[watcher] = news
                watcher.woken.set()

    def _read_news(self, db: sa.Connection, watchers: Collection[_Watcher]) -> dict[str, _News]:
        after: dict[str, int] = {}
        for watcher in watchers:
            after[watcher.report] = min(watcher.after, after.get(watcher.report, watcher.after))
        query = sa.select(reports.c.name, reports.c.state).where(reports.c.name.in_(after))
        states: dict[str, int] = {row.name: row.state for row in db.execute(query)}
        queue = self._jobs.waiting(db) if STATE_QUEUED in states.values() else []
        positions = {name: place for place, name in enumerate(queue, 1)}
        running = event_log.running_events(
            db, {name: after[name] for name, state in states.items() if state in ACTIVE_STATES}
        )
        return {
            name: _News(running[name], positions.get(name, 0), ended=False)
            if name in running
            else _News(list(event_log.archived_events(db, name)), 0, ended=True)
            for name in states
        }


def _is_new(news: _News, watcher: _Watcher) -> bool:
    moved = news.position not in (0, watcher.position)
    return news.ended or moved or bool(news.events and news.events[-1].number > watcher.after)
