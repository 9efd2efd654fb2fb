"""Finishes, in the background, what crashes and outages left undone."""

import asyncio
from contextlib import suppress

from litbrief.errors import Unavailable
from litbrief.retriever.indexer import Indexer
from litbrief.retriever.ingestion.spool import Spool
from litbrief.retriever.library import changes, files
from litbrief.runtime import telemetry
from litbrief.store.database import Database

_PURGE_PATIENCE_SECONDS = 20


class Housekeeper:
    def __init__(self, database: Database, indexer: Indexer, spool: Spool, period: float) -> None:
        self._database, self._indexer, self._spool = database, indexer, spool
        self._tasks = {asyncio.create_task(self._patrol(period))}

    async def purge(self) -> None:
        """Take deleted papers out of the index.

        Searches already leave them out, so a purge that is long, or fails, is left to go on.
        """
        task = asyncio.create_task(self._catch_up(changes.deletions()))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        await asyncio.wait([task], timeout=_PURGE_PATIENCE_SECONDS)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)

    async def _patrol(self, period: float) -> None:
        while True:
            # Newer changes are probably in the hands of whoever made them.
            await self._catch_up(changes.deletions() | changes.older_than(period))
            await asyncio.to_thread(self._spool.sweep)
            with suppress(Unavailable):
                await self._database.write(files.discard_abandoned)
            await asyncio.sleep(period)

    async def _catch_up(self, which: changes.Which) -> None:
        try:
            await self._indexer.catch_up(which)
        except Exception as exception:
            telemetry.log.warning("index is behind", reason=telemetry.as_error(exception).reason)
