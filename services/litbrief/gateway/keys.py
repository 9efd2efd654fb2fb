"""API keys in the store. A secret is random and long, so a plain hash protects it."""

import hashlib
import secrets
import time
from typing import Any

import sqlalchemy as sa

from litbrief.errors import NotFound
from litbrief.gateway.tables import api_keys
from litbrief.store.columns import as_timestamp, new_name
from litbrief.store.paging import newest_first
from litbrief.v1.account_pb2 import ROLE_ADMIN, Key, ListKeysRequest, ListKeysResponse, Principal

PREFIX = "lbk_"


def issue(db: sa.Connection, display_name: str, principal: Principal, expire_time: float) -> Key:
    secret = PREFIX + secrets.token_urlsafe(32)
    inserted = api_keys.insert().values(
        name=new_name("keys"),
        owner=principal.user,
        display_name=display_name,
        principal=principal,
        secret_hash=_hash(secret),
        create_time=time.time(),
        expire_time=expire_time,
    )
    key = _as_key(db.execute(inserted.returning(api_keys)).one())
    key.secret = secret
    return key


def holder(db: sa.Connection, secret: str) -> Principal | None:
    live = api_keys.select().where(api_keys.c.expire_time > time.time())
    if (row := db.execute(live.filter_by(secret_hash=_hash(secret))).first()) is None:
        return None
    principal: Principal = row.principal
    principal.key = row.name
    return principal


def page(db: sa.Connection, reader: Principal, request: ListKeysRequest) -> ListKeysResponse:
    rows, token = newest_first(db, api_keys.select().where(_of(reader)), api_keys.c.id, request)
    return ListKeysResponse(keys=map(_as_key, rows), next_page_token=token)


def revoke(db: sa.Connection, name: str, by: Principal) -> None:
    if not db.execute(api_keys.delete().where(api_keys.c.name == name, _of(by))).rowcount:
        raise NotFound("there is no such key")


def _of(principal: Principal) -> sa.ColumnElement[bool]:
    return sa.true() if principal.role == ROLE_ADMIN else api_keys.c.owner == principal.user


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _as_key(row: sa.Row[Any]) -> Key:
    return Key(
        name=row.name,
        display_name=row.display_name,
        principal=row.principal,
        create_time=as_timestamp(row.create_time),
        expire_time=as_timestamp(row.expire_time),
    )
