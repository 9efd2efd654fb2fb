"""Reports while every process is killed in turn, on real PostgreSQL and OpenSearch.

Two replicas of each service. The model is the paced stand-in. A client that is refused asks again
with the same request id, as the API says to.
"""

import asyncio
import sys
import tempfile
import time
import urllib.request
import uuid
from collections import Counter
from itertools import count
from pathlib import Path

from litbrief.client import AsyncClient
from litbrief.client.asynchronous import pages
from litbrief.errors import Unavailable
from litbrief.reports.fold import fold
from litbrief.serving import ROLES
from litbrief.v1.job_pb2 import STATE_FAILED, STATE_SUCCEEDED
from litbrief.v1.report_pb2 import Report
from litbrief.v1.report_service_pb2 import CreateReportRequest, ListReportsRequest
from tests.support.databases import running_opensearch, running_postgres
from tests.support.deployment import LIBRARY, QUESTION, campus_at, separate_services
from tests.support.programs import Process, free_port

REPORTS = 200
CALM_SECONDS = 4  # between one process's return and the next one's death
DOWN_SECONDS = 2


async def measure(data: Path) -> dict:
    with (
        tempfile.TemporaryDirectory() as folder,
        running_postgres() as postgres,
        running_opensearch() as opensearch,
        model_process(Path(folder), words=120) as model,
        separate_services(
            Path(folder),
            postgres,
            opensearch,
            dict.fromkeys(ROLES, 2),
            model_url=model.url,
            user_active_reports=REPORTS,
        ) as servers,
    ):
        victims = [*(replica for role in ROLES for replica in servers[role]), model]
        first, second = (gateway.address for gateway in servers["gateway"])
        async with campus_at(first) as one, campus_at(second) as other:
            clients = [await one.admin(), await other.admin()]
            await clients[0].add(LIBRARY)
            outcomes = await _ask_while_killing(clients, [*victims, postgres, opensearch])
            listing = pages(clients[0].reports.ListReports, ListReportsRequest())
            stored = [report async for page in listing for report in page.reports]

    ended = {r.name for r in stored if r.state == STATE_SUCCEEDED or r.failure.message}
    return {
        "accepted": len(outcomes),
        "lost": sum(name not in ended for name, _, _ in outcomes),
        "duplicated": len(stored) - len({report.question for report in stored}),
        "completed": sum(report.state == STATE_SUCCEEDED for report in stored),
        "failed": Counter(r.failure.reason for r in stored if r.state == STATE_FAILED),
        "attempted_again": sum(attempts > 1 for _, attempts, _ in outcomes),
        "watchers_with_a_gap_or_repeat": sum(not intact for _, _, intact in outcomes),
        "kills": len(victims) + 2,
    }


def model_process(folder: Path, words: int) -> Process:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [
        sys.executable,
        "-m",
        "tests.support.paced_model",
        f"--port={port}",
        f"--words={words}",
    ]
    model = Process(
        command, ready=lambda: urllib.request.urlopen(f"{url}/health"), log=folder / "model"
    )
    model.url = url
    return model


async def _ask_while_killing(clients: list[AsyncClient], victims: list[Process]) -> list[tuple]:
    """An equal share of the reports is asked for around each death: before it, and during it."""
    numbers, asking = count(), []
    for turn, victim in enumerate(victims, 1):
        share = REPORTS * turn // len(victims) - len(asking)
        death = asyncio.create_task(_kill_and_restart(victim))
        for _ in range(share):
            number = next(numbers)
            asking.append(asyncio.create_task(_ask(clients[number % 2], number)))
            await asyncio.sleep((CALM_SECONDS + DOWN_SECONDS) / share)
        await death
        print(f"{time.strftime('%X')} death {turn} of {len(victims)}", file=sys.stderr)
    return await asyncio.gather(*asking)


async def _kill_and_restart(victim: Process) -> None:
    await asyncio.sleep(CALM_SECONDS)
    await asyncio.to_thread(victim.kill)
    await asyncio.sleep(DOWN_SECONDS)
    await asyncio.to_thread(victim.start)


async def _ask(client: AsyncClient, number: int) -> tuple[str, int, bool]:
    """The report's name, its last attempt, and whether the watcher saw exactly what was stored."""
    question = f"{QUESTION} (Request {number}.)"
    request = CreateReportRequest(report=Report(question=question), request_id=str(uuid.uuid4()))
    name = (await _patiently(lambda: client.reports.CreateReport(request))).name
    events = [event async for event in client.watch(name) if event.number]
    stored = await _patiently(lambda: client.get(name))
    in_order = [event.number for event in events] == list(range(1, stored.last_event + 1))
    intact = in_order and fold(Report(), events).sections == stored.sections
    return name, max(event.attempt for event in events), intact


async def _patiently(call):
    async with asyncio.timeout(300):
        while True:
            try:
                return await call()
            except Unavailable:
                await asyncio.sleep(1)
