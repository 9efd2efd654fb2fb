"""Fetches hits from the store. The index may lag behind it, so access is checked again here."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from litbrief.retriever.index.base import document_of, in_context, position_of
from litbrief.retriever.library import access
from litbrief.retriever.library.access import Row
from litbrief.retriever.tables import documents, passages
from litbrief.v1.account_pb2 import Principal
from litbrief.v1.paper_pb2 import Passage, Source


@dataclass
class Hit:
    document: Row
    passage: Row
    score: float = 0

    @property
    def text(self) -> str:
        return in_context(self.document.metadata.title, self.passage.text)


def fetch(db: sa.Connection, user: Principal, keys: Sequence[int]) -> dict[int, Hit]:
    """Those that still exist and that `user` may still read, in the order of `keys`."""
    wanted = documents.c.id.in_({document_of(key) for key in keys})
    papers = {row.id: row for row in db.execute(access.visible(documents, user).where(wanted))}
    query = sa.select(*passages.c["key", "page", "section", "text"]).where(passages.c.key.in_(keys))
    found = {row.key: row for row in db.execute(query) if document_of(row.key) in papers}
    return {key: Hit(papers[document_of(key)], found[key]) for key in keys if key in found}


def by_paper(hits: Iterable[Hit], pinned: Collection[int]) -> list[Source]:
    """The best paper first, each with its passages in the order that it has them."""
    grouped = defaultdict(list)
    for hit in sorted(hits, key=lambda hit: -hit.score):
        grouped[hit.document.id].append(hit)
    return [
        Source(
            document=best.document.name,
            metadata=best.document.metadata,
            filename=best.document.filename,
            passages=map(_passage, sorted([best, *rest], key=lambda hit: hit.passage.key)),
            score=best.score,
            pinned=best.document.id in pinned,
            has_original=best.document.file_id is not None,
        )
        for best, *rest in grouped.values()
    ]


def _passage(hit: Hit) -> Passage:
    row = hit.passage
    position = position_of(row.key)
    return Passage(
        text=row.text, page=row.page, section=row.section, position=position, score=hit.score
    )
