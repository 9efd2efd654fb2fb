"""Keeps the index in step with the store."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from litbrief.retriever.embedder import Embedder
from litbrief.retriever.index import labels
from litbrief.retriever.index.base import (
    Entry,
    Generation,
    Index,
    IndexMissing,
    in_context,
    passage_key,
)
from litbrief.retriever.index.terms import terms
from litbrief.retriever.library import changes, generations
from litbrief.retriever.library.access import Row
from litbrief.retriever.tables import changes as notes
from litbrief.retriever.tables import contents, documents, passages
from litbrief.store.database import Database

_BATCH_DOCUMENTS = 2_000
_BATCH_PASSAGES = 5_000

# Documents' ids, each with its number of passages.
Batch = Mapping[int, int]


class _Snapshot(NamedTuple):
    generations: list[Generation]
    revisions: dict[int, int]
    entries_by_embedder: dict[str, list[Entry]]


class Indexer:
    def __init__(self, database: Database, index: Callable[[], Index], embedder: Embedder) -> None:
        self._database, self._index, self._embedder = database, index, embedder
        self._writing = asyncio.Lock()

    async def prepare(self) -> Generation:
        """The live generation. A library's first is made here, when its first paper comes."""
        async with self._writing:
            if (live := await self._database.read(generations.live)) is None:
                made = await self.create(live=True)
                if (live := await self._database.write(generations.add_first, made)) != made:
                    await self.drop(made)
        generations.require_embedder(live, self._embedder.name)
        return live

    async def create(self, *, live: bool) -> Generation:
        made = generations.new(self._embedder.name, await self._embedder.dimensions(), live=live)
        await asyncio.to_thread(lambda: self._index().create(made))
        return made

    async def drop(self, *dropped: Generation) -> None:
        for generation in dropped:
            await asyncio.to_thread(lambda each: self._index().drop(each), generation)

    async def catch_up(self, which: changes.Which) -> None:
        """Returns once the index has these changes."""
        while True:
            async with self._writing:
                if not (noted := await self._database.read(_noted, which)):
                    return
                await self.copy({note.document_id: note.passage_count for note in noted})
                await self._database.write(_strike_out, [note.id for note in noted])

    async def copy(self, batch: Batch, only: Generation | None = None) -> None:
        """Make these documents in the index what they are in the store, or absent from both."""
        while batch:
            snapshot = await self._database.read(_snapshot, batch)
            removed = [
                passage_key(document_id, position)
                for document_id in batch.keys() - snapshot.revisions.keys()
                for position in range(batch[document_id])
            ]
            for generation in [only] if only else snapshot.generations:
                entries = snapshot.entries_by_embedder[generation.embedder]
                await self._write(generation, entries, removed)
            # Had one changed meanwhile, our write might have undone another replica's later one.
            now = await self._database.read(_revisions, batch)
            batch = {d: batch[d] for d, was in snapshot.revisions.items() if now.get(d) != was}

    async def _write(
        self, generation: Generation, entries: list[Entry], removed: list[int]
    ) -> None:
        try:
            await asyncio.to_thread(lambda: self._index().write(generation, entries, removed))
        except Exception as error:
            listed = await self._database.read(generations.listed)
            replaced = generation.name not in [each.name for each in listed]
            # While a rebuild is under way, the new index is the one that must not miss a change.
            being_rebuilt = isinstance(error, IndexMissing) and len(listed) > 1
            if not (replaced or being_rebuilt):
                raise


def first_batch(rows: Sequence[Row]) -> Sequence[Row]:
    """As many documents as are comfortable in memory at once."""
    total = 0
    for taken, row in enumerate(rows, 1):
        if (total := total + row.passage_count) >= _BATCH_PASSAGES:
            return rows[:taken]
    return rows


def _noted(db: sa.Connection, which: changes.Which) -> Sequence[Row]:
    oldest = notes.select().where(which).order_by(notes.c.id).limit(_BATCH_DOCUMENTS)
    return first_batch(db.execute(oldest).all())


def _strike_out(db: sa.Connection, note_ids: list[int]) -> None:
    db.execute(notes.delete().where(notes.c.id.in_(note_ids)))


def _revisions(db: sa.Connection, batch: Batch) -> dict[int, int]:
    query = sa.select(documents.c.id, documents.c.revision).where(documents.c.id.in_(list(batch)))
    return {row.id: row.revision for row in db.execute(query)}


def _snapshot(db: sa.Connection, batch: Batch) -> _Snapshot:
    rows = db.execute(documents.select().where(documents.c.id.in_(list(batch))))
    found = {row.id: row for row in rows}
    marks = {
        row.id: labels.of_metadata(row.metadata)
        | {labels.collection(row.collection_id), labels.document(row.id)}
        for row in found.values()
    }
    for link in db.execute(contents.select().where(contents.c.document_id.in_(list(found)))):
        marks[link.document_id].add(labels.upload(link.upload_id))
    entries = defaultdict(list)
    for passage in db.execute(passages.select().where(passages.c.document_id.in_(list(found)))):
        row = found[passage.document_id]
        words = terms(in_context(row.metadata.title, passage.text))
        year = row.metadata.year or None
        entries[row.embedder].append(Entry(passage.key, words, marks[row.id], year, passage.vector))
    # Listed last: a rebuild that begins after this will itself find these documents as they are.
    return _Snapshot(generations.listed(db), {d: row.revision for d, row in found.items()}, entries)
