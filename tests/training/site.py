"""A campus with a model, whose reports the data commands turn into examples."""

import asyncio
import json
import re
from contextlib import asynccontextmanager

from tests.gateway.conftest import share_the_examples
from tests.support.deployment import ADMIN_KEY, campus_in_process, litbrief
from tests.support.paced_model import PacedModel, restate


def write_report(prompt, body):
    """Fast's report, or any of Thinking's steps."""
    if "<section_references>" in prompt:
        return restate(prompt, 30)
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    if not schema:
        quoted = re.findall(r"^(\[P\d+\]).*\n(.*)\.$", prompt, re.MULTILINE)
        return "TLDR; In short.\n" + " ".join(f"{text} {key}." for key, text in quoted[:2])
    replies = {
        "queries": [],
        "sentences": [1],
        "title": "Findings",
        "sections": [{"heading": "Findings", "papers": [1, 2]}],
        "cells": [],
    }
    return json.dumps({name: replies.get(name, []) for name in schema["properties"]})


def write_badly(prompt, body):
    return "SECTION; Musings\nTLDR; Who knows.\nIt is all rather mysterious, on the whole.\n"


def prefer_citations(prompt, body):
    a, b = (prompt.partition(f"<report_{side}>")[2].partition("</report_")[0] for side in "ab")
    better = "A" if a.count("[") > b.count("[") else "B" if b.count("[") > a.count("[") else "tie"
    return json.dumps({"reason": "It cites more.", "better": better})


def quick(respond):
    return PacedModel(respond, speed=200)


@asynccontextmanager
async def campus_with_a_model(home, *, examples=True, **settings):
    with quick(write_report) as model:
        settings = {"home": home, "model_url": model.url} | settings
        async with campus_in_process(**settings) as campus:
            if examples:
                await share_the_examples(campus)
            campus.model = model
            yield campus


async def run(campus, *arguments, token=ADMIN_KEY, **settings):
    """A command against the campus, which has to go on serving meanwhile."""
    return await asyncio.to_thread(
        litbrief, *arguments, server=campus.address, token=token, **settings
    )


async def data(campus, *arguments, **settings):
    return json.loads((await run(campus, "data", *arguments, **settings)).stdout)


def pair_options(*servers):
    roles = "generator", "second-generator", "judge", "second-judge"
    return [f"--{role}-url={server.url}" for role, server in zip(roles, servers, strict=True)]


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
