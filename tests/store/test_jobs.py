"""The contract of leased jobs, on both stores."""

import asyncio
from dataclasses import replace

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from litbrief.errors import InvalidArgument, Unavailable
from litbrief.feedback.tables import metadata as feedback_tables
from litbrief.gateway.tables import metadata as gateway_tables
from litbrief.runtime.host import Host
from litbrief.runtime.identity import Vouchers
from litbrief.runtime.settings import SiteSettings
from litbrief.store.database import Database, open_database
from litbrief.store.jobs import SHARED_QUEUE, Jobs, LeaseLost, job_columns
from litbrief.store.worker import Worker
from litbrief.v1.job_pb2 import STATE_FAILED, STATE_SUCCEEDED

TABLE = sa.Table("chores", sa.MetaData(), *job_columns())
JOBS = Jobs(TABLE, SHARED_QUEUE, lease_seconds=60)
EXPIRING = replace(JOBS, lease_seconds=-1)


@pytest.fixture
async def database(site):
    database = Database(SiteSettings(**site))
    await database.write(TABLE.create)
    yield database
    database.close()


async def test_owners_take_turns(database):
    for number in range(4):
        await database.write(JOBS.enqueue, f"bulk{number}", "loader")
    assert (await database.write(JOBS.claim)).name == "bulk0"
    await database.write(JOBS.enqueue, "single", "visitor")
    assert await database.read(JOBS.waiting) == ["bulk1", "single", "bulk2", "bulk3"]


async def test_each_job_is_claimed_once_however_many_ask(database):
    for number in range(10):
        await database.write(JOBS.enqueue, str(number), "owner")
    leases = await asyncio.gather(*(database.write(JOBS.claim) for _ in range(20)))
    assert sorted(lease.name for lease in leases if lease) == list("0123456789")


async def test_a_holder_that_went_quiet_is_fenced_out(database):
    await database.write(JOBS.enqueue, "job", "owner")
    quiet = await database.write(EXPIRING.claim)
    successor = await database.write(JOBS.claim)
    assert (quiet.attempt, successor.attempt) == (1, 2)
    with pytest.raises(LeaseLost):
        await database.write(JOBS.finish, quiet, STATE_SUCCEEDED)
    assert await database.write(JOBS.keep, [quiet, successor]) == {successor}


async def test_a_commands_job_is_its_own_until_adopted(database):
    await database.write(replace(JOBS, queue="command").enqueue, "job", "owner")
    assert await database.write(JOBS.claim) is None
    await database.write(JOBS.adopt, ["job"])
    assert (await database.write(JOBS.claim)).name == "job"


@pytest.mark.parametrize(
    ("error", "earlier_crashes", "attempts", "reason"),
    [
        (Unavailable("down"), 0, [1, 2], "UNAVAILABLE"),
        (InvalidArgument("wrong"), 0, [1], "INVALID_ARGUMENT"),
        (KeyError("a user's words"), 0, [1], "INTERNAL"),
        (None, 2, [], "TOO_MANY_ATTEMPTS"),
    ],
)
async def test_only_what_may_pass_is_tried_again(
    database, error, earlier_crashes, attempts, reason
):
    seen, failure = [], asyncio.Future()

    async def run(lease):
        seen.append(lease.attempt)
        raise error

    async def fail(lease, cause):
        await database.write(JOBS.finish, lease, STATE_FAILED)
        failure.set_result(cause)

    await database.write(JOBS.enqueue, "job", "owner")
    for _ in range(earlier_crashes):
        await database.write(EXPIRING.claim)
    host = Host(SiteSettings(job_attempts=2), {}, Vouchers("secret"), one_off=False)
    worker = Worker(host, database, JOBS, run=run, fail=fail, concurrency=1)
    cause = await failure
    await worker.drain(0)
    assert (seen, cause.reason) == (attempts, reason)
    assert "words" not in str(cause)


@pytest.mark.parametrize(
    ("service", "tables"), [("gateway", gateway_tables), ("feedback", feedback_tables)]
)
async def test_migrations_make_the_tables_that_the_code_expects(site, service, tables):
    def differences(db):
        options = {"version_table": f"{service}_version"}
        return compare_metadata(MigrationContext.configure(db, opts=options), tables)

    async with open_database(SiteSettings(**site), service) as database:
        assert await database.read(differences) == []
