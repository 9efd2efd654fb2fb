import json
from collections.abc import Sequence
from contextlib import AsyncExitStack, aclosing
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

import typer

from litbrief.cli import endpoints, options
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import one_line, progress_bar, say, write, write_table
from litbrief.client.connection import ClientSettings
from litbrief.errors import FailedPrecondition, InvalidArgument
from litbrief.evaluation import summary as summaries
from litbrief.evaluation.cases import Case, question_key, read_cases
from litbrief.evaluation.deepscholar import write_layout
from litbrief.evaluation.endpoints import endpoint_of, open_model
from litbrief.evaluation.folder import write_run
from litbrief.evaluation.judge import Judge
from litbrief.evaluation.judged import first_wins
from litbrief.evaluation.memo import Memo
from litbrief.evaluation.parallel import in_parallel, streamed
from litbrief.evaluation.run import Run, needs_deployment
from litbrief.evaluation.settings import EvaluationSettings
from litbrief.runtime.settings import load
from litbrief.text import counted
from litbrief.v1.report_pb2 import Mode, Report


@command
async def evaluate(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    folder: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Keep the run here, or resume it."),
    ] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Reports, or a run's folder, to compare.")
    ] = None,
    rubrics: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rubrics for the questions.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first so many.")] = None,
    check: Annotated[bool, typer.Option(help="Run the checker on reports from a file.")] = True,
    judge_url: endpoints.Url = None,
    judge_model: endpoints.Name = None,
    mode: Literal["fast", "thinking", "auto"] = "fast",
    collections: options.Collections = None,
    years: options.Years = None,
    model_url: endpoints.Url = None,
    model: endpoints.Name = None,
    allow_external: endpoints.AllowExternal = False,
    concurrency: endpoints.Concurrency = 4,
    deepscholar: Annotated[
        bool, typer.Option("--deepscholar", help="Also write DeepScholarBench's layout.")
    ] = False,
    output_format: options.ListFormat = "text",
    server: options.Server = None,
) -> None:
    """Measure the reports that a set of questions gets, or reports in AstaBench's format.

    FILE may be gzipped, and may also be the folder of an earlier run.
    """
    if deepscholar and not folder:
        raise InvalidArgument("--deepscholar needs -o FOLDER")
    cases = list(islice(read_cases(file), limit))
    rivals = _rivals(against, cases) if against else []
    _share_rubrics([*cases, *rivals], list(read_cases(rubrics)) if rubrics else [])
    settings = load(EvaluationSettings, {"judge_url": judge_url, "judge_model": judge_model})
    request = Report(
        mode=Mode.Value(f"MODE_{mode.upper()}"),
        scope=options.scope_of(collections, years, None, None),
        allow_external=allow_external,
    )
    memo = Memo(folder / "progress" if folder else None)

    async with AsyncExitStack() as stack:
        judge = client = None
        if settings.judge_url or judge_model:
            endpoint = endpoint_of("judge", settings, allow_external=allow_external)
            judge = Judge(await open_model(endpoint, stack), memo)
        if any(needs_deployment(case, checks=check) for case in (*cases, *rivals)):
            asks = any(case.unanswered for case in cases)
            services = ("intake", "retriever", "writer", "feedback") if asks else ("writer",)
            overrides = {"model_url": model_url, "model": model}
            client = await stack.enter_async_context(
                connect(server, *services, overrides=overrides)
            )
        deployment = [load(ClientSettings, {"server": server}).server, model_url, model]
        run = Run(memo, client, request, deployment, check, judge)
        summary = await _measure(run, cases, rivals, concurrency)

    if memo.reused:
        say(f"Resumed: {counted(memo.reused, 'result')} came from {memo.folder}")
    if folder:
        write_run(folder, cases, summary)
        if deepscholar and (unlinked := write_layout(folder / "deepscholar", cases)):
            say(f"DeepScholarBench will miss {counted(unlinked, 'cited paper')} with no arXiv id")
        say(f"Wrote {folder / 'summary.html'}")
    if not summary["reports"]:
        raise FailedPrecondition(f"no question got a report: {cases[0].failure}")
    if output_format == "json":
        write(json.dumps(summary, indent=2) + "\n")
    else:
        _show(summary)


def _rivals(path: Path, cases: Sequence[Case]) -> list[Case]:
    asked = {question_key(case.question) for case in cases if case.question}
    rivals = [c for c in read_cases(path) if c.response and question_key(c.question) in asked]
    if not rivals:
        raise InvalidArgument(f"{path} has no report on any of these questions")
    return rivals


def _share_rubrics(cases: Sequence[Case], given: Sequence[Case]) -> None:
    """Both sides of a comparison are graded by one rubric."""
    rubrics = {question_key(c.question): c.rubric for c in (*cases[::-1], *given) if c.rubric}
    rubrics.pop("", None)
    for case in cases:
        case.rubric = rubrics.get(question_key(case.question), case.rubric)
    if given and not any(case.rubric for case in cases):
        raise InvalidArgument("--rubrics has no rubric for any of these questions")


async def _measure(
    run: Run, cases: list[Case], rivals: list[Case], concurrency: int
) -> summaries.Summary:
    everything = list(enumerate([*cases, *rivals]))
    async with aclosing(in_parallel(run.evaluate, streamed(everything), concurrency)) as results:
        with progress_bar("Evaluating") as show:
            done = 0
            async for _ in results:
                show(done := done + 1, len(everything))
    summary, judge = summaries.summarise(cases), run.judge

    async def duel(pair: tuple[Case, Case]) -> float | None:
        ours, theirs = pair
        assert judge
        assert ours.response
        assert theirs.response
        return await first_wins(judge, ours.question, ours.response, theirs.response)

    if rivals:
        pairs, wins = summaries.paired(cases, rivals), None
        if judge:
            wins = [win async for win in in_parallel(duel, streamed(pairs), concurrency)]
        summary["comparison"] = summaries.compare(pairs, wins)
    return summary | (summaries.judge_faults(judge) if judge else {})


def _show(summary: summaries.Summary) -> None:
    differences = summary.get("comparison", {}).get("differences", {})
    rows = [("", "mean (95% interval)", "n", "less the other's" if differences else "")]
    for name, found in summary["intervals"].items():
        difference = summaries.describe(differences[name], "+") if name in differences else ""
        rows.append((name, summaries.describe(found), found["n"], difference))
    write_table(rows)
    write("\n" + "".join(f"{one_line(note)}\n" for note in summaries.notes(summary)))
