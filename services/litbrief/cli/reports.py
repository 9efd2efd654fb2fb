from typing import Annotated

import typer

from litbrief.cli import options
from litbrief.cli.output import FileOption, FormatOption, Output, StyleOption
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import day, one_line, write_json_list, write_table
from litbrief.client.asynchronous import pages
from litbrief.reports.labels import label
from litbrief.v1 import report_service_pb2 as pb
from litbrief.v1.job_pb2 import State
from litbrief.v1.report_pb2 import Report, Sharing

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="REPORT")]


@app.command("list")
@command
async def list_reports(
    format_name: options.ListFormat = "text", server: options.Server = None
) -> None:
    """List your reports, newest first."""
    async with connect(server) as client:
        listing = pages(client.reports.ListReports, pb.ListReportsRequest(page_size=1000))
        reports = [report async for page in listing for report in page.reports]
    if format_name == "json":
        write_json_list(reports)
    else:
        write_table(
            (r.name, day(r.create_time), label(State, r.state), one_line(r.question, 80))
            for r in reports
        )


@app.command()
@command
async def show(
    name: Name,
    format_name: FormatOption = None,
    style: StyleOption = None,
    file: FileOption = None,
    follow: Annotated[bool, typer.Option("--follow", help="Wait for its end.")] = False,
    server: options.Server = None,
) -> None:
    """Show a report, as far as it is written."""
    output = Output.chosen(format_name, file, style)
    async with connect(server) as client:
        report = await client.get(options.resource("reports", name))
        if follow or output.format == "events":
            await output.follow(client, report)
        else:
            output.export(report)


@app.command()
@command
async def share(
    name: Name,
    users: Annotated[
        list[str] | None, typer.Option("--user", help="Let this user read it.")
    ] = None,
    groups: options.Groups = None,
    campus_wide: options.CampusWide = False,
    server: options.Server = None,
) -> None:
    """Set who else may read a report. With no option, nobody may."""
    sharing = Sharing(users=users, groups=groups, campus_wide=campus_wide)
    report = Report(name=options.resource("reports", name), sharing=sharing)
    async with connect(server) as client:
        request = pb.UpdateReportRequest(report=report, update_mask=options.mask("sharing"))
        await client.reports.UpdateReport(request)


@app.command()
@command
async def cancel(name: Name, server: options.Server = None) -> None:
    """Stop a report, and keep what was written."""
    async with connect(server) as client:
        request = pb.CancelReportRequest(name=options.resource("reports", name))
        report = await client.reports.CancelReport(request)
    write_table([(report.name, label(State, report.state))])


@app.command()
@command
async def rm(
    names: Annotated[list[str], typer.Argument(metavar="REPORT...")], server: options.Server = None
) -> None:
    """Delete reports, and the feedback on them."""
    async with connect(server, "feedback") as client:
        for name in names:
            request = pb.DeleteReportRequest(name=options.resource("reports", name))
            await client.reports.DeleteReport(request)
