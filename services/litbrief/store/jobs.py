"""Leased jobs in a table: reports in the gateway, uploads in the retriever.

A job belongs to whoever holds its lease. Every write that a job makes first calls `hold`,
which fails once the job has been cancelled, deleted or taken over. So a replica that stalls
can waste work, but can never store any.
"""

import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from litbrief.runtime.telemetry import trace_headers
from litbrief.store.columns import Serial
from litbrief.v1.job_pb2 import STATE_QUEUED, STATE_RUNNING, State

# Servers share one queue. A command has its own, as its options (the model, say) are its own.
SHARED_QUEUE = ""
ACTIVE_STATES = (STATE_QUEUED, STATE_RUNNING)


def job_columns() -> list[sa.Column[Any]]:
    """Add an index on (state, turn) and one on (owner, state)."""
    return [
        sa.Column("id", Serial, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("state", sa.Integer, nullable=False),
        sa.Column("queue", sa.Text, nullable=False),
        sa.Column("turn", sa.BigInteger, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("lease_end", sa.Double, nullable=False),
        sa.Column("traceparent", sa.Text, nullable=False),
        sa.Column("create_time", sa.Double, nullable=False),
        sa.Column("end_time", sa.Double),
    ]


class LeaseLost(Exception):
    """The job was cancelled, deleted or taken over."""


@dataclass(frozen=True)
class Lease:
    name: str
    attempt: int
    traceparent: str
    create_time: float


@dataclass(frozen=True)
class Jobs:
    table: sa.Table
    queue: str
    lease_seconds: float

    @property
    def active(self) -> sa.ColumnElement[bool]:
        return self.table.c.state.in_(ACTIVE_STATES)

    def enqueue(self, db: sa.Connection, name: str, owner: str, **values: object) -> None:
        """Owners take turns: each one's next job goes a round after their last."""
        job = self.table.c
        this_round = db.scalar(sa.select(sa.func.min(job.turn)).where(job.state == STATE_QUEUED))
        their_last = db.scalar(
            sa.select(sa.func.max(job.turn)).where(job.owner == owner, self.active)
        )
        db.execute(
            self.table.insert().values(
                name=name,
                owner=owner,
                state=STATE_QUEUED,
                queue=self.queue,
                turn=max(this_round or 0, 0 if their_last is None else their_last + 1),
                attempt=0,
                lease_end=0,
                traceparent=trace_headers().get("traceparent", ""),
                create_time=time.time(),
                **values,
            )
        )

    def waiting(self, db: sa.Connection) -> list[str]:
        """The names of the queued jobs, in the order that they will start."""
        job = self.table.c
        queued = sa.select(job.name).where(job.state == STATE_QUEUED, job.queue == self.queue)
        return list(db.scalars(queued.order_by(job.turn, job.id)))

    def adopt(self, db: sa.Connection, names: Collection[str]) -> None:
        """Move unfinished jobs to this queue. One that is running stays with its holder."""
        job = self.table.c
        elsewhere = sa.and_(job.name.in_(names), self.active, job.queue != self.queue)
        db.execute(self.table.update().where(elsewhere).values(queue=self.queue))

    def claim(self, db: sa.Connection) -> Lease | None:
        """Lease the next job that is waiting, or whose holder has gone quiet."""
        job, now = self.table.c, time.time()
        free = (
            sa.select(job.id)
            .where(self.active, job.queue == self.queue, job.lease_end < now)
            .order_by(job.turn, job.id)
            .limit(1)
            .with_for_update(skip_locked=True)
        )
        claimed = db.execute(
            self.table.update()
            .where(job.id == free.scalar_subquery())
            .values(
                state=STATE_RUNNING, attempt=job.attempt + 1, lease_end=now + self.lease_seconds
            )
            .returning(job.name, job.attempt, job.traceparent, job.create_time)
        ).first()
        return Lease(*claimed) if claimed else None

    def keep(self, db: sa.Connection, leases: Collection[Lease]) -> set[Lease]:
        """Extend the leases and lock their rows. Returns those that are still held."""
        job = self.table.c
        pairs = [(lease.name, lease.attempt) for lease in leases]
        held = (
            sa.select(job.id)
            .where(sa.tuple_(job.name, job.attempt).in_(pairs), job.state == STATE_RUNNING)
            .order_by(job.id)  # one order of locking, so that two batches cannot deadlock
            .with_for_update()
        )
        kept = db.execute(
            self.table.update()
            .where(job.id.in_(held))
            .values(lease_end=time.time() + self.lease_seconds)
            .returning(job.name, job.attempt, job.traceparent, job.create_time)
        )
        return {Lease(*row) for row in kept}

    def hold(self, db: sa.Connection, lease: Lease, **values: object) -> None:
        """Fence this transaction: the job stays ours until it commits. Also sets `values`."""
        job = self.table.c
        ours = sa.and_(
            job.name == lease.name, job.attempt == lease.attempt, job.state == STATE_RUNNING
        )
        values = {"lease_end": time.time() + self.lease_seconds} | values
        if not db.execute(self.table.update().where(ours).values(values)).rowcount:
            raise LeaseLost

    def release(self, db: sa.Connection, lease: Lease, delay: float = 0) -> None:
        """Let any replica start the job again, after `delay` seconds."""
        self.hold(db, lease, lease_end=time.time() + delay)

    def finish(
        self, db: sa.Connection, lease: Lease, state: State.ValueType, **values: object
    ) -> None:
        self.hold(db, lease, state=state, end_time=time.time(), **values)
