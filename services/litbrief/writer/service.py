"""The writer service: picks a writer for each request, and has its text checked."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import Any

from litbrief.errors import InvalidArgument
from litbrief.runtime.host import Host, Service
from litbrief.runtime.settings import load
from litbrief.v1.event_pb2 import Event
from litbrief.v1.report_pb2 import MODE_THINKING, Revision, Writer
from litbrief.v1.writer_pb2 import (
    DescribeBackendsRequest,
    DescribeBackendsResponse,
    SplitQuestionRequest,
    SplitQuestionResponse,
    WriteRequest,
)
from litbrief.writer import astabrief, followups
from litbrief.writer.backends import Backends
from litbrief.writer.brief import Brief, Composer
from litbrief.writer.checking import Checker, CheckerSettings
from litbrief.writer.diagnostics import Diagnostics
from litbrief.writer.events import Events
from litbrief.writer.extractive.writer import ExtractiveWriter
from litbrief.writer.fast import FastWriter, template_at_hand
from litbrief.writer.lookahead import Lookahead
from litbrief.writer.model.session import Model
from litbrief.writer.passages import passage_count
from litbrief.writer.settings import WriterSettings
from litbrief.writer.thinking.steps import split_question
from litbrief.writer.thinking.writer import ThinkingWriter


@asynccontextmanager
async def open_service(host: Host) -> AsyncIterator[Service]:
    settings = host.settings(WriterSettings)
    writing = WriterServicer(
        settings,
        backends := Backends(settings, host.vouchers),
        checker := Checker(host.settings(CheckerSettings)),
    )
    if not host.one_off:
        checker.warm()
    try:
        yield Service(
            {
                "WriterService": writing,
                "CheckService": checker,
                "DiagnosticsService": Diagnostics(settings, backends, checker),
            }
        )
    finally:
        checker.close()
        await backends.close()


def pull_models(overrides: Mapping[str, Any]) -> list[str]:
    """Fetches all that the writer would otherwise download on first need. Returns the names."""
    settings, pulled = load(WriterSettings, overrides), []
    if settings.prompt_profile == "astabrief" and not settings.prompt_file:
        astabrief.pull()
        pulled.append(f"AstaBrief's prompt ({astabrief.REQUIREMENT})")
    checker = Checker(load(CheckerSettings, overrides))
    try:
        return [*pulled, checker.pull()]
    finally:
        checker.close()


class WriterServicer:
    def __init__(self, settings: WriterSettings, backends: Backends, checker: Checker) -> None:
        self._settings, self._backends, self._checker = settings, backends, checker
        self._pulling = asyncio.Lock()
        self._template = template_at_hand(settings)

    async def DescribeBackends(
        self, request: DescribeBackendsRequest, context: object
    ) -> DescribeBackendsResponse:
        backends = self._backends
        endpoints = list({backends.fast, backends.thinking})
        found = await asyncio.gather(
            *(
                backends.describe(each, probe=request.probe, allow_external=request.allow_external)
                for each in endpoints
            )
        )
        of = dict(zip(endpoints, found, strict=True))
        return DescribeBackendsResponse(fast=of[backends.fast], thinking=of[backends.thinking])

    async def SplitQuestion(
        self, request: SplitQuestionRequest, context: object
    ) -> SplitQuestionResponse:
        backends = self._backends
        model = await backends.model(backends.thinking, allow_external=request.allow_external)
        self._checker.warm()
        return SplitQuestionResponse(sub_queries=await split_question(model, request.question))

    async def Write(self, request: WriteRequest, context: object) -> Events:
        lookahead = Lookahead(self._checker.judge)
        async with aclosing(lookahead.annotate(self._write(request, lookahead))) as events:
            async for event in events:
                yield event

    async def _write(self, request: WriteRequest, lookahead: Lookahead) -> Events:
        follows = request.HasField("parent") and request.revision.kind != Revision.KIND_REDO
        if follows and request.revision.kind in followups.BY_CODE:
            # The words stay those of the parent's writer, and no model need be up.
            yield Event(writer=request.parent.writer)
            events = followups.remove(request)
        elif not (follows or passage_count(request.sources)):
            raise InvalidArgument("there are no passages to write from", field="sources")
        else:
            rewrites = follows and request.revision.kind in followups.REWRITING
            writer, composer, model = await self._choose(request, lookahead, own_prompt=rewrites)
            yield Event(writer=writer)
            if rewrites:
                events = followups.rewrite(request, model)
            elif follows:
                events = followups.extend(request, composer)
            else:
                query = request.query or request.question
                events = composer.compose(Brief(request.question, query, request.sources))
        async with aclosing(events):
            async for event in events:
                yield event

    async def _choose(
        self, request: WriteRequest, lookahead: Lookahead, *, own_prompt: bool
    ) -> tuple[Writer, Composer, Model | None]:
        thinks = request.mode == MODE_THINKING
        endpoint = self._backends.thinking if thinks else self._backends.fast
        if not (thinks or endpoint):
            return Writer(kind=Writer.KIND_EXTRACTIVE), ExtractiveWriter(), None
        model = await self._backends.model(endpoint, allow_external=request.allow_external)
        writer = Writer(
            kind=Writer.KIND_THINKING if thinks else Writer.KIND_FAST,
            model=model.server.model,
            prompt_profile="generic" if thinks or own_prompt else self._settings.prompt_profile,
            external=model.endpoint.external,
        )
        composer: Composer
        if thinks or own_prompt:
            composer = ThinkingWriter(model, self._settings.thinking_parallel_calls, lookahead)
        else:
            generic = writer.prompt_profile == "generic"
            composer = FastWriter(model, await self._fast_template(), generic)
        self._checker.warm()
        return writer, composer, model

    async def _fast_template(self) -> str:
        async with self._pulling:
            self._template = self._template or await asyncio.to_thread(astabrief.pull)
        return self._template
