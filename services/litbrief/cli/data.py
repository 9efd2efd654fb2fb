import asyncio
import json
from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, aclosing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from litbrief.cli import endpoints, options
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import say, write
from litbrief.errors import InvalidArgument
from litbrief.evaluation.endpoints import endpoint_of, open_model
from litbrief.evaluation.judge import Judge
from litbrief.evaluation.parallel import in_parallel
from litbrief.evaluation.settings import EvaluationSettings
from litbrief.evaluation.summary import judge_faults
from litbrief.runtime.settings import load
from litbrief.training import dpo, sft
from litbrief.training.dataset import EXAMPLES_FILE, write_card, write_examples
from litbrief.training.fast_format import FastFormat, Turns
from litbrief.training.queries import CAUSES, Askers, exported, read_queries, screened, split_of
from litbrief.training.screening import judged_cause

app = typer.Typer()

Queries = Annotated[Path, typer.Argument(metavar="QUERIES", help="From `data queries`.")]
Folder = Annotated[
    Path, typer.Option("--output", "-o", metavar="FOLDER", help="For the examples and their card.")
]
Profile = Annotated[
    Literal["astabrief", "generic"] | None,
    typer.Option(help="The prompt that the new model will be served with."),
]
Share = Annotated[float | None, typer.Option(min=0, max=1)]


@app.command()
@command
async def queries(
    file: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", dir_okay=False)],
    testers: Annotated[
        list[str] | None,
        typer.Option("--tester", metavar="USER", help="Drop this user, or users such as 'ci-*'."),
    ] = None,
    most_in_a_day: Annotated[
        int, typer.Option(min=1, help="Whoever asks more in a day is taken for a bot.")
    ] = 100,
    dpo_share: Annotated[float, typer.Option(min=0, max=1, help="Set aside for DPO.")] = 0.2,
    judge_url: endpoints.Url = None,
    judge_model: endpoints.Name = None,
    allow_external: endpoints.AllowExternal = False,
    concurrency: endpoints.Concurrency = 4,
    server: options.Server = None,
) -> None:
    """List the opted-in questions that are fit to train on. A judge screens what the rules pass."""
    settings = load(EvaluationSettings, {"judge_url": judge_url, "judge_model": judge_model})
    dropped, kept = Counter(dict.fromkeys(CAUSES, 0)), Counter(sft=0, dpo=0)
    async with AsyncExitStack() as stack:
        judge = None
        if settings.judge_url or judge_model:
            endpoint = endpoint_of("judge", settings, allow_external=allow_external)
            judge = Judge(await open_model(endpoint, stack))
        client = await stack.enter_async_context(connect(server, "feedback"))
        askers = Askers(testers or [], most_in_a_day)
        questions = screened(exported(client, questions_only=True), askers, dropped)

        async def with_cause(question: str) -> tuple[str, str | None]:
            return question, await judged_cause(judge, question) if judge else None

        async def lines() -> AsyncGenerator[dict[str, str]]:
            async with aclosing(in_parallel(with_cause, questions, concurrency)) as results:
                async for question, cause in results:
                    if cause:
                        dropped[cause] += 1
                    else:
                        kept[split := split_of(question, dpo_share)] += 1
                        yield {"question": question, "split": split}

        await write_examples(file, lines())
    if not (kept.total() or dropped.total()):
        say("No user with a report has opted in, as `litbrief account consent on` does")
    _show({"kept": kept, "dropped": dropped} | (judge_faults(judge) if judge else {}))


