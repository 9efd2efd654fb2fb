import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from litbrief.client import AsyncClient, Client, to_markdown
from litbrief.errors import InvalidArgument, NotFound, Unauthenticated
from litbrief.v1.report_pb2 import Report
from litbrief.v1.report_service_pb2 import ListReportsRequest
from tests.support.deployment import ADMIN_KEY, LIBRARY, QUESTION, campus_in_process
from tests.support.paced_model import PacedModel, restate


@pytest.fixture(scope="module")
async def campus(tmp_path_factory):
    with PacedModel(lambda prompt, _: restate(prompt, 120)) as model:
        home = tmp_path_factory.mktemp("home")
        async with campus_in_process(home=home, model_url=model.url) as campus:
            await (await campus.admin()).add(LIBRARY / "mechanisms.pdf")
            yield campus


@asynccontextmanager
async def relay_to(address):
    """Yields its address, and the connections that pass through it."""
    connections = []

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection(*address.split(":"))
        connections.append(writer.transport)
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", connections


async def test_a_broken_stream_resumes_with_no_gap_or_repeat(campus):
    async with (
        relay_to(campus.address) as (address, connections),
        AsyncClient(address, token=ADMIN_KEY) as client,
    ):
        name, numbers = (await client.start(Report(question=QUESTION))).name, []
        async for event in client.watch(name):
            numbers += filter(None, [event.number])
            if event.text and len(connections) == 1:
                connections[0].abort()
        assert len(connections) > 1
        assert numbers == list(range(1, (await client.get(name)).last_event + 1))


async def test_the_blocking_client_does_it_all_even_inside_an_event_loop(campus):
    await campus.user("notebook")

    async def cell():
        with Client(campus.address, token=campus.keys["notebook"]) as client:
            [added] = client.add(LIBRARY / "stewardship.pdf")
            assert (added.upload.added_count, added.problems) == (1, [])
            assert [source.filename for source in client.search(QUESTION)] == ["stewardship.pdf"]
            report = client.ask(QUESTION)
            assert "## References" in to_markdown(report)
            assert [event.number for event in client.watch(report.name, after=3)][:2] == [4, 5]
            listed = client.call(lambda api: api.reports.ListReports(ListReportsRequest()))
            assert [each.name for each in listed.reports] == [report.name]
            with pytest.raises(NotFound):
                next(client.watch("reports/none"))
            next(unfinished := client.watch(report.name))
        unfinished.close()

    await asyncio.to_thread(asyncio.run, cell())


async def test_failures_keep_their_type(campus):
    with pytest.raises(InvalidArgument, match="empty"):
        await (await campus.admin()).ask(" ")
    with pytest.raises(Unauthenticated):
        await (await campus.signed_in("wrong")).search(QUESTION)
    with pytest.raises(InvalidArgument, match="host:port"):
        Client("not an address")
