"""A follow-up streams a whole new version. Sections that it does not touch go out as they were."""

import time
from collections.abc import Iterable, Sequence
from contextlib import AsyncExitStack, aclosing
from functools import partial

from litbrief.errors import FailedPrecondition, InvalidArgument
from litbrief.reports.fold import fold
from litbrief.reports.sentences import statements
from litbrief.reports.steps import step
from litbrief.text import counted
from litbrief.v1.event_pb2 import Event
from litbrief.v1.paper_pb2 import Source
from litbrief.v1.report_pb2 import Block, Notice, Report, Revision, Section
from litbrief.v1.writer_pb2 import WriteRequest
from litbrief.writer import editing
from litbrief.writer.brief import Brief, Composer
from litbrief.writer.events import Events, notice, parsed, sources_event
from litbrief.writer.model.failures import empty_reply
from litbrief.writer.model.reply import Reply
from litbrief.writer.model.session import Model
from litbrief.writer.parsing.keys import Keys
from litbrief.writer.parsing.parser import Parser
from litbrief.writer.passages import merged, passage_count
from litbrief.writer.thinking import prompts
from litbrief.writer.thinking.sections import section_reply
from litbrief.writer.titles import title_for

BY_CODE = (Revision.KIND_DROP_SECTION, Revision.KIND_DROP_PAPER)
REWRITING = (Revision.KIND_SHORTEN, Revision.KIND_REWRITE)


async def remove(request: WriteRequest) -> Events:
    started, parent = time.monotonic(), request.parent
    if request.revision.kind == Revision.KIND_DROP_SECTION:
        named = _named_sections(request, default=())
        kept = [section for index, section in enumerate(parent.sections) if index not in named]
        sources, detail = list(parent.sources), f"removed {counted(len(named), 'section')}"
    else:
        documents = set(request.revision.documents)
        sources = [source for source in parent.sources if source.document not in documents]
        if not (count := len(parent.sources) - len(sources)):
            raise InvalidArgument("the report has no such paper", field="revision.documents")
        edited = (editing.without_papers(section, documents) for section in parent.sections)
        kept = [section for section in edited if section is not None]
        detail = f"removed {counted(count, 'paper')}, and what rested on nothing else"
    yield sources_event(sources)
    if not kept:
        yield notice(Notice.KIND_NO_EVIDENCE, "Nothing of the report is left.")
    for event in _unchanged(parent, kept):
        yield event
    yield step("revise", detail, started)


async def extend(request: WriteRequest, composer: Composer) -> Events:
    """Answers a further question, or adds a section or a paper, after what is there."""
    parent, brief = request.parent, _brief(request)
    held = _unchanged(parent, parent.sections)
    if not passage_count(request.sources):
        yield sources_event(parent.sources)
        yield notice(Notice.KIND_NO_EVIDENCE, "Nothing relevant was found, so nothing was added.")
    else:
        async with aclosing(composer.compose(brief)) as events:
            async for event in events:
                if event.HasField("sources"):
                    yield sources_event(merged(parent.sources, event.sources.sources))
                elif event.HasField("title"):  # what is new comes next
                    while held:
                        yield held.pop(0)
                else:
                    yield event
    for event in held:
        yield event


async def rewrite(request: WriteRequest, model: Model | None) -> Events:
    started, parent = time.monotonic(), request.parent
    shortens = request.revision.kind == Revision.KIND_SHORTEN
    if not (model or shortens):
        raise FailedPrecondition(
            "rewriting needs a model: set LITBRIEF_MODEL_URL (--model-url). Without one, a "
            "follow-up can ask more, shorten, and add or drop a section or a paper",
            reason="NO_MODEL",
        )
    named = _named_sections(request, default=range(len(parent.sections)))
    sources = merged(parent.sources, request.sources)
    keys = Keys(sources, short=True)
    yield sources_event(sources)
    yield Event(title=parent.title)
    async with AsyncExitStack() as running:
        replies = {
            index: await running.enter_async_context(_revised(request, index, sources, keys, model))
            for index in named
            if model
        }
        for index, section in enumerate(parent.sections):
            if index not in named:
                yield Event(section=section)
            elif not model:
                yield Event(section=editing.shortened(section))
            else:
                events = _replacing(section, replies[index], keys, model)
                async with aclosing(_if_shorter(section, events) if shortens else events) as new:
                    async for event in new:
                        yield event
    done = "shortened" if shortens else "rewrote"
    yield step("revise", f"{done} {counted(len(named), 'section')}", started)


