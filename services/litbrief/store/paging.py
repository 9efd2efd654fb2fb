"""AIP-158 pagination by key, so that a late page costs no more than the first."""

from collections.abc import Sequence
from typing import Any, Protocol

import sqlalchemy as sa

from litbrief.errors import InvalidArgument

DEFAULT_PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000


class PageRequest(Protocol):
    page_size: int
    page_token: str


def newest_first(
    db: sa.Connection, query: sa.Select[Any], key: sa.ColumnElement[int], request: PageRequest
) -> tuple[Sequence[sa.Row[Any]], str]:
    """One page of `query` by descending `key`, which it must select, and the next page's token."""
    if request.page_size < 0:
        raise InvalidArgument("the page size cannot be negative", field="page_size")
    size = min(request.page_size or DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE)
    if token := request.page_token:
        if not (token.isascii() and token.isdigit() and len(token) < 19):
            raise InvalidArgument("this is not a token from an earlier page", field="page_token")
        query = query.where(key < int(token))
    rows = db.execute(query.order_by(key.desc()).limit(size + 1)).all()
    return rows[:size], str(rows[size - 1]._mapping[key]) if len(rows) > size else ""
