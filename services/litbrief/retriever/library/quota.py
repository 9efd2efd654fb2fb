"""The limit on what one user keeps: files that wait to be read, originals and text."""

import sqlalchemy as sa

from litbrief.errors import ResourceExhausted
from litbrief.retriever.tables import uploads
from litbrief.store.database import lock


def exceeded(quota_mb: int) -> ResourceExhausted:
    return ResourceExhausted(
        f"this would take you over your {quota_mb:,} MiB of storage; delete some papers first",
        reason="STORAGE_QUOTA",
    )


def check(db: sa.Connection, owner: str, quota_mb: int, *, adding: int = 0) -> None:
    # While a file is being read, what is kept of it takes its place.
    unread = sa.and_(uploads.c.file_id.is_not(None), uploads.c.size_bytes > uploads.c.kept_bytes)
    size = sa.case((unread, uploads.c.size_bytes), else_=uploads.c.kept_bytes)
    lock(db, f"storage/{owner}")
    used = db.scalar(sa.select(sa.func.sum(size)).where(uploads.c.owner == owner)) or 0
    if used + adding > quota_mb << 20:
        raise exceeded(quota_mb)
