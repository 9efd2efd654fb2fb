"""Adds verdicts to a writer's events while they flow."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Sequence
from typing import NamedTuple

from litbrief.reports.fold import apply
from litbrief.reports.sentences import PROSE, Segmenter, Statement
from litbrief.reports.statistics import statistics
from litbrief.runtime.telemetry import as_error
from litbrief.v1 import check_pb2
from litbrief.v1.check_pb2 import Judgement
from litbrief.v1.event_pb2 import Event, JudgedSentence
from litbrief.v1.report_pb2 import Block, Citation, Notice, Report, Section, Sentence
from litbrief.writer.checking.claims import Claim, Paper, verbatim

Judge = Callable[[Claim], Awaitable[Judgement]]


class _Placed(NamedTuple):
    section: int
    block: int
    statement: Statement


async def annotate(events: AsyncIterator[Event], judge: Judge) -> AsyncGenerator[Event]:
    annotation = _Annotation(judge)
    work = asyncio.create_task(annotation.run(events))
    work.add_done_callback(lambda _: annotation.out.put_nowait(None))
    try:
        while (event := await annotation.out.get()) is not None:
            yield event
        await work
    finally:
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)


class _Annotation:
    """One report. It has one claim with the model at a time, so reports take turns."""

    def __init__(self, judge: Judge) -> None:
        self.out: asyncio.Queue[Event | None] = asyncio.Queue()
        self._judge = judge
        self._report = Report()
        self._papers: dict[str, Paper] = {}
        self._waiting: asyncio.Queue[tuple[_Placed, Claim] | None] = asyncio.Queue()
        self._segmenter: Segmenter | None = None
        self._section = self._block = -1
        self._summary: list[_Placed] = []
        self._unchecked = False

    async def run(self, events: AsyncIterator[Event]) -> None:
        judging = asyncio.create_task(self._judge_waiting())
        failure = None
        try:
            try:
                async for event in events:
                    await self._pass_on(event)
            except Exception as error:
                failure = error
            self._close_section()
            self._waiting.put_nowait(None)
            await judging
        finally:
            judging.cancel()
            if isinstance(events, AsyncGenerator):
                await events.aclose()
        if self._report.sections or not failure:
            self._emit(Event(statistics=statistics(self._report)))
        if failure:
            raise failure

    def _emit(self, event: Event) -> None:
        apply(self._report, event)
        self.out.put_nowait(event)

    async def _pass_on(self, event: Event) -> None:
        change = event.WhichOneof("change")
        if change == "section":
            self._close_section()
            self._section, self._block = self._section + 1, -1
        blocks = [event.block] if change == "block" else event.section.blocks
        for block in blocks:
            await self._judge_cells(block)
        self._emit(event)
        for block in blocks:
            self._open_block(block)
        if change == "sources":
            sources = event.sources.sources
            self._papers = {s.document: Paper.of(s.document, s.passages) for s in sources}
        elif change == "citation" and self._segmenter:
            self._segmenter.cite(event.citation)
        elif change == "text" and self._segmenter:
            self._place(self._segmenter.write(event.text))

    def _open_block(self, block: Block) -> None:
        self._close_block()
        self._block += 1
        if block.kind in PROSE and not block.sentences:
            self._segmenter = Segmenter()
            for citation in block.citations:
                self._segmenter.cite(citation)
            self._place(self._segmenter.write(block.text))

    def _close_block(self) -> None:
        if self._segmenter:
            self._place(self._segmenter.close())
        self._segmenter = None

    def _close_section(self) -> None:
        """A summary cites nothing by design, so it answers to all that its section cites."""
        self._close_block()
        for placed in self._summary:
            self._settle(placed, _summed_up(self._report.sections[placed.section]))
        self._summary = []

    def _place(self, statements: list[Statement]) -> None:
        for statement in statements:
            placed = _Placed(self._section, self._block, statement)
            if self._kind(placed) == Block.KIND_SUMMARY and not statement.citations:
                self._summary.append(placed)
            else:
                self._settle(placed, statement.citations)

    def _kind(self, placed: _Placed) -> int:
        return self._report.sections[placed.section].blocks[placed.block].kind

    def _settle(self, placed: _Placed, citations: Sequence[Citation]) -> None:
        """Give the verdict at once, unless it takes the model."""
        statement = placed.statement
        offsets = {c.document: c.offset - statement.start for c in citations}
        if not statement.is_claim:
            self._record(placed, Judgement(verdict=check_pb2.VERDICT_NOT_A_CLAIM))
        elif not citations:
            self._record(placed, Judgement(verdict=check_pb2.VERDICT_UNCITED))
        elif any(c.kind != Citation.KIND_MEMORY and not self._known(c) for c in citations):
            self._record(placed, Judgement(verdict=check_pb2.VERDICT_UNKNOWN_SOURCE))
        elif any(c.kind == Citation.KIND_MEMORY for c in citations):
            self._record(placed, Judgement(verdict=check_pb2.VERDICT_MODEL_MEMORY))
        else:
            claim = Claim(
                statement.text,
                [self._papers[document] for document in offsets],
                list(offsets.values()) if statement.citations else (),
                may_be_part=self._kind(placed) == Block.KIND_QUOTE or statement.is_fragment,
            )
            # With several citations, the model must still say what each is good for.
            if (judgement := verbatim(claim)) and len(claim.offsets) < 2:
                self._record(placed, judgement)
            else:
                self._waiting.put_nowait((placed, claim))

    def _known(self, citation: Citation) -> bool:
        return citation.kind == Citation.KIND_SOURCE and citation.document in self._papers

    def _record(self, placed: _Placed, judgement: Judgement) -> None:
        section, block, statement = placed
        documents = dict.fromkeys(c.document for c in statement.citations if self._known(c))
        sentence = Sentence(
            start=statement.start, end=statement.end, documents=documents, judgement=judgement
        )
        self._emit(Event(sentence=JudgedSentence(section=section, block=block, sentence=sentence)))

    async def _judge_waiting(self) -> None:
        while waiting := await self._waiting.get():
            placed, claim = waiting
            self._record(placed, await self._judged(claim))

    async def _judge_cells(self, block: Block) -> None:
        for row in block.table.rows:
            for cell in row.cells:
                if not cell.text or cell.judgement.verdict:
                    continue
                paper = Paper(row.document, cell.judgement.evidence)
                claim = Claim(cell.text, [paper], may_be_part=True)
                if not paper.sentences:
                    cell.judgement.verdict = check_pb2.VERDICT_UNCITED
                    continue
                judgement = verbatim(claim) or await self._judged(claim)
                judgement.ClearField("evidence")
                cell.judgement.MergeFrom(judgement)

    async def _judged(self, claim: Claim) -> Judgement:
        try:
            return await self._judge(claim)
        except Exception as error:
            if not self._unchecked:
                self._unchecked = True
                message = f"Some sentences were not checked: {as_error(error)}"
                self._emit(Event(notice=Notice(kind=Notice.KIND_UNCHECKED, message=message)))
            return verbatim(claim) or Judgement(verdict=check_pb2.VERDICT_UNCHECKED)


def _summed_up(section: Section) -> list[Citation]:
    """The section's real citations; where it has none, what stands in for them."""
    citations = [citation for block in section.blocks for citation in block.citations]
    return [c for c in citations if c.kind == Citation.KIND_SOURCE] or citations