@app.command("sft")
@command
async def make_sft(
    file: Queries,
    folder: Folder,
    min_density: Share = 0.25,
    min_diversity: Share = None,
    min_relevance: Share = None,
    max_output_input_ratio: Annotated[float | None, typer.Option(min=0)] = None,
    min_supported: Share = None,
    generate: Annotated[
        bool, typer.Option("--generate", help="Have Thinking answer the queries with no example.")
    ] = False,
    prompt_profile: Profile = None,
    allow_external: endpoints.AllowExternal = False,
    concurrency: endpoints.Concurrency = 4,
    server: options.Server = None,
) -> None:
    """Turn Thinking's reports into examples for Fast. A filter of 0 is off."""
    least = {
        "citation_density": min_density,
        "citation_diversity": min_diversity,
        "citation_relevance": min_relevance,
        "supported_share": min_supported,
    }
    filters = sft.Filters(least, most={"output_input_ratio": max_output_input_ratio})
    wanted = read_queries(file, "sft")
    examples = sft.Examples(await asyncio.to_thread(FastFormat, prompt_profile), filters, wanted)
    services = ["retriever", "feedback", *(["intake", "writer"] if generate else [])]
    async with connect(server, *services) as client:

        async def rows() -> AsyncGenerator[dict[str, Turns]]:
            parts = [examples.stored(exported(client))]
            if generate:
                request = await sft.thinking_request(client, allow_external=allow_external)
                parts.append(examples.generated(client, request, concurrency))
            for part in parts:
                async with aclosing(part):
                    async for example in part:
                        yield example

        counts = {
            "examples": await write_examples(folder / EXAMPLES_FILE, rows()),
            "queries_without_an_example": len(examples.wanted),
            "reports_dropped": examples.dropped,
            "written_by": examples.models,
        }
    settings = {"prompt_profile": examples.fast.profile, "filters": asdict(filters)}
    write_card(folder, "Reports for supervised fine-tuning", sft.ABOUT, settings, counts)
    _show(counts)


@app.command("dpo")
@command
async def make_dpo(
    file: Queries,
    folder: Folder,
    generator_url: endpoints.Url = None,
    generator_model: endpoints.Name = None,
    second_generator_url: endpoints.Url = None,
    second_generator_model: endpoints.Name = None,
    judge_url: endpoints.Url = None,
    judge_model: endpoints.Name = None,
    second_judge_url: endpoints.Url = None,
    second_judge_model: endpoints.Name = None,
    prompt_profile: Profile = None,
    allow_external: endpoints.AllowExternal = False,
    concurrency: endpoints.Concurrency = 4,
    server: options.Server = None,
) -> None:
    """Have two models write on each query, and keep the pairs on which two judges agree."""
    given = {
        "generator": (generator_url, generator_model),
        "second_generator": (second_generator_url, second_generator_model),
        "judge": (judge_url, judge_model),
        "second_judge": (second_judge_url, second_judge_model),
    }
    overrides = {f"{role}_url": url for role, (url, _) in given.items()}
    overrides |= {f"{role}_model": name for role, (_, name) in given.items()}
    settings = load(EvaluationSettings, overrides)
    places = [endpoint_of(role, settings, allow_external=allow_external) for role in given]
    wanted, passed = read_queries(file, "dpo"), read_queries(file, "sft", "dpo")
    fast = await asyncio.to_thread(FastFormat, prompt_profile)
    async with AsyncExitStack() as stack:
        models = [await open_model(place, stack) for place in places]
        judges = [Judge(model) for model in models[2:]]
        if len({(judge.model.server.api, judge.name) for judge in judges}) == 1:
            raise InvalidArgument(
                "the two judges are one model, so their agreement would say little"
            )
        pairs = dpo.Pairs(fast, models[:2], judges, wanted, passed)
        client = await stack.enter_async_context(connect(server, "retriever", "feedback"))
        rows = pairs.of(exported(client), concurrency)
        counts = {
            "examples": await write_examples(folder / EXAMPLES_FILE, rows),
            "queries_without_passages": len(pairs.wanted),
            "pairs_dropped": pairs.dropped,
            "chosen_from": dict(zip(given, pairs.wins, strict=False)),
            "judge": judge_faults(judges[0]),
            "second_judge": judge_faults(judges[1]),
            "agreement_with_users": pairs.agreement(),
        }
    names = {role: model.server.model for role, model in zip(given, models, strict=True)}
    write_card(
        folder,
        "Pairs of reports for DPO",
        dpo.ABOUT,
        {"prompt_profile": fast.profile} | names,
        counts,
    )
    _show(counts)


def _show(counts: object) -> None:
    write(json.dumps(counts, indent=2) + "\n")
