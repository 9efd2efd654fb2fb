import asyncio
from pathlib import Path
from typing import Annotated, Literal

import typer

from litbrief.cli import options
from litbrief.cli.add import send
from litbrief.cli.listing import describe_sources
from litbrief.cli.output import FileOption, FormatOption, Output, StyleOption
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import say, write
from litbrief.client import AsyncClient
from litbrief.client.asynchronous import succeeded
from litbrief.errors import InvalidArgument
from litbrief.reports.exports import to_json
from litbrief.text import clean
from litbrief.v1.job_pb2 import STATE_SUCCEEDED
from litbrief.v1.paper_pb2 import Scope
from litbrief.v1.report_pb2 import MODE_UNSPECIFIED, Mode, Report
from litbrief.v1.report_service_pb2 import CancelReportRequest, PreviewEvidenceRequest

Documents = list[str] | None


@command
async def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION")],
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", readable=False)] = None,
    mode: Annotated[
        Literal["fast", "thinking", "auto"] | None, typer.Option(help="Fast unless you say.")
    ] = None,
    model_url: options.ModelUrl = None,
    model: options.Model = None,
    collections: options.Collections = None,
    years: options.Years = None,
    authors: options.Authors = None,
    venues: options.Venues = None,
    pin: Annotated[Documents, typer.Option(metavar="DOCUMENT", help="Use this paper.")] = None,
    exclude: Annotated[Documents, typer.Option(metavar="DOCUMENT", help="Never use it.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Only show the evidence.")] = False,
    follow_up: Annotated[
        str | None, typer.Option(metavar="REPORT", help="Ask more of a report, or change it.")
    ] = None,
    allow_external: Annotated[
        bool, typer.Option("--allow-external", help="Let a model outside the site see it.")
    ] = False,
    format_name: FormatOption = None,
    style: StyleOption = None,
    file: FileOption = None,
    server: options.Server = None,
) -> None:
    """Write a cited, checked report on a question.

    With paths, adds those files and answers from them alone.
    """
    if not clean(question).strip():
        raise InvalidArgument("the question is empty")
    output = Output.chosen(format_name, file, style)
    asked = Report(
        question=clean(question),
        mode=Mode.Value(f"MODE_{mode.upper()}") if mode else MODE_UNSPECIFIED,
        scope=options.scope_of(collections, years, authors, venues),
        parent=options.resource("reports", follow_up) if follow_up else "",
        allow_external=allow_external,
    )
    asked.scope.pinned_documents.extend(options.resource("documents", n) for n in pin or [])
    asked.scope.excluded_documents.extend(options.resource("documents", n) for n in exclude or [])

    overrides = {"model_url": model_url, "model": model}
    async with connect(server, "intake", "retriever", "writer", overrides=overrides) as client:
        unreadable = await _narrow_to(client, paths, asked.scope) if paths else []
        if preview:
            request = PreviewEvidenceRequest(question=asked.question, scope=asked.scope)
            evidence = await client.reports.PreviewEvidence(request)
            as_json = output.format == "json"
            write(
                f"{to_json(evidence, indent=2)}\n"
                if as_json
                else describe_sources(evidence.sources)
            )
            return
        started = await client.start(asked, unreadable)
        try:
            report = await output.follow(client, started)
        except (asyncio.CancelledError, BrokenPipeError):
            await client.reports.CancelReport(CancelReportRequest(name=started.name), timeout=5)
            raise
    if report.sections or report.state == STATE_SUCCEEDED:
        say(f"Saved as {report.name}")
    succeeded(report)


async def _narrow_to(client: AsyncClient, paths: list[Path], scope: Scope) -> list[str]:
    """Adds the files and limits `scope` to them. Returns what could not be read."""
    outcomes = await send(client, paths, scope.collections[0] if scope.collections else "")
    uploads = (added.upload for added in outcomes if added.upload)
    scope.uploads.extend(sorted({up.name for up in uploads if up.state == STATE_SUCCEEDED}))
    if not scope.uploads:
        raise InvalidArgument("none of the files could be read")
    return [problem for added in outcomes for problem in added.problems]
