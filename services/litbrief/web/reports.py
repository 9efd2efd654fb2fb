"""The pages for asking and reading. Their forms call the HTTP/JSON API."""

import asyncio
import re
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response

from litbrief.errors import InvalidArgument, NotFound, Unavailable
from litbrief.reports.bibliography import PLAIN, STYLES, named_style
from litbrief.reports.exports import FORMATS, to_json
from litbrief.reports.page import Page
from litbrief.text import fold
from litbrief.v1 import report_service_pb2 as pb
from litbrief.v1.feedback_pb2 import ListFeedbackRequest, ListFeedbackResponse
from litbrief.v1.library_pb2 import GetDocumentRequest
from litbrief.v1.report_pb2 import Report
from litbrief.web import live, wire
from litbrief.web.library import collections_of
from litbrief.web.rendering import render, signed_in
from litbrief.web.site import site_of

_RECENT, _PAGE_SIZE, _MOST_EXCLUDED = 5, 50, 200


async def ask(request: Request) -> Response:
    client, user = site_of(request).client, await signed_in(request)
    recent = await client.reports.ListReports(pb.ListReportsRequest(page_size=_RECENT))
    collections = await collections_of(client)
    return render(request, "ask.html", user=user, recent=recent, collections=collections)


async def preview(request: Request) -> Response:
    """The evidence for what the ask form would send, to pin or exclude."""
    client = site_of(request).client
    asked = (await wire.read_message(request, pb.CreateReportRequest)).report
    evidence = await client.reports.PreviewEvidence(
        pb.PreviewEvidenceRequest(question=asked.question, scope=asked.scope)
    )
    if len(asked.scope.excluded_documents) > _MOST_EXCLUDED:
        raise InvalidArgument(f"a preview lists at most {_MOST_EXCLUDED} excluded papers")
    excluded = []
    for name in asked.scope.excluded_documents:
        with suppress(NotFound):
            excluded.append(await client.library.GetDocument(GetDocumentRequest(name=name)))
    return render(request, "preview.html", evidence=evidence, excluded=excluded)


async def history(request: Request) -> Response:
    user, token = await signed_in(request), request.query_params.get("page", "")
    listing = await site_of(request).client.reports.ListReports(
        pb.ListReportsRequest(page_size=_PAGE_SIZE, page_token=token)
    )
    return render(request, "history.html", user=user, listing=listing, paged=bool(token))


async def read(request: Request) -> Response:
    client = site_of(request).client
    user, report = await signed_in(request), await _report(request)
    versions: list[Report] = []
    if report.thread:
        thread = await client.reports.ListReports(pb.ListReportsRequest(thread=report.thread))
        versions.extend(reversed(thread.reports))
    votes = ListFeedbackResponse()
    with suppress(Unavailable):  # a report can be read while feedback is down
        asked = ListFeedbackRequest(report=report.name, page_size=1000)
        votes = await client.feedback.ListFeedback(asked)
    return await asyncio.to_thread(
        render,
        request,
        "report.html",
        user=user,
        page=Page(report, served=True),
        versions=versions,
        votes=to_json(votes),
        styles={PLAIN: "Numbered"} | STYLES,
    )


async def follow(request: Request) -> Response:
    return await wire.event_stream(live.changes(site_of(request).client, await _report(request)))


async def export(request: Request) -> Response:
    report, name = await _report(request), request.query_params.get("format", "md")
    if (kind := FORMATS.get(name)) is None:
        raise InvalidArgument(f'"{name}" is no format: expected one of {", ".join(FORMATS)}')
    style = named_style(request.query_params.get("style"))
    words = re.findall(r"\w{1,20}", fold(report.title or report.question))[:8] or ["report"]
    headers = wire.disposition("attachment", "-".join(words) + kind.suffix)
    content = await asyncio.to_thread(kind.render, report, style)
    return Response(content, headers=headers, media_type=kind.media_type)


async def _report(request: Request) -> Report:
    return await site_of(request).client.get(f"reports/{request.path_params['id']}")
