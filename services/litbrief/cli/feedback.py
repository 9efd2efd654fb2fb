from typing import Annotated, Literal

import typer

from litbrief.cli import options
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import say
from litbrief.errors import InvalidArgument
from litbrief.reports.references import cited_sources
from litbrief.text import clean
from litbrief.v1.feedback_pb2 import (
    Feedback,
    Preference,
    Rating,
    SetFeedbackRequest,
    SetPreferenceRequest,
)


@command
async def feedback(
    name: Annotated[str, typer.Argument(metavar="REPORT")],
    rating: Annotated[Literal["up", "down"] | None, typer.Argument()] = None,
    comment: Annotated[str, typer.Option(help="What was good or bad.")] = "",
    section: Annotated[int | None, typer.Option(min=1, help="On this heading, from 1.")] = None,
    citation: Annotated[int | None, typer.Option(min=1, help="On this reference.")] = None,
    better_than: Annotated[
        str | None, typer.Option(metavar="REPORT", help="Prefer it to this report.")
    ] = None,
    server: options.Server = None,
) -> None:
    if not (rating or comment or better_than):
        raise InvalidArgument("give up or down, --comment or --better-than")
    if (section or citation) and not (rating or comment):
        raise InvalidArgument("--better-than compares whole reports")
    vote = Feedback(
        report=options.resource("reports", name),
        rating=Rating.Value(f"RATING_{(rating or 'unspecified').upper()}"),
        comment=clean(comment),
    )
    async with connect(server, "feedback") as client:
        report = await client.get(vote.report)
        headed = [index for index, part in enumerate(report.sections) if part.title]
        cited = cited_sources(report)
        if (section or 0) > len(headed) or (citation or 0) > len(cited):
            raise InvalidArgument(f"it has {len(headed)} sections and {len(cited)} references")
        if section:
            vote.section = headed[section - 1]
        if citation:
            vote.document = cited[citation - 1].document
        if better_than:
            other = options.resource("reports", better_than)
            choice = Preference(preferred=vote.report, other=other)
            await client.feedback.SetPreference(SetPreferenceRequest(preference=choice))
        if rating or comment:
            await client.feedback.SetFeedback(SetFeedbackRequest(feedback=vote))
    say("Recorded.")
