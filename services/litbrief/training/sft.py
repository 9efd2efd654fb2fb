"""Thinking's reports as examples of what Fast should write in one call."""

from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterable
from contextlib import aclosing
from dataclasses import dataclass, field

from litbrief.client import AsyncClient
from litbrief.client.asynchronous import pages
from litbrief.errors import FailedPrecondition
from litbrief.evaluation.parallel import in_parallel
from litbrief.evaluation.scratch import write_scratch
from litbrief.runtime.status import from_failure
from litbrief.training.fast_format import FastFormat, Turns, completion, flaw
from litbrief.training.queries import exported, fingerprint
from litbrief.v1.export_pb2 import ExportedReport
from litbrief.v1.job_pb2 import STATE_SUCCEEDED
from litbrief.v1.library_pb2 import ListCollectionsRequest
from litbrief.v1.paper_pb2 import Scope
from litbrief.v1.report_pb2 import MODE_THINKING, Report, Statistics, Writer

ABOUT = (
    "Each example is Fast's prompt for a question and its passages, and the report that Thinking "
    "wrote from them, in TRL's conversational prompt-completion format."
)


@dataclass(frozen=True)
class Filters:
    """Bounds on a report's statistics, by their names. One that is unknown passes no bound."""

    least: dict[str, float | None]
    most: dict[str, float | None]

    def failed_by(self, statistics: Statistics) -> str | None:
        known = {found.name: value for found, value in statistics.ListFields()}
        for bounds, sign in ((self.least, 1), (self.most, -1)):
            for name, bound in bounds.items():
                if bound and (name not in known or sign * known[name] < sign * bound):
                    return name
        return None


@dataclass
class Examples:
    """Memory holds one report at a time, and a fingerprint for each query."""

    fast: FastFormat
    filters: Filters
    # The queries that have no example yet.
    wanted: set[int]
    dropped: Counter[str] = field(default_factory=Counter)
    # The Thinking models whose reports were kept.
    models: Counter[str] = field(default_factory=Counter)

    async def stored(
        self, export: AsyncIterable[ExportedReport]
    ) -> AsyncGenerator[dict[str, Turns]]:
        async for each in export:
            report = each.report
            self.fast.confirm(report.writer)
            if report.writer.kind != Writer.KIND_THINKING:
                continue
            if fingerprint(report.question) not in self.wanted:
                continue
            cause = "withheld" if each.withheld else "disliked" if each.disliked else None
            if example := self._example(report, cause):
                yield example

    async def generated(
        self, client: AsyncClient, asked: Report, concurrency: int
    ) -> AsyncGenerator[dict[str, Turns]]:
        """Has Thinking answer the queries that are still wanted."""

        async def questions() -> AsyncGenerator[str]:
            waiting = set(self.wanted)
            async for each in exported(client, questions_only=True):
                if (key := fingerprint(each.report.question)) in waiting:
                    waiting.remove(key)
                    yield each.report.question

        async def think(question: str) -> Report:
            request = Report(question=question)
            request.MergeFrom(asked)
            return await write_scratch(client, request)

        async with aclosing(in_parallel(think, questions(), concurrency)) as reports:
            async for report in reports:
                if report.failure.reason in ("NO_MODEL", "EXTERNAL_NOT_ALLOWED"):
                    raise from_failure(report.failure)
                cause = None if report.state == STATE_SUCCEEDED else "failed"
                if example := self._example(report, cause):
                    yield example

    def _example(self, report: Report, cause: str | None) -> dict[str, Turns] | None:
        if cause := cause or flaw(report) or self.filters.failed_by(report.statistics):
            self.dropped[cause] += 1
            return None
        self.wanted.discard(fingerprint(report.question))
        self.models[report.writer.model] += 1
        return {"prompt": self.fast.prompt(report), "completion": completion(report)}


async def thinking_request(client: AsyncClient, *, allow_external: bool) -> Report:
    """Over the campus-wide collections alone: whoever exports may read private ones too."""
    listing = pages(client.library.ListCollections, ListCollectionsRequest())
    names = [c.name async for page in listing for c in page.collections if c.campus_wide]
    if not names:
        raise FailedPrecondition(
            "--generate writes from campus-wide collections, and there is none"
        )
    return Report(mode=MODE_THINKING, scope=Scope(collections=names), allow_external=allow_external)
