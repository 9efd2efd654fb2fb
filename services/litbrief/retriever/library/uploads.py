"""Uploads: the files that were sent in, each a job until it has been read."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from litbrief.retriever import tables
from litbrief.retriever.library import access, collections, documents, files, quota
from litbrief.retriever.library.access import Row
from litbrief.retriever.tables import uploads
from litbrief.runtime.telemetry import audit
from litbrief.store.columns import as_timestamp, new_name
from litbrief.store.jobs import ACTIVE_STATES, Jobs, Lease
from litbrief.store.paging import newest_first
from litbrief.v1 import library_pb2 as api
from litbrief.v1.account_pb2 import Principal
from litbrief.v1.job_pb2 import STATE_FAILED, STATE_QUEUED, STATE_RUNNING, STATE_SUCCEEDED, Failure
from litbrief.v1.paper_pb2 import Metadata

_ARCHIVE = re.compile(r"\.(?:zip|tar|tgz|tar\.gz)$", re.IGNORECASE)


@dataclass(frozen=True)
class Arrival:
    """A file whose last byte has come."""

    user: Principal
    collection: Row
    filename: str
    metadata: Metadata
    selection: api.Selection
    size_bytes: int
    content_digest: str
    quota_mb: int | None

    @property
    def digest(self) -> str:
        # Empty files are all alike, but each is owed its own reason.
        apart = self.selection.SerializeToString() if self.size_bytes else self.filename.encode()
        return f"{self.content_digest}/{hashlib.sha256(apart).hexdigest()[:16]}"


def repeat_of(db: sa.Connection, jobs: Jobs, arrival: Arrival) -> api.Upload | None:
    """The earlier upload, if this file brings nothing new. Otherwise it must fit the quota."""
    collections.hold(db, arrival.collection.id)
    row = _earlier(db, arrival)
    if row is None or _worth_reading_again(row, arrival):
        if arrival.quota_mb is not None:
            adding = max(arrival.size_bytes - (row.kept_bytes if row else 0), 0)
            quota.check(db, arrival.user.user, arrival.quota_mb, adding=adding)
        return None
    jobs.adopt(db, [row.name])
    repeat = _message(row)
    repeat.duplicate = True
    return repeat


def enqueue(db: sa.Connection, jobs: Jobs, arrival: Arrival, draft: int) -> api.Upload:
    if repeat := repeat_of(db, jobs, arrival):
        return repeat
    user, collection = (
        arrival.user,
        access.find_collection(db, arrival.user, arrival.collection.name),
    )
    values = {
        "filename": arrival.filename,
        "metadata": arrival.metadata,
        "file_id": files.complete(db, collection.id, draft, arrival.content_digest),
        "records_read": 0,
        "outcome": api.Upload(),
        "incomplete": False,
        "under_quota": arrival.quota_mb is not None,
    }
    if row := _earlier(db, arrival):
        if row.state == STATE_FAILED and row.filename == arrival.filename and not row.incomplete:
            row.outcome.ClearField("failure")
            values |= {"records_read": row.records_read, "outcome": row.outcome}
        _requeue(db, jobs, name := row.name, user.user, values)
    else:
        values |= {"digest": arrival.digest, "size_bytes": arrival.size_bytes, "kept_bytes": 0}
        values |= {"collection_id": collection.id, "selection": arrival.selection}
        jobs.enqueue(db, name := new_name("uploads"), user.user, **values)
    if collection.campus_wide:
        audit(user, "add file", name)
    return get_all(db, user, [name])[0]


def get_all(db: sa.Connection, user: Principal, names: Sequence[str]) -> list[api.Upload]:
    return [_message(row) for row in access.find_all(db, uploads, user, names)]


def list_page(
    db: sa.Connection, user: Principal, request: api.ListUploadsRequest
) -> api.ListUploadsResponse:
    query = access.visible(uploads, user)
    if request.collection:
        collection = access.find_collection(db, user, request.collection)
        query = query.where(uploads.c.collection_id == collection.id)
    else:
        query = query.where(access.writable(user))
    rows, token = newest_first(db, query, uploads.c.id, request)
    return api.ListUploadsResponse(uploads=map(_message, rows), next_page_token=token)


def delete(db: sa.Connection, user: Principal, name: str) -> None:
    row = documents.hold(db, uploads, user, name)
    documents.remove(db, tables.documents.c.upload_id == row.id)
    db.execute(uploads.delete().where(uploads.c.id == row.id))
    files.release(db, [row.file_id])
    if row.campus_wide:
        audit(user, "delete file", row.name)


def hold(db: sa.Connection, jobs: Jobs, lease: Lease) -> Row:
    """The job's row, and the right to change its collection, until this write ends."""
    this = uploads.c.name == lease.name
    collections.hold(db, db.scalar(sa.select(uploads.c.collection_id).where(this)) or 0)
    jobs.hold(db, lease)
    return db.execute(uploads.select().where(this)).one()


