import asyncio
import json
import re

import pytest
from google.protobuf.json_format import Parse
from lxml import html
from opentelemetry import trace

from litbrief.errors import ResourceExhausted
from litbrief.reports.exports import FORMATS
from litbrief.reports.fold import fold
from litbrief.reports.references import cited_sources
from litbrief.v1.event_pb2 import Event
from litbrief.v1.job_pb2 import STATE_RUNNING
from litbrief.v1.report_pb2 import Report
from litbrief.web.wire import MAX_BODY_BYTES, error_reply
from tests.support.deployment import LIBRARY, QUESTION
from tests.support.waiting import eventually, first_text
from tests.web.conftest import http_client
from tests.web.reports import MARKUP

WATCH = "/v1/ReportService/WatchReport"
UPLOAD = "/v1/LibraryService/CreateUpload"


def events_in(stream):
    blocks = (block for block in stream.split("\n\n") if block and not block.startswith(":"))
    return [dict(line.split(": ", 1) for line in block.split("\n")) for block in blocks]


def citations_in(page):
    """Each sentence's text, with the papers on its card."""
    sentences = html.fromstring(page).xpath("//span[@class='sentence']")
    return [
        (
            "".join(s.xpath("text() | *[not(self::template)]//text()")),
            s.xpath(".//section/@data-document"),
        )
        for s in sentences
    ]


async def test_a_report_cites_the_same_sources_however_it_is_fetched(http, reader, model):
    model.speed = 2
    asked = {"report": {"question": QUESTION}}
    name = (await http.post("/v1/ReportService/CreateReport", json=asked)).json()["name"]
    live, frames = await asyncio.gather(
        http.get(WATCH, params={"name": name}), http.get(f"/{name}/live")
    )
    stored = await reader.get(name)
    judged = [s for section in stored.sections for b in section.blocks for s in b.sentences]
    assert sum(bool(sentence.documents) for sentence in judged) > 3

    replayed = await http.post(WATCH, json={"name": name})
    for stream in (live, replayed):
        events = (Parse(event["data"], Event()) for event in events_in(stream.text))
        assert fold(Report(), events).sections == stored.sections
    for reply in (
        await http.post("/v1/ReportService/GetReport", json={"name": name}),
        await http.get(f"/{name}/export?format=json"),
    ):
        assert Parse(reply.text, Report()) == stored

    parts, updates = {}, [json.loads(event["data"]) for event in events_in(frames.text)]
    for update in updates:
        parts |= {int(place): part for place, part in update["changed"].items()}
    assert len(updates) > 2
    assert updates[-1]["ended"]
    watched = "".join(parts[place] for place in range(updates[-1]["count"]))
    page, file = await http.get(f"/{name}"), await http.get(f"/{name}/export?format=html")
    assert watched in page.text
    assert citations_in(page.text) == citations_in(file.text)
    assert [set(papers) for _, papers in citations_in(page.text)] == [
        set(sentence.documents) for sentence in judged
    ]
    for kind in ("md", "bibtex", "ris"):
        exported = await http.get(f"/{name}/export?format={kind}")
        assert exported.content == FORMATS[kind].render(stored)
        assert cited_sources(stored)[0].metadata.title in exported.text


async def test_a_stream_resumes_after_its_last_event_and_then_says_it_is_over(http, reader, model):
    report = await reader.ask(QUESTION)
    whole = events_in((await http.get(WATCH, params={"name": report.name})).text)
    assert [int(event["id"]) for event in whole] == list(range(1, report.last_event + 1))

    rest = await http.get(WATCH, params={"name": report.name}, headers={"Last-Event-ID": "5"})
    assert rest.headers["content-type"].startswith("text/event-stream")
    assert events_in(rest.text) == whole[5:]
    last = {"Last-Event-ID": whole[-1]["id"]}
    assert (await http.get(WATCH, params={"name": report.name}, headers=last)).status_code == 204


async def test_a_quiet_stream_has_heartbeats_and_a_late_failure_is_an_event(http, reader, model):
    model.speed = 0.05
    name = (await reader.start(Report(question=QUESTION))).name
    async with http.stream("GET", WATCH, params={"name": name}) as stream:
        lines = stream.aiter_lines()
        while await anext(lines) != ": heartbeat":
            pass
        await http.post("/v1/ReportService/DeleteReport", json={"name": name})
        rest = "\n".join([line async for line in lines]).strip()
    last = events_in(rest)[-1]
    assert (last["event"], json.loads(last["data"])["code"]) == ("error", 5)


