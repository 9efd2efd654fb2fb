"""Reports that are asked for only to be measured, and must not count as anyone's use."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from litbrief.client import AsyncClient
from litbrief.v1.report_pb2 import Report
from litbrief.v1.report_service_pb2 import DeleteReportRequest


@asynccontextmanager
async def scratch_report(client: AsyncClient, asked: Report) -> AsyncIterator[str]:
    """Yields the name of the queued report, and deletes it however the block ends."""
    # Shielded, or an interruption could leave a report whose name nobody has learnt.
    starting = asyncio.ensure_future(client.start(asked))
    try:
        yield (await asyncio.shield(starting)).name
    finally:
        await client.reports.DeleteReport(DeleteReportRequest(name=(await starting).name))


async def write_scratch(client: AsyncClient, asked: Report) -> Report:
    """The report once it has ended, in whatever state."""
    async with scratch_report(client, asked) as name:
        return await client.wait(name)