def finish(db: sa.Connection, jobs: Jobs, lease: Lease, failure: Failure | None = None) -> None:
    row = hold(db, jobs, lease)
    row.outcome.MergeFrom(api.Upload(failure=failure))
    state = STATE_FAILED if failure else STATE_SUCCEEDED
    jobs.finish(db, lease, state, outcome=row.outcome, file_id=None)
    files.release(db, [row.file_id])


def give_way(db: sa.Connection, jobs: Jobs, lease: Lease) -> bool:
    """Go back in the queue, if another user has a file waiting and none being read."""
    row, other = hold(db, jobs, lease), uploads.alias()
    served = sa.exists().where(other.c.owner == uploads.c.owner, other.c.state == STATE_RUNNING)
    their_turn = db.scalar(
        sa.select(sa.func.min(uploads.c.turn)).where(
            uploads.c.state == STATE_QUEUED, uploads.c.queue == jobs.queue, ~served
        )
    )
    if their_turn is not None:
        _requeue(db, jobs, row.name, row.owner, {"turn": their_turn + 1})
    return their_turn is not None


def _requeue(db: sa.Connection, jobs: Jobs, name: str, owner: str, values: dict[str, Any]) -> None:
    last = sa.select(sa.func.max(uploads.c.turn)).where(uploads.c.owner == owner, jobs.active)
    first = sa.select(sa.func.min(uploads.c.turn)).where(uploads.c.state == STATE_QUEUED)
    turn = max((db.scalar(last) or 0) + 1, db.scalar(first) or 0)
    fresh = {"state": STATE_QUEUED, "attempt": 0, "lease_end": 0, "end_time": None, "turn": turn}
    fresh |= {"queue": jobs.queue, "owner": owner}
    db.execute(uploads.update().where(uploads.c.name == name).values(fresh | values))


def _earlier(db: sa.Connection, arrival: Arrival) -> Row | None:
    same = uploads.c.collection_id == arrival.collection.id, uploads.c.digest == arrival.digest
    return db.execute(access.visible(uploads, arrival.user).where(*same)).first()


def _worth_reading_again(row: Row, arrival: Arrival) -> bool:
    if row.state in ACTIVE_STATES:
        return False
    new_metadata = arrival.metadata not in (row.metadata, Metadata())
    # A scan in an archive can be read once OCR is installed, and a timeout may not recur.
    unread_members = row.outcome.problem_count and _ARCHIVE.search(row.filename)
    return bool(row.state == STATE_FAILED or row.incomplete or new_metadata or unread_members)


def _message(row: Row) -> api.Upload:
    upload = api.Upload(
        name=row.name,
        collection=row.collection,
        filename=row.filename,
        size_bytes=row.size_bytes,
        state=row.state,
        create_time=as_timestamp(row.create_time),
    )
    upload.MergeFrom(row.outcome)
    return upload