async def test_a_reader_who_leaves_stops_watching_but_not_the_report(http, reader, model):
    def watchers():
        files = (getattr(task.get_coro(), "cr_code", None) for task in asyncio.all_tasks())
        return [code for code in files if code and code.co_filename.endswith("web/live.py")]

    model.speed = 0.3
    name = (await reader.start(Report(question=QUESTION))).name
    async with http.stream("GET", f"/{name}/live") as stream:
        frames = stream.aiter_lines()
        await anext(frames)
        await first_text(reader, name)
        assert watchers()
    await eventually(lambda: not watchers())
    assert (await reader.get(name)).state == STATE_RUNNING
    await http.post("/v1/ReportService/CancelReport", json={"name": name})


@pytest.mark.parametrize(
    ("method", "body", "status", "cause"),
    [
        ("CreateReport", b'{"report": {"qestion": "Why?"}}', 400, "qestion"),
        ("CreateReport", b'{"report": ', 400, "not a CreateReportRequest"),
        ("CreateReport", b"[]", 400, "JSON object"),
        ("CreateReport", b"{\xff}", 400, "not a CreateReportRequest"),
        ("CreateReport", b'{"report": {"question": "\\ud800"}}', 400, "surrogate"),
        ("CreateReport", b'{"report":' * 5000, 400, "not a CreateReportRequest"),
        ("CreateReport", b"", 400, "empty"),
        ("CreateReport", b" " * (MAX_BODY_BYTES + 1), 413, "at most"),
        ("GetReport", b'{"name": "reports/none"}', 404, "no such report"),
        ("GetReport?name=reports/none", b"", 400, "in the body"),
        ("WatchReport", b'{"name": "reports/none"}', 404, "no such report"),
        ("Nothing", b"{}", 404, "nothing at this address"),
    ],
    ids=lambda value: str(value)[:24],
)
async def test_a_bad_call_gets_a_status_that_names_the_cause(http, method, body, status, cause):
    reply = await http.post(f"/v1/ReportService/{method}", content=body)
    assert reply.status_code == status
    assert cause in reply.json()["message"]
    assert reply.json()["details"][0]["@type"].endswith("google.rpc.ErrorInfo")


def test_a_refusal_says_when_to_try_again():
    reply = error_reply(ResourceExhausted("too many reports", retry_after=2.5))
    assert (reply.status_code, reply.headers["retry-after"]) == (429, "3")


async def test_a_callers_trace_is_continued(http, monkeypatch):
    from opentelemetry.sdk.trace import TracerProvider

    monkeypatch.setattr("litbrief.runtime.telemetry.tracer", TracerProvider().get_tracer("test"))
    trace_id = trace.format_trace_id(12345)
    headers = {"traceparent": f"00-{trace_id}-{'1' * 16}-01"}
    reply = await http.post("/v1/ReportService/GetReport", headers=headers)
    assert reply.json()["details"][-1]["request_id"] == trace_id


async def test_an_original_comes_back_whole_and_only_a_pdf_is_shown(campus):
    await campus.user("uploader")
    page = f"<html><title>Hives</title><p>Mites were linked to losses.</p>{MARKUP}</html>".encode()
    files = {'"x".html': page, "ü.pdf": (LIBRARY / "measuring.pdf").read_bytes()}
    async with http_client(campus.url, campus.keys["uploader"]) as http:
        assert (await http.post(UPLOAD, files={"file": page})).status_code == 400
        for filename, content in files.items():
            fields = {"filename": filename, "metadata.year": 1999}
            upload = (await http.post(UPLOAD, params=fields, content=content)).json()
            while re.search("QUEUED|RUNNING", upload["state"]):
                names = {"names": [upload["name"]]}
                waited = await http.post("/v1/LibraryService/WaitUploads", json=names)
                [upload] = waited.json()["uploads"]
        listing = (await http.post("/v1/LibraryService/ListDocuments")).json()["documents"]
        assert [paper["metadata"]["year"] for paper in listing] == [1999, 1999]
        pdf, saved = [await http.get(f"/{paper['name']}/original") for paper in listing]

    assert [saved.content, pdf.content] == list(files.values())
    assert pdf.headers["content-type"] == "application/pdf"
    assert saved.headers["content-type"] == "application/octet-stream"
    assert saved.headers["content-disposition"] == "attachment; filename*=UTF-8''%22x%22.html"
    assert saved.headers["content-security-policy"].startswith("sandbox")
