"""Judges sentences that are written but wait for their turn, so that their verdicts are ready."""

import asyncio
from collections.abc import Hashable, Sequence
from contextlib import aclosing, suppress

from litbrief.errors import Error
from litbrief.v1.check_pb2 import Judgement
from litbrief.v1.paper_pb2 import Source
from litbrief.writer.checking import stream
from litbrief.writer.checking.claims import Claim
from litbrief.writer.events import Events, sources_event


class Lookahead:
    """The checking of one report. It changes when a verdict is known, and never what it is."""

    def __init__(self, judge: stream.Judge) -> None:
        self._judge = judge
        self._ahead: dict[Hashable, asyncio.Task[Judgement]] = {}
        # As without looking ahead, a report has one claim with the model at a time.
        self._turn = asyncio.Lock()

    async def annotate(self, events: Events) -> Events:
        try:
            async with aclosing(stream.annotate(events, self._judged)) as annotated:
                async for event in annotated:
                    yield event
        finally:
            for task in self._ahead.values():
                task.cancel()

    async def preview(self, sources: Sequence[Source], section: Events) -> None:
        async def events() -> Events:
            yield sources_event(sources)
            async with aclosing(section):
                async for event in section:
                    yield event

        with suppress(Error):  # it is raised again when the section's turn comes
            async with aclosing(stream.annotate(events(), self._judged_ahead)) as annotated:
                async for _ in annotated:
                    pass

    async def _judged_ahead(self, claim: Claim) -> Judgement:
        if (key := _key(claim)) not in self._ahead:
            self._ahead[key] = asyncio.create_task(self._in_turn(claim))
        return await asyncio.shield(self._ahead[key])

    async def _judged(self, claim: Claim) -> Judgement:
        return await (self._ahead.get(_key(claim)) or self._in_turn(claim))

    async def _in_turn(self, claim: Claim) -> Judgement:
        async with self._turn:
            return await self._judge(claim)


def _key(claim: Claim) -> Hashable:
    documents = tuple(paper.document for paper in claim.papers)
    return claim.text, documents, tuple(claim.offsets), claim.may_be_part
