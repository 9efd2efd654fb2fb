import asyncio
import time

from litbrief.reports.steps import step
from litbrief.text import counted
from litbrief.v1.event_pb2 import Event
from litbrief.v1.report_pb2 import Block, Citation, Notice, Section
from litbrief.writer.brief import Brief
from litbrief.writer.events import Events, notice, sources_event
from litbrief.writer.extractive.quotes import Quote, quotes_for
from litbrief.writer.extractive.themes import Theme, arrange, varied

_ONE_SECTION_SIZE = 5


class ExtractiveWriter:
    async def compose(self, brief: Brief) -> Events:
        started = time.monotonic()
        yield sources_event(brief.sources)
        themes = await asyncio.to_thread(_themes, brief)
        if not themes:
            yield notice(Notice.KIND_NO_EVIDENCE, "The papers have nothing more to quote on this.")
        yield Event(title=brief.title)
        for theme in themes:
            yield Event(section=Section(title=theme.heading))
            for quote in theme.quotes:
                yield Event(block=_block(quote))
        quoted = [quote.document for theme in themes for quote in theme.quotes]
        detail = f"{counted(len(quoted), 'quotation')} from {counted(len(set(quoted)), 'paper')}"
        yield step("write", detail, started)


def _themes(brief: Brief) -> list[Theme]:
    quotes = quotes_for(brief.query, brief.sources, brief.written)
    if brief.heading is None:
        return arrange(quotes, brief.query)
    return [Theme(brief.heading, varied(quotes, _ONE_SECTION_SIZE))] if quotes else []


def _block(quote: Quote) -> Block:
    cited = Citation(kind=Citation.KIND_SOURCE, offset=len(quote.text), document=quote.document)
    return Block(kind=Block.KIND_QUOTE, text=quote.text, citations=[cited])
