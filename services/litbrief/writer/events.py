"""Events that every writer sends."""

from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing

from litbrief.errors import Error
from litbrief.v1.event_pb2 import Event, Sources
from litbrief.v1.paper_pb2 import Source
from litbrief.v1.report_pb2 import Notice
from litbrief.writer.model.failures import CutShort
from litbrief.writer.parsing.parser import Parser

Events = AsyncGenerator[Event]


def sources_event(sources: Iterable[Source]) -> Event:
    return Event(sources=Sources(sources=sources))


def notice(kind: Notice.Kind.ValueType, message: str) -> Event:
    return Event(notice=Notice(kind=kind, message=message))


async def parsed(batches: AsyncGenerator[str], parser: Parser, what: str = "The report") -> Events:
    """A reply's events. One that ends early says so, and then fails if the server did."""
    ending: Exception | None = None
    try:
        async with aclosing(batches):
            async for batch in batches:
                for event in parser.feed(batch):
                    yield event
    except (CutShort, Error) as exception:
        ending = exception
    for event in parser.close():
        yield event
    if ending and parser.wrote_text:
        cause = "its server failed" if isinstance(ending, Error) else "it met its limit of tokens"
        yield notice(Notice.KIND_CUT_OFF, f"{what} is cut off: the model stopped when {cause}.")
    if isinstance(ending, Error):
        raise ending
