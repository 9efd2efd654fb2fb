"""How fast a deployment writes, as its clients see it."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import httpx2
import numpy as np
from prometheus_client.parser import text_string_to_metric_families

from litbrief.client import AsyncClient
from litbrief.errors import FailedPrecondition
from litbrief.evaluation.scratch import scratch_report
from litbrief.reports.fold import apply
from litbrief.reports.references import blocks_of
from litbrief.v1.job_pb2 import STATE_SUCCEEDED
from litbrief.v1.library_pb2 import ListDocumentsRequest
from litbrief.v1.report_pb2 import Report

_DRAFTED = "vllm:spec_decode_num_draft_tokens_total"
_ACCEPTED = "vllm:spec_decode_num_accepted_tokens_total"


class Timing(NamedTuple):
    first_text: float
    whole: float
    # Why it does not count, if it does not.
    failure: str
    report: Report


async def questions_from_library(client: AsyncClient, collection: str) -> list[str]:
    """One for each of the newest papers, so that every question has evidence."""
    request = ListDocumentsRequest(collection=collection, page_size=1000)
    papers = (await client.library.ListDocuments(request)).documents
    titles = dict.fromkeys(paper.metadata.title for paper in papers if paper.metadata.title)
    if not titles:
        raise FailedPrecondition("the library has no paper with a title to ask about")
    return [f"What is known about this topic: {title}?" for title in titles]


async def time_report(client: AsyncClient, asked: Report) -> Timing:
    report, started, first_text = Report(), time.monotonic(), 0.0
    async with scratch_report(client, asked) as name:
        async for event in client.watch(name):
            apply(report, event)
            if not first_text and any(block.text for block in blocks_of(report)):
                first_text = time.monotonic() - started
        whole = time.monotonic() - started
    if report.state != STATE_SUCCEEDED:
        return Timing(first_text, whole, report.failure.message or "it was cancelled", report)
    return Timing(first_text, whole, "" if first_text else "it found no evidence", report)


async def measure_level(
    client: AsyncClient,
    requests: Iterator[Report],
    *,
    concurrency: int,
    count: int,
    gpus: float,
    metrics_urls: Sequence[str],
) -> dict[str, Any]:
    """Keeps `concurrency` reports under way until `count` have been asked for."""
    waiting, timings = islice(requests, count), list[Timing]()

    async def keep_asking() -> None:
        for asked in waiting:
            timings.append(await time_report(client, asked))

    before, started = await draft_tokens(metrics_urls), time.monotonic()
    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(concurrency):
                group.create_task(keep_asking())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    hours = (time.monotonic() - started) / 3600
    drafts = await draft_tokens(metrics_urls) - before
    good = [timing for timing in timings if not timing.failure]
    return {
        "concurrency": concurrency,
        "reports": len(good),
        "failures": dict(Counter(timing.failure for timing in timings if timing.failure)),
        **_percentiles("first_text", [timing.first_text for timing in good]),
        **_percentiles("whole_report", [timing.whole for timing in good]),
        "reports_per_gpu_hour": len(good) / hours / gpus,
        "draft_acceptance": drafts[_ACCEPTED] / drafts[_DRAFTED] if drafts[_DRAFTED] else None,
    }


async def draft_tokens(urls: Sequence[str]) -> Counter[str]:
    """vLLM's counters of speculative decoding, summed over servers and their engines."""
    totals: Counter[str] = Counter()
    for url in urls:
        try:
            async with httpx2.AsyncClient(trust_env=False) as http:
                page = (await http.get(url)).raise_for_status().text
            for family in text_string_to_metric_families(page):
                for sample in family.samples:
                    if sample.name in (_DRAFTED, _ACCEPTED):
                        totals[sample.name] += int(sample.value)
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            cause = getattr(error, "response", type(error).__name__)
            raise FailedPrecondition(f"--metrics-url gave no Prometheus metrics: {cause}") from None
    return totals


def _percentiles(name: str, seconds: list[float]) -> dict[str, float | None]:
    return {
        f"{name}_p{rank}_seconds": float(np.percentile(seconds, rank)) if seconds else None
        for rank in (50, 95)
    }
