"""Choosing among the passages of several papers."""

from collections.abc import Sequence

from litbrief.text import counted
from litbrief.v1.event_pb2 import Event
from litbrief.v1.paper_pb2 import Source
from litbrief.v1.report_pb2 import Notice
from litbrief.writer.events import notice


def passage_count(sources: Sequence[Source]) -> int:
    return sum(len(source.passages) for source in sources)


def strongest(sources: Sequence[Source], count: int) -> list[Source]:
    """The papers with only their `count` best passages. A pinned paper's best is the last to go."""
    ranked = []
    for paper, source in enumerate(sources):
        order = sorted(enumerate(source.passages), key=lambda pair: -pair[1].score)
        ranked += [
            (not (source.pinned and rank == 0), -passage.score, paper, place)
            for rank, (place, passage) in enumerate(order)
        ]
    chosen = {(paper, place) for *_, paper, place in sorted(ranked)[:count]}
    kept = []
    for paper, source in enumerate(sources):
        copy = Source()
        copy.CopyFrom(source)
        del copy.passages[:]
        copy.passages.extend(
            p for place, p in enumerate(source.passages) if (paper, place) in chosen
        )
        if copy.passages:
            kept.append(copy)
    return kept


def merged(earlier: Sequence[Source], later: Sequence[Source]) -> list[Source]:
    """One source for each paper, with the passages of both lists in page order."""
    papers: dict[str, Source] = {}
    for source in (*earlier, *later):
        if (paper := papers.get(source.document)) is None:
            papers[source.document] = Source()
            papers[source.document].CopyFrom(source)
            continue
        have = {passage.position for passage in paper.passages}
        paper.passages.extend(each for each in source.passages if each.position not in have)
        paper.passages.sort(key=lambda passage: passage.position)
        paper.pinned |= source.pinned
    return list(papers.values())


def dropped_notices(found: Sequence[Source], given: Sequence[Source], context: int) -> list[Event]:
    total = passage_count(found)
    if not (dropped := total - passage_count(given)):
        return []
    message = (
        f"Left out the weakest {dropped} of {counted(total, 'passage')}, "
        f"to fit the model's context of {context:,} tokens."
    )
    return [notice(Notice.KIND_PASSAGES_DROPPED, message)]
