from pathlib import Path
from typing import Annotated, Literal

import typer

from litbrief.cli import options
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import say, write, write_table
from litbrief.client.takeout import export_account
from litbrief.reports.labels import label
from litbrief.v1.account_pb2 import EraseUserRequest, GetPrincipalRequest, Role
from litbrief.v1.feedback_pb2 import Consent, GetConsentRequest, SetConsentRequest

app = typer.Typer()


@app.command()
@command
async def show(server: options.Server = None) -> None:
    """Show your user id, role and groups."""
    async with connect(server) as client:
        me = await client.accounts.GetPrincipal(GetPrincipalRequest())
    write_table([(me.user, label(Role, me.role), ", ".join(me.groups))])


@app.command()
@command
async def consent(
    choice: Annotated[Literal["on", "off"] | None, typer.Argument()] = None,
    server: options.Server = None,
) -> None:
    """Show, give or withdraw your consent to training use. It is off until you give it.

    While it is on, admins can export your questions, reports, thumbs and preferences, past ones
    too, and passages from your collections, to train this site's models. They may choose to have
    models outside the site judge or write on them.
    """
    async with connect(server, "feedback") as client:
        if choice:
            request = SetConsentRequest(consent=Consent(training=choice == "on"))
            await client.feedback.SetConsent(request)
        standing = await client.feedback.GetConsent(GetConsentRequest())
    write("on\n" if standing.training else "off\n")


@app.command()
@command
async def export(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip")], server: options.Server = None
) -> None:
    """Write your reports, papers, feedback, consent and keys' records to a zip file."""
    async with connect(server, "retriever", "feedback") as client:
        await export_account(client, file)
    say(f"Wrote {file}")


@app.command()
@command
async def erase(
    user: Annotated[str, typer.Argument(help="Your own user id; for an admin, anyone's.")],
    server: options.Server = None,
) -> None:
    """Delete a user's reports, collections, feedback, consent and keys, for good."""
    async with connect(server, "retriever", "feedback") as client:
        await client.accounts.EraseUser(EraseUserRequest(user=user), timeout=3600)
    say(f"Erased {user}")
