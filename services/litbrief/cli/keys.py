from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

import typer

from litbrief.cli import options
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import day, say, write, write_json_list, write_table
from litbrief.client.asynchronous import pages
from litbrief.reports.labels import label
from litbrief.v1 import account_pb2 as pb

app = typer.Typer()


@app.command()
@command
async def create(
    purpose: Annotated[str, typer.Argument(help="What the key is for.")] = "",
    user: Annotated[str, typer.Option(help="Who it acts as. For admins.")] = "",
    role: Annotated[Literal["user", "curator", "admin"], typer.Option()] = "user",
    groups: Annotated[list[str] | None, typer.Option("--group", help="A group it is in.")] = None,
    days: Annotated[int | None, typer.Option(min=1, max=36_500, help="Its life.")] = None,
    server: options.Server = None,
) -> None:
    """Issue a key, and print its secret this once."""
    key = pb.Key(
        display_name=purpose,
        principal=pb.Principal(
            user=user, role=pb.Role.Value(f"ROLE_{role.upper()}"), groups=groups
        ),
    )
    if days:
        key.expire_time.FromDatetime(datetime.now(UTC) + timedelta(days))
    async with connect(server) as client:
        key = await client.accounts.CreateKey(pb.CreateKeyRequest(key=key))
    say(f"Issued {key.name} for {key.principal.user}, until {day(key.expire_time)}")
    write(f"{key.secret}\n")


@app.command("list")
@command
async def list_keys(
    format_name: options.ListFormat = "text", server: options.Server = None
) -> None:
    """List your keys; for an admin, everyone's."""
    async with connect(server) as client:
        listing = pages(client.accounts.ListKeys, pb.ListKeysRequest(page_size=1000))
        keys = [key async for page in listing for key in page.keys]
    if format_name == "json":
        write_json_list(keys)
    else:
        write_table(map(_row, keys))


@app.command()
@command
async def revoke(
    name: Annotated[str, typer.Argument(metavar="KEY")], server: options.Server = None
) -> None:
    """Revoke a key, at once."""
    async with connect(server) as client:
        await client.accounts.DeleteKey(pb.DeleteKeyRequest(name=options.resource("keys", name)))


def _row(key: pb.Key) -> tuple[str, ...]:
    role = label(pb.Role, key.principal.role)
    return key.name, key.principal.user, role, f"until {day(key.expire_time)}", key.display_name
