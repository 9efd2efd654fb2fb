import json
from typing import Annotated, Literal

import typer

from litbrief.cli import options
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import one_line, write, write_json_list, write_table
from litbrief.client.asynchronous import pages
from litbrief.errors import InvalidArgument
from litbrief.reading.fields import person
from litbrief.reports.csl import to_csl
from litbrief.reports.labels import label
from litbrief.v1 import library_pb2 as pb
from litbrief.v1.job_pb2 import State
from litbrief.v1.paper_pb2 import Metadata

app = typer.Typer()

Collection = Annotated[str, typer.Option(metavar="NAME", help="Only this collection.")]
Text = Annotated[str | None, typer.Option()]


@app.command("list")
@command
async def list_documents(
    collection: Collection = "",
    format_name: Annotated[Literal["text", "json", "csl-json"], typer.Option("--format")] = "text",
    server: options.Server = None,
) -> None:
    """List papers, newest first."""
    async with connect(server, "retriever") as client:
        request = pb.ListDocumentsRequest(collection=collection, page_size=1000)
        listing = pages(client.library.ListDocuments, request)
        documents = [document async for page in listing for document in page.documents]
    if format_name == "json":
        write_json_list(documents)
    elif format_name == "csl-json":
        items = [
            to_csl(d.name, d.metadata) | {"custom": {"filename": d.filename}} for d in documents
        ]
        write(json.dumps(items, ensure_ascii=False, indent=2) + "\n")
    else:
        write_table(map(_row, documents))


@app.command()
@command
async def files(
    collection: Collection = "",
    format_name: options.ListFormat = "text",
    server: options.Server = None,
) -> None:
    """List the files that were added, each with its state and any cause of failure."""
    async with connect(server, "retriever") as client:
        request = pb.ListUploadsRequest(collection=collection, page_size=1000)
        listing = pages(client.library.ListUploads, request)
        uploads = [upload async for page in listing for upload in page.uploads]
    if format_name == "json":
        write_json_list(uploads)
    else:
        write_table(
            (up.name, label(State, up.state), one_line(up.filename, 60), up.failure.message)
            for up in uploads
        )


@app.command()
@command
async def edit(
    name: Annotated[str, typer.Argument(metavar="DOCUMENT")],
    title: Text = None,
    authors: Annotated[
        list[str] | None, typer.Option("--author", help='"Family, Given", once for each author.')
    ] = None,
    year: Text = None,
    venue: Text = None,
    doi: Text = None,
    server: options.Server = None,
) -> None:
    """Correct a paper's metadata. An empty value clears a field."""
    given = {"title": title, "authors": authors, "year": year, "venue": venue, "doi": doi}
    changed = [f"metadata.{field}" for field, value in given.items() if value is not None]
    if not changed:
        raise InvalidArgument("say what to change: --title, --author, --year, --venue or --doi")
    if year and not (year.isdecimal() and len(year) == 4):
        raise InvalidArgument(f'--year "{year}": expected four digits')
    metadata = Metadata(
        title=title or "",
        authors=[person(author) for author in authors or [] if author.strip()],
        year=int(year) if year else None,
        venue=venue or "",
        doi=doi or "",
    )
    document = pb.Document(name=options.resource("documents", name), metadata=metadata)
    async with connect(server, "retriever") as client:
        request = pb.UpdateDocumentRequest(document=document, update_mask=options.mask(*changed))
        write_table([_row(await client.library.UpdateDocument(request))])


@app.command()
@command
async def rm(
    names: Annotated[list[str], typer.Argument(metavar="DOCUMENT...")],
    server: options.Server = None,
) -> None:
    """Delete papers. Naming a file, as uploads/ID, deletes all that came from it."""
    async with connect(server, "retriever") as client:
        for name in names:
            if name.startswith("uploads/"):
                await client.library.DeleteUpload(pb.DeleteUploadRequest(name=name))
            else:
                request = pb.DeleteDocumentRequest(name=options.resource("documents", name))
                await client.library.DeleteDocument(request)


def _row(document: pb.Document) -> tuple[object, ...]:
    paper = document.metadata
    author = one_line(paper.authors[0].family, 20) if paper.authors else ""
    return document.name, paper.year or "", author, one_line(paper.title or document.filename, 90)
