"""Consent to training use, in the store."""

import time
from collections.abc import Sequence

import sqlalchemy as sa

from litbrief.feedback.tables import consents
from litbrief.store.columns import as_timestamp
from litbrief.store.database import lock
from litbrief.v1.feedback_pb2 import Consent


def record(db: sa.Connection, owner: str, *, given: bool) -> Consent:
    lock(db, f"feedback of {owner}")
    if not given:
        db.execute(consents.delete().filter_by(owner=owner))
    elif not get(db, owner).training:
        db.execute(consents.insert().values(owner=owner, update_time=time.time()))
    return get(db, owner)


def get(db: sa.Connection, owner: str) -> Consent:
    since = db.scalar(sa.select(consents.c.update_time).filter_by(owner=owner))
    return Consent(training=since is not None, update_time=as_timestamp(since))


def among(db: sa.Connection, users: Sequence[str]) -> list[str]:
    return list(db.scalars(sa.select(consents.c.owner).where(consents.c.owner.in_(users))))


def count(db: sa.Connection) -> int:
    return db.scalar(sa.select(sa.func.count()).select_from(consents)) or 0
