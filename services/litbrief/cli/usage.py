from typing import Annotated

import typer

from litbrief.cli import options
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import write, write_table
from litbrief.reports.exports import to_json
from litbrief.reports.labels import label
from litbrief.text import counted
from litbrief.v1.report_pb2 import Mode
from litbrief.v1.usage_pb2 import GetUsageRequest, ModeUsage
from litbrief.v1.usage_pb2_grpc import UsageServiceStub

_HEADINGS = ("mode", "reports", "users", "on 2+ days", "threads each", "thumbs", "positive (95%)")


@command
async def usage(
    days: Annotated[int, typer.Option(min=1, max=36_500, help="How far to look back.")] = 30,
    output_format: options.ListFormat = "text",
    server: options.Server = None,
) -> None:
    async with connect(server, "feedback") as client:
        stub = UsageServiceStub(client.channel.for_stubs)
        found = await stub.GetUsage(GetUsageRequest(days=days))
    if output_format == "json":
        write(f"{to_json(found, indent=2)}\n")
        return
    write_table([_HEADINGS, *map(_row, found.modes)])
    if found.user_count:
        write(
            f"\nOf {counted(found.user_count, 'user')}, {found.fast_only_share:.0%} stay in Fast "
            f"and {found.mixed_share:.0%} mix the modes.\n"
        )


def _row(use: ModeUsage) -> tuple[object, ...]:
    rate = f"{use.positive_rate:.0%} ({use.positive_rate_low:.0%}–{use.positive_rate_high:.0%})"
    return (
        label(Mode, use.mode),
        use.report_count,
        use.user_count,
        use.returning_user_count,
        f"{use.threads_per_user:.1f}" if use.user_count else "–",
        use.rating_count,
        rate if use.rating_count else "–",
    )