def _brief(request: WriteRequest) -> Brief:
    parent, kind = request.parent, request.revision.kind
    topic = request.query or request.question
    written = [s.text for part in parent.sections for b in part.blocks for s in statements(b)]
    subject = parent.title or parent.question
    if kind == Revision.KIND_ADD_PAPER and request.sources:
        added = set(request.revision.documents)
        sources = [s for s in request.sources if s.document in added] or list(request.sources)
        names = [source.metadata.title or source.filename for source in sources]
        heading = f"From “{names[0]}”" if len(names) == 1 and names[0] else "From the added papers"
        # The parent's question may itself be an instruction, as "shorten it" is.
        question = parent.question if parent.version <= 1 and parent.question else subject
        for source in sources:
            source.pinned = True
        return Brief(question, question, sources, heading, written)
    question = topic if kind == Revision.KIND_ADD_SECTION else request.question
    question += f'\n\nAnswer this alone. It follows on from a report titled "{subject}".'
    return Brief(question, topic, request.sources, title_for(topic), written)


def _named_sections(request: WriteRequest, default: Iterable[int]) -> set[int]:
    named = set(request.revision.sections or default)
    if not named or not named.issubset(range(len(request.parent.sections))):
        raise InvalidArgument("the report has no such section", field="revision.sections")
    return named


def _unchanged(parent: Report, sections: Sequence[Section]) -> list[Event]:
    still_cut = parent.sections and parent.sections[-1] in sections
    notices = [each for each in parent.notices if still_cut and each.kind == Notice.KIND_CUT_OFF]
    return [
        *(Event(notice=each) for each in notices),
        Event(title=parent.title),
        *(Event(section=section) for section in sections),
    ]


def _revised(
    request: WriteRequest, index: int, sources: Sequence[Source], keys: Keys, model: Model
) -> Reply:
    parent, section = request.parent, request.parent.sections[index]
    cited = {citation.document for block in section.blocks for citation in block.citations}
    cited.update(source.document for source in request.sources)
    papers = {
        prompts.label(keys.of[source.document], source): [each.text for each in source.passages]
        for source in sources
        if source.document in cited
    }
    prompt = partial(
        prompts.revision,
        parent.title or parent.question,
        [each.title for each in parent.sections],
        heading=section.title,
        text=editing.as_written(section, keys.of),
        instruction=request.question,
    )
    return section_reply(model, papers, prompt)


async def _replacing(section: Section, reply: Reply, keys: Keys, model: Model) -> Events:
    parser = Parser(keys, section.title)
    async with aclosing(parsed(reply.batches(), parser, "The new section")) as events:
        async for event in events:
            yield event
    if not parser.wrote_text:
        raise empty_reply(model.endpoint)
    for block in section.blocks:
        if block.kind == Block.KIND_TABLE:
            yield Event(block=block)


async def _if_shorter(section: Section, events: Events) -> Events:
    """A model that is asked to shorten may not. Then the section is cut by code."""
    draft = fold(Report(), [event async for event in events])
    shorter = _length(draft.sections[0]) < _length(section) and not draft.notices
    yield Event(section=draft.sections[0] if shorter else editing.shortened(section))


def _length(section: Section) -> int:
    return sum(len(block.text) for block in section.blocks)
