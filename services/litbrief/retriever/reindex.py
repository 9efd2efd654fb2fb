"""Builds a new index from the store while the old one serves, and then switches."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress

import sqlalchemy as sa

from litbrief.errors import Error
from litbrief.retriever.embedder import Embedder
from litbrief.retriever.index.base import in_context
from litbrief.retriever.indexer import Indexer, first_batch
from litbrief.retriever.library import changes, generations
from litbrief.retriever.library.access import Row
from litbrief.retriever.tables import documents, passages
from litbrief.store.database import Database
from litbrief.v1.library_pb2 import ReindexResponse

_PAGE = 1_000


async def reindex(
    database: Database, indexer: Indexer, embedder: Embedder
) -> AsyncGenerator[ReindexResponse]:
    """From the moment it is listed, the new generation also gets every change as it is made."""
    new, count, last_id = await indexer.create(live=False), 0, 0
    try:
        await indexer.drop(*await database.write(generations.begin_rebuild, new))
        total = await database.read(passage_total)
        yield ReindexResponse(total_count=total)
        while rows := await database.read(_after, last_id):
            await _embed_anew(database, embedder, rows, new.dimensions)
            await indexer.copy({row.id: row.passage_count for row in rows}, only=new)
            count, last_id = count + sum(row.passage_count for row in rows), rows[-1].id
            yield ReindexResponse(indexed_count=count, total_count=max(total, count))
        replaced = await database.write(generations.switch_to, new)
    except BaseException:
        with suppress(Error):
            if await asyncio.shield(database.write(generations.abandon, new)):
                await indexer.drop(new)
        raise
    await indexer.drop(*replaced)
    # Replicas with the old embedder could add papers until the switch.
    while rows := await database.read(_after, 0, documents.c.embedder != embedder.name):
        await _embed_anew(database, embedder, rows, new.dimensions)
        await indexer.copy({row.id: row.passage_count for row in rows})
    yield ReindexResponse(indexed_count=count, total_count=count)


def passage_total(db: sa.Connection) -> int:
    return int(db.scalar(sa.select(sa.func.sum(documents.c.passage_count))) or 0)


async def _embed_anew(
    database: Database, embedder: Embedder, rows: Sequence[Row], dimensions: int
) -> None:
    """Only vectors from another embedder are made again."""
    outdated = {
        row.id: row.metadata.title
        for row in rows
        if row.embedder != embedder.name or row.dimensions != dimensions
    }
    if not outdated:
        return
    query = passages.select().where(passages.c.document_id.in_(list(outdated)))
    found = await database.read(lambda db: db.execute(query).all())
    vectors = await embedder.passages([in_context(outdated[p.document_id], p.text) for p in found])

    def store(db: sa.Connection) -> None:
        these = documents.update().where(documents.c.id.in_(list(outdated)))
        db.execute(these.values(embedder=embedder.name, revision=documents.c.revision + 1))
        if found:
            db.execute(
                passages.update().where(passages.c.key == sa.bindparam("of")),
                [{"of": p.key, "vector": vector} for p, vector in zip(found, vectors, strict=True)],
            )

    await database.write(store)


def _after(db: sa.Connection, last_id: int, *which: changes.Which) -> Sequence[Row]:
    length = sa.select(sa.func.length(passages.c.vector)).where(
        passages.c.document_id == documents.c.id
    )
    query = sa.select(documents, length.limit(1).scalar_subquery().label("dimensions"))
    query = query.where(documents.c.id > last_id, *which).order_by(documents.c.id).limit(_PAGE)
    return first_batch(db.execute(query).all())
