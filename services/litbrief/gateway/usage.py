"""UsageService: who uses which mode, and what they think of it."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa
from prometheus_client import Gauge

from litbrief.errors import InvalidArgument
from litbrief.gateway.admission import DAY_SECONDS
from litbrief.gateway.tables import reports
from litbrief.reports.labels import label
from litbrief.runtime import telemetry
from litbrief.runtime.channel import Channel
from litbrief.runtime.handlers import Context
from litbrief.runtime.identity import require_role
from litbrief.store.columns import as_timestamp
from litbrief.store.database import Database
from litbrief.v1.account_pb2 import ROLE_ADMIN
from litbrief.v1.feedback_pb2 import RATING_UP, CountRatingsRequest, RatingCount
from litbrief.v1.feedback_pb2_grpc import OpinionServiceStub
from litbrief.v1.job_pb2 import STATE_SUCCEEDED
from litbrief.v1.report_pb2 import MODE_FAST, MODE_THINKING, Mode
from litbrief.v1.usage_pb2 import GetUsageRequest, ModeUsage, Usage
from litbrief.v1.usage_pb2_grpc import UsageServiceServicer

_DEFAULT_DAYS = 30
_GAUGE_SECONDS = 300
_Z = 1.959964

# Over the default days, and the same on every replica.
_USERS = Gauge("litbrief_usage_users", "Users of a mode.", ["mode"])
_RETURNING = Gauge("litbrief_usage_returning_users", "Its users on two or more days.", ["mode"])
_THREADS = Gauge("litbrief_usage_threads_per_user", "Threads for each of its users.", ["mode"])
_HABITS = Gauge("litbrief_usage_share", "Users who use only Fast, or both modes.", ["habit"])


class Use(NamedTuple):
    user: str
    mode: Mode.ValueType
    thread: str
    day: int


class UsageMeter(UsageServiceServicer):
    def __init__(self, database: Database, feedback: Channel) -> None:
        self._database, self._opinions = database, OpinionServiceStub(feedback.for_stubs)

    async def GetUsage(self, request: GetUsageRequest, context: Context) -> Usage:
        require_role(ROLE_ADMIN, "see usage")
        if request.days < 0:
            raise InvalidArgument("the number of days cannot be negative", field="days")
        since = max(0, time.time() - (request.days or _DEFAULT_DAYS) * DAY_SECONDS)
        usage = await self._database.read(_usage_since, since)
        thumbs = await self._opinions.CountRatings(
            CountRatingsRequest(start_time=as_timestamp(since))
        )
        for of_mode in usage.modes:
            add_ratings(of_mode, thumbs.counts)
        return usage

    async def keep_gauges(self) -> None:
        while True:
            try:
                since = time.time() - _DEFAULT_DAYS * DAY_SECONDS
                _publish(await self._database.read(_usage_since, since))
            except Exception as exception:
                telemetry.log.warning("gauges failed", reason=telemetry.as_error(exception).reason)
            await asyncio.sleep(_GAUGE_SECONDS)


def summarise(uses: Iterable[Use]) -> Usage:
    by_mode: dict[Mode.ValueType, dict[str, list[Use]]] = defaultdict(lambda: defaultdict(list))
    for use in uses:
        by_mode[use.mode][use.user].append(use)
    fast, thinking = by_mode[MODE_FAST].keys(), by_mode[MODE_THINKING].keys()
    usage = Usage(user_count=len(fast | thinking))
    if usage.user_count:
        usage.fast_only_share = len(fast - thinking) / usage.user_count
        usage.mixed_share = len(fast & thinking) / usage.user_count
    for mode in (MODE_FAST, MODE_THINKING):
        users = by_mode[mode].values()
        threads = sum(len({use.thread for use in own}) for own in users)
        usage.modes.add(
            mode=mode,
            report_count=sum(map(len, users)),
            user_count=len(users),
            returning_user_count=sum(len({use.day for use in own}) > 1 for own in users),
            threads_per_user=threads / len(users) if users else None,
        )
    return usage


def add_ratings(usage: ModeUsage, counts: Iterable[RatingCount]) -> None:
    """Only thumbs on whole reports count, or one keen reader's citations would swamp the rate."""
    own = {c.rating: c.count for c in counts if c.mode == usage.mode and c.target == "report"}
    usage.rating_count = total = sum(own.values())
    if total:
        up = own.get(RATING_UP, 0)
        centre, weight = up + _Z**2 / 2, total + _Z**2
        reach = _Z * math.sqrt(up * (total - up) / total + _Z**2 / 4)
        usage.positive_rate = up / total
        usage.positive_rate_low = max(0, (centre - reach) / weight)
        usage.positive_rate_high = min(1, (centre + reach) / weight)


def _usage_since(db: sa.Connection, since: float) -> Usage:
    report = reports.c
    query = sa.select(report.owner, report.summary, report.thread, report.create_time).where(
        report.state == STATE_SUCCEEDED, report.create_time >= since
    )
    return summarise(
        Use(owner, summary.route.mode, thread, int(created // DAY_SECONDS))
        for owner, summary, thread, created in db.execute(query.execution_options(yield_per=1000))
    )


def _publish(usage: Usage) -> None:
    for of_mode in usage.modes:
        mode = label(Mode, of_mode.mode)
        _USERS.labels(mode).set(of_mode.user_count)
        _RETURNING.labels(mode).set(of_mode.returning_user_count)
        _THREADS.labels(mode).set(of_mode.threads_per_user)
    _HABITS.labels("fast_only").set(usage.fast_only_share)
    _HABITS.labels("mixed").set(usage.mixed_share)
