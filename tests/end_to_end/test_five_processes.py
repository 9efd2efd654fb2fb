"""Each service in its own process, on real PostgreSQL and OpenSearch, with two gateways."""

import asyncio
import json
import subprocess
import urllib.request

import pytest

from litbrief.errors import Error
from litbrief.reports.fold import fold
from litbrief.reports.references import cited_sources
from litbrief.v1.feedback_pb2 import SetFeedbackRequest
from litbrief.v1.job_pb2 import STATE_CANCELLED, STATE_SUCCEEDED
from litbrief.v1.library_pb2 import DownloadDocumentRequest
from litbrief.v1.paper_pb2 import Scope
from litbrief.v1.report_pb2 import Report
from litbrief.v1.report_service_pb2 import CancelReportRequest
from tests.support.collector import Collector
from tests.support.deployment import (
    ADMIN_KEY,
    LIBRARY,
    QUESTION,
    campus_at,
    litbrief,
    separate_services,
)
from tests.support.paced_model import PacedModel, restate
from tests.support.pdfs import make_pdf
from tests.support.programs import install
from tests.support.waiting import eventually, first_text

MARKER = "quillwort7731"


@pytest.fixture(scope="module")
def collector():
    with Collector() as collector:
        yield collector


@pytest.fixture(scope="module")
def model_server():
    with PacedModel(lambda prompt, _: restate(prompt, 120)) as server:
        yield server


@pytest.fixture
def model(model_server):
    model_server.speed = 50
    return model_server


@pytest.fixture(scope="module")
def servers(tmp_path_factory, postgres, opensearch, collector, model_server):
    settings = {
        "model_url": model_server.url,
        "lease_seconds": 4,
        "log_level": "debug",
        "OTEL_EXPORTER_OTLP_ENDPOINT": collector.url,
        "OTEL_BSP_SCHEDULE_DELAY": 100,
    }
    folder = tmp_path_factory.mktemp("services")
    with separate_services(folder, postgres, opensearch, {"gateway": 2}, **settings) as servers:
        litbrief("add", LIBRARY, "--server", servers["gateway"][0].address, token=ADMIN_KEY)
        yield servers


@pytest.fixture
async def clients(servers):
    """One for each gateway."""
    first, second = (gateway.address for gateway in servers["gateway"])
    async with campus_at(first) as one, campus_at(second) as other:
        yield await one.admin(), await other.admin()


def test_the_command_line_gets_a_cited_report(servers, model):
    done = litbrief("--server", servers["gateway"][1].address, "ask", QUESTION, token=ADMIN_KEY)
    assert "[1]" in done.stdout
    assert "## References" in done.stdout


def test_grpcurl_needs_only_reflection(servers, model):
    program = install("grpcurl", "grpcurl") / "bin/grpcurl"

    def grpcurl(method, request):
        command = [program, "-plaintext", "-H", f"authorization: Bearer {ADMIN_KEY}"]
        command += ["-d", json.dumps(request), servers["gateway"][0].address, method]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert "SERVING" in grpcurl("grpc.health.v1.Health/Check", {}).stdout
    service = "litbrief.v1.ReportService"
    created = grpcurl(f"{service}/CreateReport", {"report": {"question": QUESTION}})
    events = grpcurl(f"{service}/WatchReport", {"name": json.loads(created.stdout)["name"]}).stdout
    assert '"citation"' in events
    assert "STATE_SUCCEEDED" in events
    refused = grpcurl(f"{service}/CreateReport", {"report": {"question": ""}}).stderr
    assert "google.rpc.BadRequest" in refused
    misspelt = {"report": {"question": QUESTION, "scope": {"filters": {"yaer_from": 2020}}}}
    assert "yaer_from" in grpcurl(f"{service}/CreateReport", misspelt).stderr


