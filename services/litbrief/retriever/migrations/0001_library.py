"""The library."""

import sqlalchemy as sa
from alembic import op

from litbrief.store.columns import Serial

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "collections",
        sa.Column("id", Serial, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("display_name", sa.Text, nullable=False),
        sa.Column("campus_wide", sa.Boolean, nullable=False),
        sa.Column("create_time", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
        sa.UniqueConstraint("owner", "display_name"),
        sqlite_autoincrement=True,
    )
    op.create_index("collections_by_reach", "collections", ["campus_wide"])
    op.create_table(
        "index_changes",
        sa.Column("id", Serial, nullable=False),
        sa.Column("document_id", sa.BigInteger, nullable=False),
        sa.Column("passage_count", sa.Integer, nullable=False),
        sa.Column("create_time", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("index_changes_by_document", "index_changes", ["document_id"])
    op.create_table(
        "index_generations",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("embedder", sa.Text, nullable=False),
        sa.Column("dimensions", sa.Integer, nullable=False),
        sa.Column("live", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "collection_shares",
        sa.Column("collection_id", sa.BigInteger, nullable=False),
        sa.Column("group_name", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("collection_id", "group_name"),
    )
    op.create_index("collection_shares_by_group", "collection_shares", ["group_name"])
    op.create_table(
        "files",
        sa.Column("id", Serial, nullable=False),
        sa.Column("collection_id", sa.BigInteger, nullable=False),
        sa.Column("digest", sa.Text),
        sa.Column("create_time", sa.Double, nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("digest", "collection_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("files_by_collection", "files", ["collection_id"])
    op.create_table(
        "uploads",
        sa.Column("id", Serial, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("state", sa.Integer, nullable=False),
        sa.Column("queue", sa.Text, nullable=False),
        sa.Column("turn", sa.BigInteger, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("lease_end", sa.Double, nullable=False),
        sa.Column("traceparent", sa.Text, nullable=False),
        sa.Column("create_time", sa.Double, nullable=False),
        sa.Column("end_time", sa.Double),
        sa.Column("collection_id", sa.BigInteger, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("filename", sa.Text, nullable=False),
        sa.Column("size_bytes", sa.BigInteger, nullable=False),
        sa.Column("metadata", sa.LargeBinary, nullable=False),
        sa.Column("selection", sa.LargeBinary, nullable=False),
        sa.Column("file_id", sa.BigInteger),
        sa.Column("records_read", sa.BigInteger, nullable=False),
        sa.Column("outcome", sa.LargeBinary, nullable=False),
        sa.Column("incomplete", sa.Boolean, nullable=False),
        sa.Column("kept_bytes", sa.BigInteger, nullable=False),
        sa.Column("under_quota", sa.Boolean, nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("collection_id", "digest"),
        sa.UniqueConstraint("name"),
        sqlite_autoincrement=True,
    )
    op.create_index("uploads_by_file", "uploads", ["file_id"])
    op.create_index("uploads_by_owner", "uploads", ["owner", "state"])
    op.create_index("uploads_by_turn", "uploads", ["state", "turn"])
    op.create_table(
        "documents",
        sa.Column("id", Serial, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("collection_id", sa.BigInteger, nullable=False),
        sa.Column("upload_id", sa.BigInteger, nullable=False),
        sa.Column("filename", sa.Text, nullable=False),
        sa.Column("file_id", sa.BigInteger),
        sa.Column("metadata", sa.LargeBinary, nullable=False),
        sa.Column("full_text", sa.Boolean, nullable=False),
        sa.Column("passage_count", sa.Integer, nullable=False),
        sa.Column("size_bytes", sa.BigInteger, nullable=False),
        sa.Column("embedder", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("text_key", sa.BigInteger, nullable=False),
        sa.Column("doi_key", sa.BigInteger),
        sa.Column("title_key", sa.BigInteger),
        sa.Column("create_time", sa.Double, nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["upload_id"], ["uploads.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
        sqlite_autoincrement=True,
    )
    op.create_index("documents_by_collection", "documents", ["collection_id", "id"])
    op.create_index("documents_by_doi", "documents", ["doi_key", "collection_id"])
    op.create_index("documents_by_file", "documents", ["file_id"])
    op.create_index("documents_by_text", "documents", ["text_key", "collection_id"])
    op.create_index("documents_by_title", "documents", ["title_key", "collection_id", "full_text"])
    op.create_index("documents_by_upload", "documents", ["upload_id"])
    op.create_table(
        "file_chunks",
        sa.Column("file_id", sa.BigInteger, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(["file_id"], ["files.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("file_id", "position"),
    )
    op.create_table(
        "passages",
        sa.Column("key", Serial, autoincrement=False, nullable=False),
        sa.Column("document_id", sa.BigInteger, nullable=False),
        sa.Column("page", sa.Integer, nullable=False),
        sa.Column("section", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("vector", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(["document_id"], ["documents.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("passages_by_document", "passages", ["document_id"])
    op.create_table(
        "upload_documents",
        sa.Column("upload_id", sa.BigInteger, nullable=False),
        sa.Column("document_id", sa.BigInteger, nullable=False),
        sa.ForeignKeyConstraint(["document_id"], ["documents.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["upload_id"], ["uploads.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("upload_id", "document_id"),
    )
    op.create_index("upload_documents_by_document", "upload_documents", ["document_id"])
