"""The store's notes of what the index has yet to follow.

A note is written in the same transaction as its change, and is removed only once the index has
it. So a crash between the two is mended by whoever next reads the notes.
"""

import time

import sqlalchemy as sa

from litbrief.retriever.tables import changes, contents, documents

Which = sa.ColumnElement[bool]


def record(db: sa.Connection, which: Which) -> None:
    """Note that these documents are new, have changed, or are about to be deleted."""
    noted = sa.select(documents.c.id, documents.c.passage_count, sa.literal(time.time()))
    columns = ["document_id", "passage_count", "create_time"]
    db.execute(changes.insert().from_select(columns, noted.where(which)))


def of_upload(upload_id: int) -> Which:
    return sa.exists().where(
        contents.c.upload_id == upload_id, contents.c.document_id == changes.c.document_id
    )


def of_document(name: str) -> Which:
    return changes.c.document_id.in_(sa.select(documents.c.id).where(documents.c.name == name))


def deletions() -> Which:
    return ~sa.exists().where(documents.c.id == changes.c.document_id)


def older_than(seconds: float) -> Which:
    return changes.c.create_time < time.time() - seconds
