import pytest

from litbrief.errors import NotFound, ResourceExhausted
from litbrief.v1.report_pb2 import Report
from litbrief.v1.report_service_pb2 import CancelReportRequest, DeleteReportRequest
from tests.support.deployment import QUESTION, campus_in_process
from tests.support.waiting import eventually, first_text

UNANSWERABLE = "Who painted the frescoes of Knossos?"


async def start(user):
    return (await user.start(Report(question=QUESTION))).name


async def refusal(user):
    with pytest.raises(ResourceExhausted) as refused:
        await start(user)
    assert refused.value.retry_after > 0
    return refused.value.reason


async def place_of(user, name):
    return (await anext(user.watch(name))).queue_position


async def test_the_queue_is_bounded_and_takes_users_in_turn(settings, model):
    limits = {"running_reports": 1, "user_active_reports": 4, "queued_reports": 4}
    model.speed = 0.1
    async with campus_in_process(**settings, **limits) as campus:
        busy, visitor = await campus.user(), await campus.user()
        running = await start(busy)
        await first_text(busy, running)
        waiting = [await start(busy) for _ in range(3)]
        assert await refusal(busy) == "TOO_MANY_ACTIVE_REPORTS"

        theirs = await start(visitor)
        assert await place_of(visitor, theirs) == 2
        assert [await place_of(busy, name) for name in waiting] == [1, 3, 4]
        assert await refusal(visitor) == "QUEUE_FULL"

        await visitor.reports.CancelReport(CancelReportRequest(name=theirs))
        for name in (*waiting, running):
            await busy.reports.CancelReport(CancelReportRequest(name=name))


async def test_the_daily_quota_holds_across_replicas_and_deletions(settings):
    async with (
        campus_in_process(**settings, user_daily_reports=1) as one,
        campus_in_process(**settings, user_daily_reports=1) as other,
    ):
        user = await one.user("daily")
        report = await user.ask(UNANSWERABLE)
        await user.reports.DeleteReport(DeleteReportRequest(name=report.name))
        assert await refusal(await other.user("daily")) == "DAILY_QUOTA"


async def test_old_reports_go_when_retention_is_set(settings):
    async with campus_in_process(**settings) as campus:
        name = (await (await campus.user("forgetful")).ask(UNANSWERABLE)).name

    async with campus_in_process(**settings, report_retention_days=1e-9) as campus:
        user = await campus.user("forgetful")

        async def is_gone():
            try:
                await user.get(name)
            except NotFound:
                return True

        assert await eventually(is_gone)
