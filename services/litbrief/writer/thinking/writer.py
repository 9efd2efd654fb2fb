import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, aclosing
from functools import partial
from typing import TypeVar

from litbrief.errors import Error
from litbrief.reports.steps import step
from litbrief.text import counted
from litbrief.v1.event_pb2 import Event
from litbrief.v1.paper_pb2 import Source
from litbrief.v1.report_pb2 import Block, Notice, Row, Table
from litbrief.writer.brief import Brief
from litbrief.writer.events import Events, notice, parsed, sources_event
from litbrief.writer.lookahead import Lookahead
from litbrief.writer.model.failures import empty_reply
from litbrief.writer.model.reply import Reply
from litbrief.writer.model.session import Model
from litbrief.writer.parsing.keys import Keys
from litbrief.writer.parsing.parser import Parser
from litbrief.writer.thinking import prompts, steps
from litbrief.writer.thinking.asking import BadReply
from litbrief.writer.thinking.sections import section_reply
from litbrief.writer.thinking.steps import Outline, Part

T = TypeVar("T")

_MOST_ROWS = 12
_PINNED_QUOTES = 3


class ThinkingWriter:
    """Writes one report."""

    def __init__(self, model: Model, parallel_calls: int, lookahead: Lookahead) -> None:
        self._model, self._lookahead = model, lookahead
        self._turns = asyncio.Semaphore(parallel_calls)
        # The papers that have something to say, with their quotes.
        self._papers: list[Source] = []
        self._quotes: list[list[str]] = []

    async def compose(self, brief: Brief) -> Events:
        yield sources_event(brief.sources)
        for event in await self._select(brief):
            yield event
        if not self._papers:
            message = "The model found nothing in the passages that bears on the question."
            yield notice(Notice.KIND_NO_EVIDENCE, message)
            yield Event(title=brief.title)
            return
        outline, events = await self._outline(brief)
        for event in events:
            yield event
        yield Event(title=outline.title or brief.title)
        async with aclosing(self._sections(brief, outline.parts)) as written:
            async for event in written:
                yield event

    async def _select(self, brief: Brief) -> list[Event]:
        started = time.monotonic()
        select = partial(steps.select_quotes, self._model, brief.question)
        chosen = await self._for_each(brief.sources, select)
        failures = [outcome for outcome in chosen if isinstance(outcome, Error)]
        if len(failures) == len(chosen):
            raise failures[0]
        for source, outcome in zip(brief.sources, chosen, strict=True):
            quotes = [] if isinstance(outcome, Error) else outcome
            if source.pinned and not quotes:
                quotes = [each.text for each in steps.sentences_of(source)[:_PINNED_QUOTES]]
            if quotes:
                self._papers.append(source)
                self._quotes.append(quotes)
        total = counted(sum(map(len, self._quotes)), "quote")
        detail = f"{total} from {len(self._papers)} of {counted(len(chosen), 'paper')}"
        return [*_failed("Quotes could not be chosen", failures), step("select", detail, started)]

    async def _outline(self, brief: Brief) -> tuple[Outline, list[Event]]:
        started, everything = time.monotonic(), list(range(len(self._papers)))
        if brief.heading is not None:
            return Outline("", [Part(brief.heading, everything)]), []
        try:
            outline = await steps.plan(self._model, brief.question, self._quoted(everything))
        except BadReply as error:
            failed = notice(Notice.KIND_STEP_FAILED, f"The report is one section, as {error}.")
            return Outline("", [Part("Findings", everything)]), [failed]
        used = {paper for part in outline.parts for paper in part.papers}
        outline.parts[0].papers.extend(
            paper for paper in everything if self._papers[paper].pinned and paper not in used
        )
        return outline, [step("outline", counted(len(outline.parts), "section"), started)]

    async def _sections(self, brief: Brief, parts: Sequence[Part]) -> Events:
        """All are written at once, tables too, and handed on in reading order."""
        started, keys, written = time.monotonic(), Keys(self._papers, short=True), 0
        async with AsyncExitStack() as running:
            replies = [
                await running.enter_async_context(self._reply(brief, parts, part)) for part in parts
            ]
            tables = [asyncio.create_task(self._table(brief, part)) for part in parts]
            previews = [
                asyncio.create_task(self._preview(brief, reply, Parser(keys, part.heading)))
                for part, reply in zip(parts[1:], replies[1:], strict=True)
            ]
            for task in (*tables, *previews):
                running.callback(task.cancel)
            for part, reply, table in zip(parts, replies, tables, strict=True):
                parser, what = Parser(keys, part.heading), f"The section “{part.heading}”"
                try:
                    async with aclosing(parsed(reply.batches(), parser, what)) as events:
                        async for event in events:
                            yield event
                except BadReply:
                    pass
                except Error:
                    if written and not parser.wrote_text:
                        yield notice(
                            Notice.KIND_CUT_OFF, "The report is cut off: its server failed."
                        )
                    raise
                written += parser.wrote_text
                missing = notice(Notice.KIND_STEP_FAILED, f"{what} could not be written.")
                for event in await table if parser.wrote_text else [missing]:
                    yield event
        if not written:
            raise empty_reply(self._model.endpoint)
        yield step("write", f"{counted(written, 'section')} at once", started)

    async def _preview(self, brief: Brief, reply: Reply, parser: Parser) -> None:
        await self._lookahead.preview(brief.sources, parsed(reply.batches(peek=True), parser))

    def _reply(self, brief: Brief, parts: Sequence[Part], part: Part) -> Reply:
        headings = [each.heading for each in parts]
        prompt = partial(
            prompts.section,
            brief.question,
            headings,
            heading=part.heading,
            as_list=bool(part.columns),
        )
        return section_reply(self._model, self._quoted(part.papers), prompt)

    async def _table(self, brief: Brief, part: Part) -> list[Event]:
        papers = [self._papers[index] for index in part.papers[:_MOST_ROWS]]
        if not part.columns or len(papers) < 2:
            return []
        started = time.monotonic()
        fill = partial(steps.fill_row, self._model, brief.question, part.columns)
        outcomes = await self._for_each(papers, fill)
        failures = [outcome for outcome in outcomes if isinstance(outcome, Error)]
        events = _failed("A table's row could not be filled", failures)
        table = _filled(part.columns, [row for row in outcomes if isinstance(row, Row)])
        if len(table.rows) > 1:
            size = f"{counted(len(table.rows), 'paper')}, {counted(len(table.columns), 'column')}"
            events += [Event(block=Block(kind=Block.KIND_TABLE, table=table))]
            events += [step("table", size, started)]
        return events

    def _quoted(self, papers: Sequence[int]) -> dict[str, list[str]]:
        return {prompts.label(f"[P{i + 1}]", self._papers[i]): self._quotes[i] for i in papers}

    async def _for_each(
        self, papers: Sequence[Source], work: Callable[[Source], Awaitable[T]]
    ) -> list[T | Error]:
        async def one(paper: Source) -> T | Error:
            async with self._turns:
                try:
                    return await work(paper)
                except Error as error:
                    return error

        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(one(paper)) for paper in papers]
        return [task.result() for task in tasks]


def _failed(what: str, failures: Sequence[Error]) -> list[Event]:
    if not failures:
        return []
    message = f"{what} for {counted(len(failures), 'paper')}: {failures[0]}."
    return [notice(Notice.KIND_STEP_FAILED, message)]


def _filled(columns: Sequence[str], rows: Sequence[Row]) -> Table:
    """The table without its empty rows and columns."""
    used = [i for i in range(len(columns)) if any(row.cells[i].text for row in rows)]
    return Table(
        columns=[columns[i] for i in used],
        rows=[
            Row(document=row.document, cells=[row.cells[i] for i in used])
            for row in rows
            if any(cell.text for cell in row.cells)
        ],
    )
