import json
import re
from itertools import cycle
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from litbrief.cli import endpoints, options
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import progress, say, write, write_table
from litbrief.errors import FailedPrecondition, InvalidArgument
from litbrief.evaluation.bench import measure_level, questions_from_library, time_report
from litbrief.evaluation.cases import read_cases
from litbrief.reports.labels import describe_writer
from litbrief.text import counted
from litbrief.v1.report_pb2 import Mode, Report, Writer

_COLUMNS = {
    "concurrency": ("at once", "d"),
    "reports": ("reports", "d"),
    "first_text_p50_seconds": ("first text p50", ".2f"),
    "first_text_p95_seconds": ("p95", ".2f"),
    "whole_report_p50_seconds": ("whole report p50", ".2f"),
    "whole_report_p95_seconds": ("p95", ".2f"),
    "reports_per_gpu_hour": ("per GPU-hour", ",.0f"),
    "draft_acceptance": ("drafts accepted", ".0%"),
}


@command
async def bench(
    file: Annotated[Path | None, typer.Argument(metavar="[QUESTIONS]")] = None,
    concurrency: Annotated[
        str, typer.Option(metavar="N,N", help="How many reports at once, in turn.")
    ] = "1,4,16",
    rounds: Annotated[int, typer.Option(min=1, help="Reports for each of those at once.")] = 4,
    gpus: Annotated[float, typer.Option(min=0.01, help="The GPUs behind the model.")] = 1,
    metrics_urls: Annotated[
        list[str] | None,
        typer.Option("--metrics-url", metavar="URL", help="Each vLLM server's /metrics."),
    ] = None,
    mode: Literal["fast", "thinking"] = "fast",
    collections: options.Collections = None,
    model_url: endpoints.Url = None,
    model: endpoints.Name = None,
    allow_external: endpoints.AllowExternal = False,
    output_format: options.ListFormat = "text",
    server: options.Server = None,
) -> None:
    """Time a deployment's reports, in seconds, and delete them afterwards.

    Without a file of questions, asks about the titles of the library's papers.
    """
    if not re.fullmatch(r"[1-9]\d{0,3}(, ?[1-9]\d{0,3})*", concurrency):
        raise InvalidArgument(f'--concurrency "{concurrency}": expected numbers such as 1,4,16')
    counts = [(int(level), int(level) * rounds) for level in concurrency.split(",")]
    scope = options.scope_of(collections, None, None, None)
    questions = [case.question for case in read_cases(file)] if file else []
    services = "intake", "retriever", "writer", "feedback"
    overrides = {"model_url": model_url, "model": model}
    async with connect(server, *services, overrides=overrides) as client:
        if not questions:
            questions = await questions_from_library(client, next(iter(scope.collections), ""))
        if len(set(questions)) <= (total := sum(count for _, count in counts)):
            say(
                f"{counted(len(set(questions)), 'question')} for {total + 1:,} reports: "
                "a prefix cache will make the repeats look faster than new ones would be"
            )
        requests = (
            Report(
                question=q,
                mode=Mode.Value(f"MODE_{mode.upper()}"),
                scope=scope,
                allow_external=allow_external,
            )
            for q in cycle(questions)
        )
        warm_up = (await time_report(client, next(requests))).report
        if warm_up.HasField("failure"):
            raise FailedPrecondition(f"the first report failed: {warm_up.failure.message}")
        levels = []
        for at_once, count in counts:
            progress(f"Timing {counted(count, 'report')}, {at_once} at once")
            level = await measure_level(
                client,
                requests,
                concurrency=at_once,
                count=count,
                gpus=gpus,
                metrics_urls=metrics_urls or [],
            )
            if warm_up.writer.kind == Writer.KIND_EXTRACTIVE:
                level["reports_per_gpu_hour"] = None
            levels.append(level)
    writer = describe_writer(warm_up.writer) if warm_up.writer.kind else ""
    if output_format == "json":
        write(json.dumps({"writer": writer, "gpus": gpus, "levels": levels}, indent=2) + "\n")
    else:
        say(writer)
        _show(levels)


def _show(levels: list[dict[str, Any]]) -> None:
    rows = [
        [
            "–" if level[name] is None else format(level[name], spec)
            for name, (_, spec) in _COLUMNS.items()
        ]
        for level in levels
    ]
    write_table([[heading for heading, _ in _COLUMNS.values()], *rows])
    for level in levels:
        for cause, count in level["failures"].items():
            say(f"At {level['concurrency']} at once, {count:,} did not count: {cause}")
