from typing import Annotated

import typer

from litbrief.cli import options
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import write_json_list, write_table
from litbrief.client.asynchronous import pages
from litbrief.v1 import library_pb2 as pb

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="COLLECTION")]


@app.command("list")
@command
async def list_collections(
    format_name: options.ListFormat = "text", server: options.Server = None
) -> None:
    """List the collections that you may read."""
    async with connect(server, "retriever") as client:
        listing = pages(client.library.ListCollections, pb.ListCollectionsRequest(page_size=1000))
        collections = [collection async for page in listing for collection in page.collections]
    if format_name == "json":
        write_json_list(collections)
    else:
        write_table(map(_row, collections))


@app.command()
@command
async def share(
    name: Name,
    groups: options.Groups = None,
    campus_wide: options.CampusWide = False,
    server: options.Server = None,
) -> None:
    """Set who else may read a collection. With no option, nobody may."""
    request = pb.UpdateCollectionRequest(
        collection=pb.Collection(name=name, groups=groups, campus_wide=campus_wide),
        update_mask=options.mask("groups", "campus_wide"),
    )
    async with connect(server, "retriever") as client:
        write_table([_row(await client.library.UpdateCollection(request))])


@app.command()
@command
async def rm(name: Name, server: options.Server = None) -> None:
    """Delete a collection and all its papers."""
    async with connect(server, "retriever") as client:
        await client.library.DeleteCollection(pb.DeleteCollectionRequest(name=name), timeout=3600)


def _row(collection: pb.Collection) -> tuple[str, ...]:
    readers = "campus-wide" if collection.campus_wide else ", ".join(collection.groups) or "private"
    return collection.name, collection.display_name, collection.owner, readers
