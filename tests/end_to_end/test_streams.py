"""Streams through what stands between a client and the gateway."""

import asyncio
from contextlib import suppress

import pytest

from litbrief.client import AsyncClient
from litbrief.errors import Unavailable
from litbrief.v1.job_pb2 import STATE_FAILED, STATE_SUCCEEDED
from litbrief.v1.report_pb2 import Notice, Report
from litbrief.v1.report_service_pb2 import WatchReportRequest
from tests.support.deployment import ADMIN_KEY, LIBRARY, QUESTION, campus_in_process
from tests.support.paced_model import PacedModel, restate
from tests.support.waiting import first_text


class ImpatientProxy:
    """Closes a connection on which the server has been silent for `idle_limit` seconds."""

    def __init__(self, address, idle_limit):
        self.upstream, self.idle_limit, self.connections = address.split(":"), idle_limit, []

    async def __call__(self, client_reader, client_writer):
        reader, writer = await asyncio.open_connection(*self.upstream)
        self.connections.append(client_writer)
        await asyncio.gather(
            self._copy(client_reader, writer, None),
            self._copy(reader, client_writer, self.idle_limit),
        )

    async def _copy(self, reader, writer, limit):
        with suppress(OSError):
            while data := await asyncio.wait_for(reader.read(2**16), limit):
                writer.write(data)
        writer.close()


class SlowToStart(PacedModel):
    async def complete(self, exchange):
        await asyncio.sleep(6)
        await super().complete(exchange)


async def test_heartbeats_hold_a_quiet_stream_and_a_cut_one_resumes(tmp_path):
    with SlowToStart(lambda prompt, _: restate(prompt, 80), speed=2) as model:
        settings = {"home": tmp_path, "model_url": model.url, "heartbeat_seconds": 0.5}
        async with campus_in_process(**settings) as campus:
            await (await campus.admin()).add(LIBRARY / "mechanisms.pdf")
            proxy = ImpatientProxy(campus.address, idle_limit=2)
            async with await asyncio.start_server(proxy, "127.0.0.1") as listener:
                address = f"127.0.0.1:{listener.sockets[0].getsockname()[1]}"
                async with AsyncClient(address, token=ADMIN_KEY) as client:
                    name = (await (await campus.admin()).start(Report(question=QUESTION))).name
                    events = []
                    async for event in client.watch(name):
                        if event.text and not any(seen.text for seen in events):
                            assert len(proxy.connections) == 1
                            proxy.connections[0].transport.abort()
                        events += [event] if event.number else []

    assert len(proxy.connections) == 2
    assert [event.number for event in events] == list(range(1, len(events) + 1))
    assert events[-1].end.state == STATE_SUCCEEDED


async def test_a_watcher_that_stops_reading_holds_nothing_up(tmp_path):
    async with campus_in_process(home=tmp_path) as campus:
        client = await campus.admin()
        await client.add(LIBRARY / "mechanisms.pdf")
        name = (await client.start(Report(question=QUESTION))).name
        stalled = client.reports.WatchReport(WatchReportRequest(name=name))
        first = await anext(stalled)
        assert (await client.wait(name)).state == STATE_SUCCEEDED
        numbers = [event.number for event in [first, *[e async for e in stalled]] if event.number]
        assert numbers == list(range(1, len(numbers) + 1))


async def test_when_the_model_stays_down_the_report_keeps_its_part_and_says_so(tmp_path):
    model = PacedModel(lambda prompt, _: restate(prompt), speed=0.3).__enter__()
    async with campus_in_process(home=tmp_path, model_url=model.url, job_attempts=2) as campus:
        client = await campus.admin()
        await client.add(LIBRARY / "mechanisms.pdf")
        name = (await client.start(Report(question=QUESTION))).name
        await first_text(client, name)
        model.__exit__()
        report = await client.wait(name)
        with pytest.raises(Unavailable, match=model.url):
            await client.ask(QUESTION)
    assert report.state == STATE_FAILED
    assert report.sections
    assert Notice.KIND_CUT_OFF in [notice.kind for notice in report.notices]
