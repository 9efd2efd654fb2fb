"""Collections."""

import secrets
import time
from collections import defaultdict
from collections.abc import Sequence

import sqlalchemy as sa

from litbrief.errors import AlreadyExists, InvalidArgument, PermissionDenied
from litbrief.retriever.library import access, changes
from litbrief.retriever.library.access import Row
from litbrief.retriever.library.records import one_line
from litbrief.retriever.tables import collections, documents, shares, uploads
from litbrief.runtime.telemetry import audit
from litbrief.store.columns import as_timestamp, new_name
from litbrief.store.database import lock
from litbrief.store.paging import newest_first
from litbrief.v1 import library_pb2 as api
from litbrief.v1.account_pb2 import ROLE_CURATOR, Principal

_FIELDS = ("display_name", "groups", "campus_wide")
_LONGEST_NAME = 200
_MOST_GROUPS = 100


def hold(db: sa.Connection, collection_id: int) -> None:
    """Changes to what a collection holds take turns, so that duplicates cannot race."""
    lock(db, f"collections/{collection_id}")


def create(db: sa.Connection, user: Principal, wanted: api.Collection) -> api.Collection:
    _check_sharing(user, api.Collection(), wanted)
    created = api.Collection(
        name=new_name("collections"),
        display_name=_free_name(db, user.user, wanted.display_name),
        owner=user.user,
        groups=sorted(set(wanted.groups)),
        campus_wide=wanted.campus_wide,
        create_time=as_timestamp(now := time.time()),
    )
    fields = {f: getattr(created, f) for f in ("name", "owner", "display_name", "campus_wide")}
    insert = collections.insert().values(**fields, create_time=now).returning(collections.c.id)
    _share(db, db.execute(insert).scalar_one(), created.groups)
    if created.campus_wide:
        audit(user, "create collection", created.name)
    return created


def for_adding(db: sa.Connection, user: Principal, name: str) -> Row:
    """The collection that an upload goes to. A display name that is new makes a private one."""
    name = one_line(name) or access.DEFAULT_COLLECTION
    if not name.startswith("collections/"):
        lock(db, f"owners/{user.user}")
        meant = collections.c.owner == user.user
        if name != access.DEFAULT_COLLECTION:
            meant |= collections.c.campus_wide
        if not db.scalar(sa.select(sa.exists().where(meant, collections.c.display_name == name))):
            create(db, user, api.Collection(display_name=name))
    return access.changeable(access.find_collection(db, user, name))


def list_page(
    db: sa.Connection, user: Principal, request: api.ListCollectionsRequest
) -> api.ListCollectionsResponse:
    rows, token = newest_first(db, access.visible_collections(user), collections.c.id, request)
    return api.ListCollectionsResponse(collections=_messages(db, rows), next_page_token=token)


def update(
    db: sa.Connection, user: Principal, request: api.UpdateCollectionRequest
) -> api.Collection:
    row = access.changeable(access.find_collection(db, user, request.collection.name))
    paths = request.update_mask.paths
    if not paths or not set(paths) <= set(_FIELDS):
        raise InvalidArgument(f"the mask takes any of {', '.join(_FIELDS)}", field="update_mask")
    hold(db, row.id)
    before, after = _messages(db, [access.find_collection(db, user, row.name)] * 2)
    request.update_mask.MergeMessage(request.collection, after, replace_repeated_field=True)
    _check_sharing(user, before, after)
    after.groups[:] = sorted(set(after.groups))
    after.display_name = one_line(after.display_name)
    if after.display_name != before.display_name:
        _free_name(db, row.owner, after.display_name)
    db.execute(
        collections.update()
        .where(collections.c.id == row.id)
        .values(display_name=after.display_name, campus_wide=after.campus_wide)
    )
    _share(db, row.id, after.groups)
    if before.campus_wide or after.campus_wide:
        audit(user, "update collection", row.name)
    return after


def delete(db: sa.Connection, user: Principal, name: str) -> None:
    row = access.changeable(access.find_collection(db, user, name))
    _delete(db, row.id)
    if row.campus_wide:
        audit(user, "delete collection", row.name)


def erase_owner(db: sa.Connection, owner: str) -> None:
    """What a curator gave to the campus stays, without their name on it."""
    own = sa.select(collections.c.id).where(
        collections.c.owner == owner, ~collections.c.campus_wide
    )
    for collection_id in db.scalars(own.order_by(collections.c.id)).all():
        _delete(db, collection_id)
    nobody = f"erased-{secrets.token_hex(8)}"
    for table in (collections, uploads):
        db.execute(table.update().where(table.c.owner == owner).values(owner=nobody))


def _delete(db: sa.Connection, collection_id: int) -> None:
    hold(db, collection_id)
    changes.record(db, documents.c.collection_id == collection_id)
    db.execute(collections.delete().where(collections.c.id == collection_id))


def _check_sharing(user: Principal, before: api.Collection, after: api.Collection) -> None:
    """What is shared appears in its readers' searches, so nobody may share with strangers."""
    if len(after.groups) > _MOST_GROUPS or not all(0 < len(g) <= 500 for g in after.groups):
        raise InvalidArgument(f"give up to {_MOST_GROUPS} groups' names", field="collection.groups")
    if user.role >= ROLE_CURATOR:
        return
    if after.campus_wide:
        raise PermissionDenied("it takes the curator role to make a collection campus-wide")
    if foreign := set(after.groups) - set(before.groups) - set(user.groups):
        raise PermissionDenied(f'you cannot share with "{min(foreign)}", as you are not in it')


def _free_name(db: sa.Connection, owner: str, name: str) -> str:
    name = one_line(name)
    if not 0 < len(name) <= _LONGEST_NAME or name.startswith("collections/"):
        raise InvalidArgument(
            f"a collection's name has 1 to {_LONGEST_NAME} characters, "
            'and does not begin with "collections/"',
            field="collection.display_name",
        )
    lock(db, f"owners/{owner}")
    taken = sa.exists().where(collections.c.owner == owner, collections.c.display_name == name)
    if db.scalar(sa.select(taken)):
        raise AlreadyExists(f'there is already a collection called "{name}"')
    return name


def _share(db: sa.Connection, collection_id: int, groups: Sequence[str]) -> None:
    db.execute(shares.delete().where(shares.c.collection_id == collection_id))
    if groups:
        rows = [{"collection_id": collection_id, "group_name": group} for group in groups]
        db.execute(shares.insert(), rows)


def _messages(db: sa.Connection, rows: Sequence[Row]) -> list[api.Collection]:
    groups = defaultdict(list)
    shared = shares.select().where(shares.c.collection_id.in_([row.id for row in rows]))
    for collection_id, group in db.execute(shared):
        groups[collection_id].append(group)
    return [
        api.Collection(
            name=row.name,
            display_name=row.display_name,
            owner=row.owner,
            groups=sorted(groups[row.id]),
            campus_wide=row.campus_wide,
            create_time=as_timestamp(row.create_time),
        )
        for row in rows
    ]
