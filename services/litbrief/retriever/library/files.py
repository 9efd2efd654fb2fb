"""Files' bytes, in chunks, so that any replica can serve them and one backup holds them."""

import hashlib
import time
from collections.abc import AsyncIterator, Collection

import sqlalchemy as sa

from litbrief.errors import NotFound
from litbrief.retriever.tables import chunks, documents, files, uploads
from litbrief.store.database import Database

CHUNK_BYTES = 1 << 20
_ABANDONED_SECONDS = 24 * 3600


def begin(db: sa.Connection, collection_id: int) -> int:
    """A draft, which takes its chunks over as many transactions as its size calls for."""
    draft = files.insert().values(collection_id=collection_id, create_time=time.time())
    return int(db.execute(draft.returning(files.c.id)).scalar_one())


def append(db: sa.Connection, file_id: int, offset: int, content: bytes) -> None:
    if not db.scalar(sa.select(files.c.id).where(files.c.id == file_id).with_for_update()):
        raise NotFound("the collection was deleted while the file was being sent")
    for at in range(0, len(content), CHUNK_BYTES):
        chunk = {
            "position": (offset + at) // CHUNK_BYTES,
            "content": content[at : at + CHUNK_BYTES],
        }
        db.execute(chunks.insert(), {"file_id": file_id, **chunk})


def complete(db: sa.Connection, collection_id: int, draft: int, digest: str) -> int:
    """The collection's one file with this content."""
    same = sa.select(files.c.id).where(
        files.c.collection_id == collection_id, files.c.digest == digest
    )
    if existing := db.scalar(same):
        return int(existing)
    db.execute(files.update().where(files.c.id == draft).values(digest=digest))
    return draft


def put(db: sa.Connection, collection_id: int, content: bytes) -> int:
    draft = begin(db, collection_id)
    if (
        file_id := complete(db, collection_id, draft, hashlib.sha256(content).hexdigest())
    ) == draft:
        append(db, draft, 0, content)
    else:
        discard_draft(db, draft)
    return file_id


def discard_draft(db: sa.Connection, draft: int) -> None:
    db.execute(files.delete().where(files.c.id == draft, files.c.digest.is_(None)))


def discard_abandoned(db: sa.Connection) -> None:
    old = files.c.create_time < time.time() - _ABANDONED_SECONDS
    db.execute(files.delete().where(files.c.digest.is_(None), old))


def release(db: sa.Connection, file_ids: Collection[int | None]) -> None:
    """Delete those that no upload and no document still needs."""
    unused = [~sa.exists().where(table.c.file_id == files.c.id) for table in (uploads, documents)]
    for file_id in set(file_ids) - {None}:
        db.execute(files.delete().where(files.c.id == file_id, *unused))


async def read(database: Database, file_id: int) -> AsyncIterator[bytes]:
    """Raises NotFound if the file goes before its end, so that a part never passes for it."""

    def chunk_at(db: sa.Connection, position: int) -> bytes | None:
        wanted = sa.and_(chunks.c.file_id == files.c.id, chunks.c.position == position)
        query = sa.select(chunks.c.content).select_from(files.outerjoin(chunks, wanted))
        if (row := db.execute(query.where(files.c.id == file_id)).first()) is None:
            raise NotFound("the file has been deleted")
        return row.content or None

    position = 0
    while content := await database.read(chunk_at, position):
        yield content
        position += 1
