"""Documents: reading, correcting and deleting them."""

import sqlalchemy as sa

from litbrief.errors import FailedPrecondition, InvalidArgument
from litbrief.retriever.library import access, changes, collections, duplicates, files, records
from litbrief.retriever.library.access import Query, Row
from litbrief.retriever.tables import contents, documents, uploads
from litbrief.runtime.telemetry import audit
from litbrief.store.columns import as_timestamp
from litbrief.store.paging import newest_first
from litbrief.v1 import library_pb2 as api
from litbrief.v1.account_pb2 import Principal
from litbrief.v1.job_pb2 import STATE_SUCCEEDED
from litbrief.v1.paper_pb2 import Metadata

_PATHS = {"metadata", *(f"metadata.{field.name}" for field in Metadata.DESCRIPTOR.fields)}


def get(db: sa.Connection, user: Principal, name: str) -> api.Document:
    row = access.find(db, documents, user, name)
    return _message(db.execute(_visible(user).where(documents.c.id == row.id)).one())


def list_page(
    db: sa.Connection, user: Principal, request: api.ListDocumentsRequest
) -> api.ListDocumentsResponse:
    query = _visible(user)
    if request.collection:
        collection = access.find_collection(db, user, request.collection)
        query = query.where(documents.c.collection_id == collection.id)
    rows, token = newest_first(db, query, documents.c.id, request)
    return api.ListDocumentsResponse(documents=map(_message, rows), next_page_token=token)


def original(db: sa.Connection, user: Principal, name: str) -> tuple[str, int]:
    """The name and the id of its file."""
    row = access.find(db, documents, user, name)
    if row.file_id is None:
        raise FailedPrecondition(
            "this paper came from a bibliography or a dump, so it has no file of its own",
            reason="NO_ORIGINAL",
        )
    return row.filename, row.file_id


def update(db: sa.Connection, user: Principal, request: api.UpdateDocumentRequest) -> api.Document:
    row = hold(db, documents, user, request.document.name)
    if not request.update_mask.paths:
        raise InvalidArgument("name the fields to change", field="update_mask")
    if unknown := set(request.update_mask.paths) - _PATHS:
        raise InvalidArgument(f'"{min(unknown)}" cannot be changed', field="update_mask")
    metadata, given = row.metadata, request.document.metadata
    for path in request.update_mask.paths:
        name = path.partition(".")[2]
        only = {field.name: value for field, value in given.ListFields() if field.name == name}
        if name:  # a field that the request leaves unset is cleared
            metadata.ClearField(name)
            metadata.MergeFrom(Metadata(**only))
        else:
            metadata.CopyFrom(given)
    revise(db, row.id, records.accepted(metadata))
    if row.campus_wide:
        audit(user, "update document", row.name)
    return get(db, user, row.name)


def delete(db: sa.Connection, user: Principal, name: str) -> None:
    row = hold(db, documents, user, name)
    holders = sa.select(contents.c.upload_id).where(contents.c.document_id == row.id)
    upload_ids = db.scalars(holders).all()
    remove(db, documents.c.id == row.id)
    # Nothing of a file remains once its only paper has gone, not even its name.
    emptied = ~sa.exists().where(contents.c.upload_id == uploads.c.id)
    done = uploads.c.state == STATE_SUCCEEDED
    db.execute(uploads.delete().where(uploads.c.id.in_(upload_ids), done, emptied))
    if row.campus_wide:
        audit(user, "delete document", row.name)


def hold(db: sa.Connection, table: sa.Table, user: Principal, name: str) -> Row:
    """An upload or document that `user` may change, as it will stay until this write ends."""
    collections.hold(db, access.changeable(access.find(db, table, user, name)).collection_id)
    return access.find(db, table, user, name)


def revise(db: sa.Connection, document_id: int, metadata: Metadata) -> None:
    keys, revision = duplicates.metadata_keys(metadata), documents.c.revision + 1
    this = documents.c.id == document_id
    db.execute(documents.update().where(this).values(metadata=metadata, revision=revision, **keys))
    changes.record(db, this)


def remove(db: sa.Connection, which: changes.Which) -> None:
    changes.record(db, which)
    holders = sa.select(contents.c.upload_id).join(documents).where(which)
    db.execute(uploads.update().where(uploads.c.id.in_(holders)).values(incomplete=True))
    sizes = sa.select(documents.c.upload_id, sa.func.sum(documents.c.size_bytes)).where(which)
    for upload_id, size in db.execute(sizes.group_by(documents.c.upload_id)).all():
        charge(db, upload_id, -int(size))
    originals = sa.select(documents.c.file_id).where(which, documents.c.file_id.is_not(None))
    file_ids = db.scalars(originals).all()
    db.execute(documents.delete().where(which))
    files.release(db, file_ids)


def charge(db: sa.Connection, upload_id: int, size: int) -> None:
    kept = uploads.c.kept_bytes + size
    db.execute(uploads.update().where(uploads.c.id == upload_id).values(kept_bytes=kept))


def _visible(user: Principal) -> Query:
    return (
        access.visible(documents, user)
        .add_columns(uploads.c.name.label("upload"))
        .join(uploads, uploads.c.id == documents.c.upload_id)
    )


def _message(row: Row) -> api.Document:
    return api.Document(
        name=row.name,
        collection=row.collection,
        upload=row.upload,
        filename=row.filename,
        metadata=row.metadata,
        passage_count=row.passage_count,
        has_original=row.file_id is not None,
        create_time=as_timestamp(row.create_time),
    )
