"""Changes to a finished section that are made by code. Each returns a new section."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from litbrief.reports.sentences import Statement, statements
from litbrief.v1.check_pb2 import VERDICT_SUPPORTED
from litbrief.v1.report_pb2 import Block, Citation, Emphasis, Section, Sentence, Table

_BODY = (Block.KIND_PARAGRAPH, Block.KIND_ITEM, Block.KIND_QUOTE, Block.KIND_TABLE)


def without_papers(section: Section, documents: Collection[str]) -> Section | None:
    """None if nothing is left. Blocks that change lose their verdicts, and are checked again."""
    blocks = [_without_papers(block, documents) for block in section.blocks]
    if blocks == list(section.blocks):
        return section
    edited = _tidied(section.title, blocks)
    had_citations = any(block.citations for block in section.blocks)
    left = any(block.citations or block.table.rows for block in edited.blocks)
    return edited if left or (edited.blocks and not had_citations) else None


def shortened(section: Section) -> Section:
    """About half as long: the summary, and the supported sentences that open their paragraphs."""
    ranked = sorted(
        (not _supported(block, statement), place, index)
        for index, block in enumerate(section.blocks)
        if block.kind in _BODY
        for place, statement in enumerate(statements(block))
    )
    kept = {(index, place) for _, place, index in ranked[: max(1, len(ranked) // 2)]}
    blocks = [
        _keeping(block, [s for place, s in enumerate(statements(block)) if (index, place) in kept])
        if block.kind in _BODY and block.text
        else block
        for index, block in enumerate(section.blocks)
    ]
    return _tidied(section.title, blocks)


def as_written(section: Section, keys: Mapping[str, str]) -> str:
    """The section in the form that a model writes."""
    lines = []
    for block in section.blocks:
        text = block.text
        for citation in reversed(block.citations):
            marker = keys.get(citation.document, "(LLM Memory)")
            text = f"{text[: citation.offset]} {marker}{text[citation.offset :]}"
        prefixes = {Block.KIND_SUMMARY: "TLDR; ", Block.KIND_ITEM: "- ", Block.KIND_HEADING: "### "}
        lines += ["  " * block.depth + prefixes.get(block.kind, "") + text] if text else []
    return "\n".join(lines)


def _without_papers(block: Block, documents: Collection[str]) -> Block:
    if block.kind == Block.KIND_TABLE:
        rows = [row for row in block.table.rows if row.document not in documents]
        return Block(kind=block.kind, table=Table(columns=block.table.columns, rows=rows))
    mentioned = {citation.document for citation in block.citations}
    for sentence in block.sentences:
        mentioned.update(evidence.document for evidence in sentence.judgement.evidence)
        mentioned.update(part.document for part in sentence.judgement.contributions)
    if mentioned.isdisjoint(documents):
        return block
    kept = []
    for statement in statements(block):
        left = tuple(c for c in statement.citations if c.document not in documents)
        # A summary cites nothing, so it rests on the paper that its evidence came from.
        rests_on = [c.document for c in statement.citations] or [
            evidence.document for evidence in _judged(block, statement).judgement.evidence[:1]
        ]
        if not rests_on or not set(rests_on).issubset(documents):
            kept.append(statement._replace(citations=left))
    return _keeping(block, kept, changed=True)


def _keeping(block: Block, kept: Sequence[Statement], *, changed: bool = False) -> Block:
    if not changed and len(kept) == len(statements(block)):
        return block
    edited = Block(kind=block.kind, depth=block.depth, ordinal=block.ordinal)
    for statement, following in zip(kept, [*kept[1:], None], strict=False):
        edited.text += " " if edited.text else ""
        shift = len(edited.text) - statement.start
        edited.text += statement.text
        # A sentence that leaned on the citation of one that has gone now carries it itself.
        if statement.cites or not following or following.citations != statement.citations:
            end = statement.start + len(statement.text.rstrip(".!?"))
            for citation in statement.citations:
                place = citation.offset if statement.cites else end
                place = min(max(place, statement.start), statement.end)
                edited.citations.append(_moved(citation, place + shift))
        edited.emphases.extend(
            Emphasis(start=span.start + shift, end=span.end + shift, strong=span.strong)
            for span in block.emphases
            if statement.start <= span.start and span.end <= statement.end
        )
    return edited


def _moved(citation: Citation, offset: int) -> Citation:
    moved = Citation()
    moved.CopyFrom(citation)
    moved.offset = offset
    return moved


def _judged(block: Block, statement: Statement) -> Sentence:
    return next((each for each in block.sentences if each.start == statement.start), Sentence())


def _supported(block: Block, statement: Statement) -> bool:
    return _judged(block, statement).judgement.verdict == VERDICT_SUPPORTED


def _tidied(title: str, blocks: Iterable[Block]) -> Section:
    """Without empty blocks or headings over nothing, and with lists numbered afresh."""
    filled = [block for block in blocks if block.text or block.table.rows]
    section, counts = Section(title=title), dict[int, int]()
    for block, following in zip(filled, [*filled[1:], None], strict=False):
        if block.kind == Block.KIND_HEADING and (not following or following.kind == block.kind):
            continue
        section.blocks.append(block)
        if block.kind != Block.KIND_ITEM:
            counts = {} if block.kind == Block.KIND_HEADING else counts
        elif block.ordinal:
            counts = {depth: count for depth, count in counts.items() if depth <= block.depth}
            counts[block.depth] = min(block.ordinal, counts.get(block.depth, 0) + 1)
            section.blocks[-1].ordinal = counts[block.depth]
    return section