async def test_one_trace_spans_every_hop(clients, collector, model):
    await clients[0].ask(QUESTION)
    trace_id = bytes.fromhex(model.calls[-1]["headers"]["traceparent"].split("-")[1])

    def hops():
        return {(name, span.name) for name, span in collector.spans if span.trace_id == trace_id}

    expected = {
        ("litbrief-gateway", "litbrief.v1.ReportService/CreateReport"),
        ("litbrief-intake", "litbrief.v1.IntakeService/ReadQuestion"),
        ("litbrief-gateway", "process reports"),
        ("litbrief-retriever", "litbrief.v1.LibraryService/Search"),
        ("litbrief-writer", "litbrief.v1.WriterService/Write"),
        ("litbrief-writer", "chat allenai/AstaBrief_8B"),
    }
    await eventually(lambda: hops() >= expected)


async def test_what_users_write_reaches_no_log_span_or_metric(
    servers, clients, collector, model, tmp_path
):
    make_pdf(tmp_path / f"{MARKER}.pdf", [f"The enzyme {MARKER} makes bacteria resistant. " * 9])
    (tmp_path / f"broken-{MARKER}.pdf").write_text(f"%PDF-1.4 {MARKER}")
    await clients[0].add(tmp_path, collection=MARKER)
    report = await clients[0].ask(f"How does the enzyme {MARKER} make bacteria resistant?")
    vote = {"report": report.name, "comment": MARKER}
    await clients[0].feedback.SetFeedback(SetFeedbackRequest(feedback=vote))
    with pytest.raises(Error):
        await clients[0].ask(MARKER, scope=Scope(collections=[f"no {MARKER}"]))
    await eventually(lambda: any("SetFeedback" in span.name for _, span in collector.spans))

    everyone = [server for group in servers.values() for server in group]
    logs = [line for server in everyone for line in server.log.read_text().splitlines()]
    metrics = await asyncio.to_thread(scrape, everyone)
    assert MARKER in str(report.sections)
    assert "litbrief_report_supported_share_count" in metrics
    assert any("trace_id" in json.loads(line) for line in logs if line.startswith("{"))
    assert MARKER not in f"{logs} {collector.spans} {metrics}"


def scrape(servers):
    urls = (f"http://127.0.0.1:{server.metrics_port}/metrics" for server in servers)
    return "".join(urllib.request.urlopen(url).read().decode() for url in urls)


async def test_a_pdf_sent_to_one_replica_is_read_through_another(clients):
    (source, *_) = await clients[1].search("efflux pumps")
    pieces = clients[1].library.DownloadDocument(DownloadDocumentRequest(name=source.document))
    content = b"".join([piece.content async for piece in pieces])
    assert content == (LIBRARY / source.filename).read_bytes()


async def test_a_report_is_watched_and_cancelled_from_either_replica(clients, model):
    model.speed = 0.1
    name = (await clients[0].start(Report(question=QUESTION))).name
    await asyncio.gather(*(first_text(client, name) for client in clients))
    await clients[1].reports.CancelReport(CancelReportRequest(name=name))
    assert (await clients[0].wait(name)).state == STATE_CANCELLED
    await eventually(lambda: not model.active, patience=10)


@pytest.mark.parametrize("role", ["gateway", "writer"])
async def test_a_report_outlives_the_process_that_was_writing_it(servers, clients, model, role):
    model.speed = 0.1
    name = (await clients[0].start(Report(question=QUESTION))).name

    async def watch():
        return [event async for event in clients[0].watch(name) if event.number]

    watching = asyncio.create_task(watch())
    await first_text(clients[0], name)
    for server in servers[role]:
        server.kill()
    model.speed = 50
    await asyncio.gather(*(asyncio.to_thread(server.start) for server in servers[role]))

    events, stored = await watching, await clients[1].get(name)
    assert [event.number for event in events] == list(range(1, len(events) + 1))
    assert len([event for event in events if event.attempt]) == 2
    assert stored.state == STATE_SUCCEEDED
    assert fold(Report(), events).sections == stored.sections
    assert cited_sources(stored)


def test_doctor_names_a_service_that_is_down(servers):
    doctor = ("doctor", "--server", servers["gateway"][0].address)
    assert "k-NN" in litbrief(*doctor, token=ADMIN_KEY).stdout
    servers["intake"][0].kill()
    done = litbrief(*doctor, token=ADMIN_KEY, check=False)
    servers["intake"][0].start()
    assert done.returncode == 1
    assert "LITBRIEF_INTAKE_ADDRESS" in done.stdout
