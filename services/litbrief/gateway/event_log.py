"""Each report's numbered events in the store: batches while it runs, one archive once it ends."""

import time
import zlib
from collections.abc import Iterable, Mapping, Sequence

import sqlalchemy as sa

from litbrief.gateway.tables import report_archives, report_events, reports
from litbrief.reports.fold import fold
from litbrief.store.jobs import ACTIVE_STATES
from litbrief.v1.event_pb2 import End, Event, EventBatch
from litbrief.v1.report_pb2 import Report


def last_number(db: sa.Connection, name: str) -> int:
    last = sa.func.max(report_events.c.last_number)
    return db.scalar(sa.select(last).where(report_events.c.report == name)) or 0


def append(db: sa.Connection, batches: Mapping[str, Sequence[Event]]) -> None:
    """The caller holds these reports' leases, and has numbered their events."""
    rows = [
        {"report": name, "last_number": events[-1].number, "batch": EventBatch(events=events)}
        for name, events in batches.items()
    ]
    if rows:
        db.execute(report_events.insert(), rows)


def running_events(db: sa.Connection, after: Mapping[str, int]) -> dict[str, list[Event]]:
    """For many reports in one query, the batches that go past a number."""
    found: dict[str, list[Event]] = {name: [] for name in after}
    if not after:
        return found
    columns = sa.column("report", sa.Text), sa.column("seen", sa.BigInteger)
    wanted = sa.values(*columns).data(list(after.items())).cte("wanted")
    log = report_events.c
    unseen = sa.and_(log.report == wanted.c.report, log.last_number > wanted.c.seen)
    query = sa.select(log.report, log.batch).join(wanted, unseen).order_by(log.last_number)
    for name, batch in db.execute(query):
        found[name].extend(batch.events)
    return found


def archived_events(db: sa.Connection, name: str) -> Iterable[Event]:
    log = db.scalar(sa.select(report_archives.c.log).filter_by(report=name))
    return EventBatch.FromString(zlib.decompress(log)).events if log else ()


def folded(db: sa.Connection, name: str) -> Report:
    # In this order, so that a report which ends in between is still found whole.
    events = running_events(db, {name: 0})[name]
    archived = db.scalar(sa.select(report_archives.c.folded).filter_by(report=name))
    return archived or fold(Report(), events)


def close(db: sa.Connection, name: str, end: End) -> Report | None:
    """End a report and compact its log, unless it has ended. Its lease, if any, is lost."""
    this_report = reports.update().filter_by(name=name)
    ending = this_report.where(reports.c.state.in_(ACTIVE_STATES))
    if not db.execute(ending.values(state=end.state, end_time=time.time())).rowcount:
        return None
    events = running_events(db, {name: 0})[name]
    events.append(Event(number=len(events) + 1, end=end))
    report = fold(Report(), events)
    log = zlib.compress(EventBatch(events=events).SerializeToString())
    db.execute(report_archives.insert().values(report=name, folded=report, log=log))
    db.execute(report_events.delete().filter_by(report=name))

    summary = Report()
    summary.CopyFrom(report)
    del summary.sections[:], summary.sources[:], summary.steps[:]
    db.execute(this_report.values(summary=summary))
    return summary
