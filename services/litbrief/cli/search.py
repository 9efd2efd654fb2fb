import asyncio
import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from litbrief.cli import options
from litbrief.cli.json_lines import read_json_lines
from litbrief.cli.listing import describe_sources
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import write
from litbrief.errors import InvalidArgument
from litbrief.reports.exports import to_json
from litbrief.text import clean
from litbrief.v1.library_pb2 import SearchRequest, SearchResponse

_AT_ONCE = 4


@command
async def search(
    query: Annotated[str | None, typer.Argument(metavar="QUERY")] = None,
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE", help="BEIR queries: JSON lines of _id and text.")
    ] = None,
    format_name: Annotated[
        Literal["text", "json", "trec"],
        typer.Option("--format", help="A TREC run ranks documents, relevant or not."),
    ] = "text",
    limit: Annotated[
        int | None, typer.Option(min=1, max=1000, help="Passages for each query.")
    ] = None,
    collections: options.Collections = None,
    years: options.Years = None,
    authors: options.Authors = None,
    venues: options.Venues = None,
    server: options.Server = None,
) -> None:
    if (query is None) == (queries is None):
        raise InvalidArgument("give either a query or --queries FILE")
    asked = list(read_json_lines(queries, "text")) if queries else [{"text": query or ""}]
    as_run = format_name == "trec"
    template = SearchRequest(
        scope=options.scope_of(collections, years, authors, venues),
        max_passages=limit or {"text": 10, "json": 50, "trec": 100}[format_name],
        max_passages_per_paper=1 if as_run else 0,
        include_irrelevant=as_run,
    )

    async with connect(server, "retriever") as client:

        async def find(text: str) -> SearchResponse:
            request = SearchRequest(query=clean(text))
            request.MergeFrom(template)
            return await client.library.Search(request)

        for first in range(0, len(asked), _AT_ONCE):
            batch = asked[first : first + _AT_ONCE]
            replies = await asyncio.gather(*(find(record["text"]) for record in batch))
            for number, (record, reply) in enumerate(zip(batch, replies, strict=True), first + 1):
                query_id = str(record.get("_id", number))
                if as_run:
                    write(_trec(query_id, reply))
                elif format_name == "text":
                    write(describe_sources(reply.sources))
                elif queries:
                    write(json.dumps({"id": query_id} | json.loads(to_json(reply))) + "\n")
                else:
                    write(to_json(reply, indent=2) + "\n")


def _trec(query_id: str, reply: SearchResponse) -> str:
    lines = []
    for rank, source in enumerate(reply.sources, 1):
        own_id = "_".join(source.metadata.external_id.split()) or source.document
        lines.append(f"{query_id} Q0 {own_id} {rank} {source.score:.7f} litbrief\n")
    return "".join(lines)
