"""The retriever's tables."""

import sqlalchemy as sa

from litbrief.store.columns import Proto, Serial
from litbrief.store.jobs import job_columns
from litbrief.v1.library_pb2 import Selection, Upload
from litbrief.v1.paper_pb2 import Metadata

metadata = sa.MetaData()


def _part_of(name: str, table: str, *, key: bool = False) -> sa.Column[int]:
    parent = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.BigInteger, parent, nullable=False, primary_key=key)


# The index refers to collections, uploads and documents by id, so SQLite must not reuse one.
collections = sa.Table(
    "collections",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("display_name", sa.Text, nullable=False),
    sa.Column("campus_wide", sa.Boolean, nullable=False),
    sa.Column("create_time", sa.Double, nullable=False),
    sa.UniqueConstraint("owner", "display_name"),
    sa.Index("collections_by_reach", "campus_wide"),
    sqlite_autoincrement=True,
)

shares = sa.Table(
    "collection_shares",
    metadata,
    _part_of("collection_id", "collections", key=True),
    sa.Column("group_name", sa.Text, primary_key=True),
    sa.Index("collection_shares_by_group", "group_name"),
)

# Bytes are shared only within a collection, so that storing them says nothing of other users.
files = sa.Table(
    "files",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    _part_of("collection_id", "collections"),
    sa.Column("digest", sa.Text),  # unset until the last chunk is in
    sa.Column("create_time", sa.Double, nullable=False),
    sa.UniqueConstraint("digest", "collection_id"),
    sa.Index("files_by_collection", "collection_id"),
    sqlite_autoincrement=True,
)

chunks = sa.Table(
    "file_chunks",
    metadata,
    _part_of("file_id", "files", key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

uploads = sa.Table(
    "uploads",
    metadata,
    *job_columns(),
    _part_of("collection_id", "collections"),
    # Of the content and the selection.
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("filename", sa.Text, nullable=False),
    sa.Column("size_bytes", sa.BigInteger, nullable=False),
    sa.Column("metadata", Proto(Metadata), nullable=False),
    sa.Column("selection", Proto(Selection), nullable=False),
    sa.Column("file_id", sa.BigInteger),  # unset once it has been read
    sa.Column("records_read", sa.BigInteger, nullable=False),
    # Only the counts, the problems and the failure.
    sa.Column("outcome", Proto(Upload), nullable=False),
    # Whether a paper of it has been deleted, so that sending it again would add something.
    sa.Column("incomplete", sa.Boolean, nullable=False),
    # The sum of its documents' size_bytes.
    sa.Column("kept_bytes", sa.BigInteger, nullable=False),
    sa.Column("under_quota", sa.Boolean, nullable=False),
    sa.UniqueConstraint("collection_id", "digest"),
    sa.Index("uploads_by_turn", "state", "turn"),
    sa.Index("uploads_by_owner", "owner", "state"),
    sa.Index("uploads_by_file", "file_id"),
    sqlite_autoincrement=True,
)

documents = sa.Table(
    "documents",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    _part_of("collection_id", "collections"),
    _part_of("upload_id", "uploads"),
    sa.Column("filename", sa.Text, nullable=False),
    sa.Column("file_id", sa.BigInteger),
    sa.Column("metadata", Proto(Metadata), nullable=False),
    sa.Column("full_text", sa.Boolean, nullable=False),
    sa.Column("passage_count", sa.Integer, nullable=False),
    sa.Column("size_bytes", sa.BigInteger, nullable=False),
    sa.Column("embedder", sa.Text, nullable=False),
    # Counts the changes that the index has to follow.
    sa.Column("revision", sa.Integer, nullable=False),
    # Hashes by which duplicates are found.
    sa.Column("text_key", sa.BigInteger, nullable=False),
    sa.Column("doi_key", sa.BigInteger),
    sa.Column("title_key", sa.BigInteger),
    sa.Column("create_time", sa.Double, nullable=False),
    sa.Index("documents_by_collection", "collection_id", "id"),
    sa.Index("documents_by_upload", "upload_id"),
    sa.Index("documents_by_file", "file_id"),
    sa.Index("documents_by_text", "text_key", "collection_id"),
    sa.Index("documents_by_doi", "doi_key", "collection_id"),
    sa.Index("documents_by_title", "title_key", "collection_id", "full_text"),
    sqlite_autoincrement=True,
)

# Every paper that an upload held, whether it added the document or found it there.
contents = sa.Table(
    "upload_documents",
    metadata,
    _part_of("upload_id", "uploads", key=True),
    _part_of("document_id", "documents", key=True),
    sa.Index("upload_documents_by_document", "document_id"),
)

passages = sa.Table(
    "passages",
    metadata,
    sa.Column("key", Serial, primary_key=True, autoincrement=False),  # see index.base.passage_key
    _part_of("document_id", "documents"),
    sa.Column("page", sa.Integer, nullable=False),
    sa.Column("section", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("vector", sa.LargeBinary, nullable=False),
    sa.Index("passages_by_document", "document_id"),
)

# Documents that were added, changed or deleted, and that the index may not reflect yet.
changes = sa.Table(
    "index_changes",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    sa.Column("document_id", sa.BigInteger, nullable=False),
    sa.Column("passage_count", sa.Integer, nullable=False),
    sa.Column("create_time", sa.Double, nullable=False),
    sa.Index("index_changes_by_document", "document_id"),
    sqlite_autoincrement=True,
)

# The index that searches use, and during a rebuild the one that will replace it.
generations = sa.Table(
    "index_generations",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("embedder", sa.Text, nullable=False),
    sa.Column("dimensions", sa.Integer, nullable=False),
    sa.Column("live", sa.Boolean, nullable=False),
)
