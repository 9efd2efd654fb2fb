"""A report as it is written: the parts of its page that change, rendered here from the fold."""

import asyncio
import json
from collections.abc import AsyncGenerator

from litbrief.client import AsyncClient
from litbrief.reports.fold import apply
from litbrief.reports.page import ACTIVE_STATES, Page, Part
from litbrief.v1.report_pb2 import Report
from litbrief.v1.report_service_pb2 import WatchReportRequest
from litbrief.web.wire import server_event

_FRAME_SECONDS = 0.1


class _Screen:
    """What one browser has been sent."""

    def __init__(self) -> None:
        self._parts: list[tuple[Part, str]] = []

    def update(self, report: Report, queue_position: int) -> str:
        before, self._parts, changed = dict(enumerate(self._parts)), [], {}
        for place, part in enumerate(Page(report, served=True).parts(queue_position)):
            old, shown = before.get(place, (None, ""))
            html = shown if old and old.version == part.version else part.render()
            self._parts.append((part, html))
            if html != shown:
                changed[place] = html
        ended = report.state not in ACTIVE_STATES
        frame = {"count": len(self._parts), "changed": changed, "ended": ended}
        return server_event(json.dumps(frame, ensure_ascii=False))


async def changes(client: AsyncClient, report: Report) -> AsyncGenerator[str]:
    """The first frame is the whole page, so a browser that reconnects has nothing to remember."""
    screen, news, position = _Screen(), asyncio.Event(), 0

    async def watch() -> None:
        nonlocal position
        request = WatchReportRequest(name=report.name, after=report.last_event)
        async for event in client.reports.WatchReport(request):
            if not event.HasField("heartbeat"):
                apply(report, event)
                position = event.queue_position
                news.set()

    watching = asyncio.create_task(watch())
    watching.add_done_callback(lambda _: news.set())
    try:
        while True:
            news.clear()
            ended, now = watching.done(), Report()
            now.CopyFrom(report)
            yield await asyncio.to_thread(screen.update, now, position)
            if ended or now.state not in ACTIVE_STATES:
                break
            await asyncio.sleep(_FRAME_SECONDS)
            await news.wait()
        await watching
    finally:
        watching.cancel()
