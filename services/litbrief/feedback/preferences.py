"""Choices between two reports, in the store."""

import time
from collections.abc import Sequence

import sqlalchemy as sa

from litbrief.feedback.tables import consents, preferences
from litbrief.store.columns import as_timestamp
from litbrief.store.database import lock
from litbrief.store.paging import newest_first
from litbrief.v1.feedback_pb2 import ListPreferencesRequest, ListPreferencesResponse, Preference
from litbrief.v1.operations_pb2 import EraseOwnerRequest

_FIELDS = ("preferred", "other", "preferred_mode", "other_mode")


def replace(db: sa.Connection, owner: str, choice: Preference) -> Preference:
    pair, column = [choice.preferred, choice.other], preferences.c
    lock(db, f"feedback of {owner}")
    either_way = sa.and_(column.preferred.in_(pair), column.other.in_(pair))
    db.execute(preferences.delete().filter_by(owner=owner).where(either_way))
    values = {name: getattr(choice, name) for name in _FIELDS}
    inserted = preferences.insert().values(owner=owner, update_time=time.time(), **values)
    return _as_preference(db.execute(inserted.returning(preferences)).one()._mapping)


def page(db: sa.Connection, owner: str, request: ListPreferencesRequest) -> ListPreferencesResponse:
    query = preferences.select().filter_by(owner=owner)
    rows, token = newest_first(db, query, preferences.c.id, request)
    choices = [_as_preference(row._mapping) for row in rows]
    return ListPreferencesResponse(preferences=choices, next_page_token=token)


def in_favour_of(db: sa.Connection, reports: Sequence[str]) -> list[Preference]:
    """Those of consenting users alone."""
    query = preferences.select().where(
        preferences.c.preferred.in_(reports), preferences.c.owner.in_(sa.select(consents.c.owner))
    )
    return [_as_preference(row) for row in db.execute(query).mappings()]


def count(db: sa.Connection) -> dict[tuple[int, int], int]:
    """By the modes of the preferred report and of the other."""
    modes = preferences.c.preferred_mode, preferences.c.other_mode
    rows = db.execute(sa.select(*modes, sa.func.count()).group_by(*modes))
    return {(preferred, other): number for preferred, other, number in rows}


def erase(db: sa.Connection, request: EraseOwnerRequest) -> None:
    column, reports = preferences.c, list(request.reports)
    on_reports = sa.or_(column.preferred.in_(reports), column.other.in_(reports))
    db.execute(preferences.delete().where(on_reports if reports else column.owner == request.owner))


def _as_preference(row: sa.RowMapping) -> Preference:
    values = {name: row[name] for name in _FIELDS}
    return Preference(update_time=as_timestamp(row["update_time"]), **values)
