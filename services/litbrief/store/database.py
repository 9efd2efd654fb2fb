"""Transactions, for code that runs on the event loop.

Queries are plain functions of a `Connection`. `read` and `write` run one in a thread, as
one transaction.
"""

import asyncio
import contextvars
import zlib
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa
from filelock import FileLock

from litbrief.errors import InvalidArgument, Unavailable
from litbrief.runtime.home import private_folder
from litbrief.runtime.settings import SiteSettings
from litbrief.store.migrations import migrate

P = ParamSpec("P")
T = TypeVar("T")


class Database:
    def __init__(self, site: SiteSettings) -> None:
        url, size = _url(site), site.database_connections
        self.engine = _sqlite(url, size) if url.drivername == "sqlite" else _postgresql(url, size)
        self._writing_engine = self.engine.execution_options(writing=True)
        self._readers = ThreadPoolExecutor(size, "store")
        # SQLite has one writer at a time, and a queue is quicker than its busy-waiting.
        self._writers = ThreadPoolExecutor(1) if url.drivername == "sqlite" else self._readers

    async def read(
        self, query: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._run(self._readers, self.engine, lambda db: query(db, *args, **kwargs))

    async def write(
        self, change: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        engine = self._writing_engine
        return await self._run(self._writers, engine, lambda db: change(db, *args, **kwargs))

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.engine.dispose()

    async def _run(
        self, threads: ThreadPoolExecutor, engine: sa.Engine, work: Callable[[sa.Connection], T]
    ) -> T:
        def transact() -> T:
            with engine.begin() as connection:
                return work(connection)

        context = contextvars.copy_context()  # a job is queued under the caller's trace
        try:
            return await asyncio.get_running_loop().run_in_executor(threads, context.run, transact)
        except sa.exc.OperationalError as error:
            cause = str(error.orig).partition("\n")[0]
            raise Unavailable(
                f"the database is not available: {cause}", reason="DATABASE_UNAVAILABLE"
            ) from error
        except sa.exc.DataError as error:
            raise InvalidArgument("a value is out of range, or holds a NUL character") from error


@asynccontextmanager
async def open_database(site: SiteSettings, service: str) -> AsyncIterator[Database]:
    """The store, with the tables of `service` brought up to date."""
    database = Database(site)
    try:
        await database.write(_migrate_alone, service)
        yield database
    finally:
        await asyncio.to_thread(database.close)


def lock(db: sa.Connection, key: str) -> None:
    """Until this write ends, keep out every other one that locks `key`, on any replica."""
    if db.dialect.name == "postgresql":  # SQLite's writes already run one at a time
        db.execute(sa.select(sa.func.pg_advisory_xact_lock(zlib.crc32(key.encode()))))


def _migrate_alone(db: sa.Connection, service: str) -> None:
    lock(db, "migrations")
    migrate(db, service)


def _url(site: SiteSettings) -> sa.URL:
    if site.database_url is None:
        return sa.URL.create("sqlite", database=str(private_folder(site.home) / "litbrief.db"))
    try:
        url = sa.make_url(site.database_url.get_secret_value())
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unreadable")
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise InvalidArgument("LITBRIEF_DATABASE_URL: expected postgresql://user@host/database")
    return url.set(drivername="postgresql+psycopg")


def _postgresql(url: sa.URL, size: int) -> sa.Engine:
    return sa.create_engine(
        url,
        pool_size=size,
        pool_pre_ping=True,
        hide_parameters=True,
        connect_args={"connect_timeout": 5, "tcp_user_timeout": 15_000},
    )


def _sqlite(url: sa.URL, size: int) -> sa.Engine:
    engine = sa.create_engine(
        url, pool_size=size + 1, hide_parameters=True, connect_args={"timeout": 60}
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.isolation_level = None  # `begin`, below, opens transactions
        # Switching a new file to WAL does not wait for its turn, as other statements do.
        with FileLock(Path(f"{url.database}.lock")):
            connection.execute("PRAGMA journal_mode=WAL")
        for pragma in ("synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @sa.event.listens_for(engine, "begin")
    def begin(db: sa.Connection) -> None:
        # A read that turns into a write fails at once if another process wrote meanwhile.
        writing = db.get_execution_options().get("writing")
        db.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    return engine
