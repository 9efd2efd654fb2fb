"""Stores a batch of an upload's papers, together with the checkpoint that follows them."""

import time
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from litbrief.reading import Paper, is_bulk
from litbrief.reading.fields import overlaid
from litbrief.retriever import tables
from litbrief.retriever.index.base import passage_key
from litbrief.retriever.library import (
    changes,
    documents,
    duplicates,
    files,
    generations,
    quota,
    uploads,
)
from litbrief.retriever.library.access import Row
from litbrief.store.columns import new_name
from litbrief.store.jobs import Jobs, Lease, LeaseLost
from litbrief.v1.library_pb2 import Problem

_LISTED_PROBLEMS = 100
_INSERT_DOCUMENT = tables.documents.insert().returning(tables.documents.c.id)


@dataclass
class Batch:
    first_record: int
    record_count: int = 0
    papers: list[Paper] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # By the paper's place in `papers`. A duplicate needs none.
    vectors: dict[int, list[bytes]] = field(default_factory=dict)


class VectorsNeeded(Exception):
    """A paper was not embedded because it was a duplicate, but the other has since gone."""


def new_papers(db: sa.Connection, collection_id: int, batch: Batch) -> list[int]:
    """The places of the papers that are worth embedding."""
    return [
        place
        for place, paper in enumerate(batch.papers)
        if _is_new(paper, duplicates.find(db, collection_id, paper))
    ]


def save(
    db: sa.Connection, jobs: Jobs, lease: Lease, batch: Batch, embedder: str, quota_mb: int
) -> None:
    upload = uploads.hold(db, jobs, lease)
    if upload.records_read != batch.first_record:
        raise LeaseLost
    if (live := generations.live(db)) and batch.vectors:
        generations.require_embedder(live, embedder, len(next(iter(batch.vectors.values()))[0]))

    writer, outcome = _Writer(db, upload, embedder), upload.outcome
    for place, paper in enumerate(batch.papers):
        known = duplicates.find(db, upload.collection_id, paper)
        if known:
            writer.flush()
        if known and not _is_new(paper, known):
            writer.note_duplicate(paper, known)
            outcome.duplicate_count += 1
        elif place in batch.vectors:
            writer.add(paper, batch.vectors[place], replacing=known)
            outcome.added_count += 1
        else:
            raise VectorsNeeded
    writer.flush()

    outcome.problem_count += len(batch.problems)
    outcome.problems.extend(batch.problems[: _LISTED_PROBLEMS - len(outcome.problems)])
    jobs.hold(db, lease, outcome=outcome, records_read=batch.first_record + batch.record_count)
    if upload.under_quota and is_bulk(upload.filename):  # it may unpack to far more than its size
        quota.check(db, upload.owner, quota_mb)


def _is_new(paper: Paper, known: Row | None) -> bool:
    return known is None or (paper.full_text and not known.full_text)


class _Writer:
    """Inserts each document at once, so that the next paper is compared with it."""

    def __init__(self, db: sa.Connection, upload: Row, embedder: str) -> None:
        self._db, self._upload, self._embedder = db, upload, embedder
        self._added: list[int] = []
        self._passages: list[dict[str, Any]] = []
        self._links: list[dict[str, int]] = []
        self._size = 0

    def add(self, paper: Paper, vectors: list[bytes], replacing: Row | None) -> None:
        """A full text takes over its record's name, uploads and missing metadata."""
        name, metadata, upload_ids = new_name("documents"), paper.metadata, {self._upload.id}
        text_key = duplicates.text_key(paper)
        if replacing:
            name, metadata = replacing.name, overlaid(replacing.metadata, metadata)
            upload_ids |= self._unlink(replacing.id)
            documents.remove(self._db, tables.documents.c.id == replacing.id)
        file_id, size = self._original(paper)
        size += sum(passage.ByteSize() for passage in paper.passages) + metadata.ByteSize()
        document = {
            "name": name,
            "collection_id": self._upload.collection_id,
            "upload_id": self._upload.id,
            "filename": paper.filename,
            "file_id": file_id,
            "metadata": metadata,
            "full_text": paper.full_text,
            "passage_count": len(paper.passages),
            "size_bytes": size,
            "embedder": self._embedder,
            "revision": 0,
            "text_key": text_key,
            "create_time": time.time(),
            **duplicates.metadata_keys(metadata),
        }
        document_id = self._db.execute(_INSERT_DOCUMENT, document).scalar_one()
        self._added.append(document_id)
        self._size += size
        self._links += [{"upload_id": each, "document_id": document_id} for each in upload_ids]
        self._passages += [
            {
                "key": passage_key(document_id, position),
                "document_id": document_id,
                "page": passage.page,
                "section": passage.section,
                "text": passage.text,
                "vector": vector,
            }
            for position, (passage, vector) in enumerate(zip(paper.passages, vectors, strict=True))
        ]

    def note_duplicate(self, paper: Paper, known: Row) -> None:
        metadata = overlaid(overlaid(paper.metadata, known.metadata), self._upload.metadata)
        link = {"upload_id": self._upload.id, "document_id": known.id}
        linked = self._db.execute(tables.contents.select().filter_by(**link)).first()
        if not linked:
            self._db.execute(tables.contents.insert(), link)
        if not linked or metadata != known.metadata:
            documents.revise(self._db, known.id, metadata)

    def flush(self) -> None:
        if self._added:
            self._db.execute(tables.passages.insert(), self._passages)
            self._db.execute(tables.contents.insert(), self._links)
            changes.record(self._db, tables.documents.c.id.in_(self._added))
            documents.charge(self._db, self._upload.id, self._size)
            self._added, self._passages, self._links, self._size = [], [], [], 0

    def _unlink(self, document_id: int) -> set[int]:
        links = tables.contents.delete().where(tables.contents.c.document_id == document_id)
        return set(self._db.scalars(links.returning(tables.contents.c.upload_id)))

    def _original(self, paper: Paper) -> tuple[int | None, int]:
        if not is_bulk(self._upload.filename):
            return self._upload.file_id, self._upload.size_bytes
        if paper.original is None:
            return None, 0
        return files.put(self._db, self._upload.collection_id, paper.original), len(paper.original)
