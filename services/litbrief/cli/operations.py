"""Commands for operators."""

import asyncio
import importlib
import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from litbrief.cli import inference_service, options
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import progress_bar, say, write, write_table
from litbrief.errors import AlreadyExists, FailedPrecondition, Unavailable
from litbrief.reports.labels import label
from litbrief.runtime.settings import SiteSettings, load
from litbrief.serving import ROLES
from litbrief.store.database import open_database
from litbrief.text import counted
from litbrief.v1.library_pb2 import ReindexRequest
from litbrief.v1.operations_pb2 import DiagnoseRequest, Finding

models = typer.Typer()


@command
async def doctor(
    inference_services: Annotated[
        list[str] | None,
        typer.Option(
            "--inference-service", metavar="NAMESPACE/NAME", help="Ask KServe about it too."
        ),
    ] = None,
    server: options.Server = None,
) -> None:
    findings = [
        await asyncio.to_thread(inference_service.diagnose, reference)
        for reference in inference_services or []
    ]
    try:
        async with connect(server, *ROLES) as client:
            reply = await client.diagnostics.Diagnose(DiagnoseRequest(), timeout=600)
            findings += reply.findings
    except Unavailable as error:
        if not findings:
            raise
        findings.append(Finding(subject="gateway", level=Finding.LEVEL_ERROR, message=str(error)))
    rows = []
    for finding in findings:
        rows.append((label(Finding.Level, finding.level), finding.subject, finding.message))
        if finding.remedy:
            rows.append(("", "", f"→ {finding.remedy}"))
    write_table(rows)
    if failed := [found.subject for found in findings if found.level == Finding.LEVEL_ERROR]:
        raise FailedPrecondition(f"not working: {', '.join(failed)}")


@models.command()
@command
async def pull(
    service: Annotated[
        Literal["retriever", "writer"] | None, typer.Argument(help="By default, both.")
    ] = None,
) -> None:
    """Download the embedder, the checker's model and AstaBrief's prompt."""
    for role in [service] if service else ["retriever", "writer"]:
        for name in importlib.import_module(f"litbrief.{role}.service").pull_models({}):
            write(f"{name}\n")


@command
async def migrate() -> None:
    for service in ("gateway", "retriever", "feedback"):
        async with open_database(load(SiteSettings, {}), service):
            say(f"The tables of the {service} service are up to date.")


@command
async def reindex(server: options.Server = None) -> None:
    indexed = 0
    async with connect(server, "retriever") as client:
        with progress_bar("Indexing") as show:
            async for step in client.library.Reindex(ReindexRequest()):
                show(indexed := step.indexed_count, step.total_count)
    write(f"Indexed {counted(indexed, 'passage')}.\n")


@command
async def backup(file: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    site = load(SiteSettings, {})
    if site.database_url:
        raise FailedPrecondition("the store is PostgreSQL: back it up with pg_dump")
    try:
        os.close(os.open(file, os.O_CREAT | os.O_EXCL, 0o600))
    except FileExistsError:
        raise AlreadyExists(f"{file} exists; name a new file") from None
    async with open_database(site, "gateway") as database:
        with database.engine.raw_connection() as connection:
            connection.cursor().execute("VACUUM INTO ?", (str(file),))
    say(f"Wrote {file}")
