"""Who may read and change what. All that a user may not read looks as if it never existed."""

from collections.abc import Collection
from typing import Any, TypeAlias

import sqlalchemy as sa

from litbrief.errors import InvalidArgument, NotFound, PermissionDenied
from litbrief.retriever.tables import collections, shares
from litbrief.v1.account_pb2 import ROLE_CURATOR, Principal

Row: TypeAlias = sa.Row[*tuple[Any, ...]]
Query: TypeAlias = sa.Select[*tuple[Any, ...]]

DEFAULT_COLLECTION = "default"


def readable(user: Principal) -> sa.ColumnElement[bool]:
    """A test of collections. No role opens another user's private one."""
    shared = sa.select(shares.c.collection_id).where(shares.c.group_name.in_(list(user.groups)))
    return sa.or_(
        collections.c.owner == user.user,
        collections.c.campus_wide == sa.true(),
        collections.c.id.in_(shared),
    )


def writable(user: Principal) -> sa.ColumnElement[bool]:
    """Campus-wide collections are for curators, all of them; the others are for their owners."""
    own = collections.c.owner == user.user
    if user.role >= ROLE_CURATOR:
        return sa.or_(own, collections.c.campus_wide)
    return sa.and_(own, ~collections.c.campus_wide)


def visible(table: sa.Table, user: Principal) -> Query:
    """The uploads or documents that `user` may read, with facts about their collection."""
    return (
        sa.select(table, collections.c.name.label("collection"), collections.c.campus_wide)
        .add_columns(writable(user).label("writable"))
        .join(collections, collections.c.id == table.c.collection_id)
        .where(readable(user))
    )


def visible_collections(user: Principal) -> Query:
    return sa.select(collections, writable(user).label("writable")).where(readable(user))


def find_remaining(
    db: sa.Connection, table: sa.Table, user: Principal, names: Collection[str]
) -> list[Row]:
    query = visible(table, user).where(table.c.name.in_(list(names)))
    return list(db.execute(query)) if names else []


def find_all(
    db: sa.Connection, table: sa.Table, user: Principal, names: Collection[str]
) -> list[Row]:
    """The uploads or documents, in the order of `names`."""
    found = {row.name: row for row in find_remaining(db, table, user, names)}
    try:
        return [found[name] for name in names]
    except KeyError as missing:
        raise _not_found(table, missing.args[0]) from None


def find(db: sa.Connection, table: sa.Table, user: Principal, name: str) -> Row:
    return find_all(db, table, user, [name])[0]


def find_collection(db: sa.Connection, user: Principal, name: str) -> Row:
    """By resource name, or by display name: the user's own, then the campus's, then a group's."""
    named = sa.or_(collections.c.name == name, collections.c.display_name == name)
    found = db.execute(visible_collections(user).where(named)).all()
    own = [row for row in found if row.owner == user.user]
    match own or [row for row in found if row.campus_wide] or found:
        case []:
            raise _not_found(collections, name)
        case [only]:
            return only
        case several:
            names = ", ".join(row.name for row in several)
            raise InvalidArgument(f'several collections are called "{name}"; use one of {names}')


def changeable(row: Row) -> Row:
    if not row.writable:
        who = "a curator" if row.campus_wide else "its owner"
        raise PermissionDenied(f"only {who} can change this collection")
    return row


def _not_found(table: sa.Table, name: str) -> NotFound:
    return NotFound(f'there is no {table.name.removesuffix("s")} "{name[:200]}"')
