import json
from zipfile import ZipFile

import pytest
from prometheus_client import REGISTRY

from litbrief.client.takeout import export_account
from litbrief.errors import InvalidArgument, NotFound, PermissionDenied
from litbrief.feedback import metrics
from litbrief.gateway.usage import Use, add_ratings, summarise
from litbrief.runtime.settings import SiteSettings
from litbrief.store.database import open_database
from litbrief.v1.account_pb2 import EraseUserRequest
from litbrief.v1.feedback_pb2 import GetConsentRequest, ListPreferencesRequest, RatingCount
from litbrief.v1.report_pb2 import MODE_FAST, MODE_THINKING
from litbrief.v1.report_service_pb2 import DeleteReportRequest
from litbrief.v1.usage_pb2 import GetUsageRequest, ModeUsage
from litbrief.v1.usage_pb2_grpc import UsageServiceStub
from tests.feedback.support import consent, name_of, prefer, rate
from tests.support.deployment import QUESTION


async def choices_of(user):
    return (await user.feedback.ListPreferences(ListPreferencesRequest())).preferences


async def consents(user):
    return (await user.feedback.GetConsent(GetConsentRequest())).training


async def usage_seen_by(client):
    return await UsageServiceStub(client.channel).GetUsage(GetUsageRequest())


async def test_a_changed_preference_replaces_the_old_one_and_goes_with_its_report(campus):
    user = await campus.user()
    first, second = await user.ask(QUESTION), await user.ask(QUESTION)
    await prefer(user, first, second)
    await prefer(user, second, first)
    (choice,) = await choices_of(user)
    assert (choice.preferred, choice.other) == (second.name, first.name)
    assert choice.preferred_mode == choice.other_mode == MODE_FAST

    await user.reports.DeleteReport(DeleteReportRequest(name=first.name))
    assert not await choices_of(user)


async def test_a_preference_needs_two_reports_that_the_caller_can_read(campus):
    user, stranger = await campus.user(), await campus.user()
    own, theirs = await user.ask(QUESTION), await stranger.ask(QUESTION)
    with pytest.raises(InvalidArgument, match="two different"):
        await prefer(user, own, own)
    for pair in ((own, theirs), (theirs, own)):
        with pytest.raises(NotFound):
            await prefer(user, *pair)


async def test_consent_is_off_until_given_and_is_exported_and_erased(campus, tmp_path):
    user, other = await campus.user(), await campus.user()
    assert not await consents(user)
    await consent(user)
    await consent(user)
    assert await consents(user)
    assert not await consents(other)
    await consent(user, given=False)
    assert not await consents(user)

    await consent(user)
    await export_account(user, tmp_path / "mine.zip")
    assert json.loads(ZipFile(tmp_path / "mine.zip").read("consent.json"))["training"] is True
    name = await name_of(user)
    await user.accounts.EraseUser(EraseUserRequest(user=name))
    assert not await consents(await campus.user(name))


async def test_usage_and_gauges_count_a_changed_thumb_once(campus):
    async def standing():
        async with open_database(SiteSettings(**campus.settings), "feedback") as database:
            await database.read(metrics.refresh)
        labels = {"mode": "fast", "target": "report"}
        fast = (await usage_seen_by(await campus.admin())).modes[0]
        up, down = (
            REGISTRY.get_sample_value("litbrief_feedback_ratings", labels | {"rating": rating})
            for rating in ("up", "down")
        )
        return fast.report_count, fast.rating_count, up, down

    before = await standing()
    user = await campus.user()
    report = await user.ask(QUESTION)
    await rate(user, report, "down")
    await rate(user, report, "up")
    await rate(user, report, "down", section=0)
    assert [now - then for now, then in zip(await standing(), before, strict=True)] == [1, 1, 1, 0]
    with pytest.raises(PermissionDenied):
        await usage_seen_by(user)


def test_usage_of_a_worked_example():
    usage = summarise(
        [
            Use("a", MODE_FAST, "t1", 1),
            Use("a", MODE_FAST, "t1", 2),
            Use("b", MODE_FAST, "t2", 1),
            Use("b", MODE_FAST, "t3", 1),
            Use("c", MODE_FAST, "t4", 1),
            Use("c", MODE_THINKING, "t4", 2),
            Use("d", MODE_THINKING, "t5", 1),
        ]
    )
    assert (usage.user_count, usage.fast_only_share, usage.mixed_share) == (4, 0.5, 0.25)
    assert [
        (m.report_count, m.user_count, m.returning_user_count, m.threads_per_user)
        for m in usage.modes
    ] == [(5, 3, 1, 4 / 3), (2, 2, 0, 1)]
    assert not summarise([]).HasField("mixed_share")


def test_the_positive_rate_has_wilsons_interval():
    usage = ModeUsage(mode=MODE_FAST)
    kinds = [("RATING_UP", 8), ("RATING_DOWN", 2)]
    add_ratings(
        usage, [RatingCount(mode=MODE_FAST, target="report", rating=r, count=n) for r, n in kinds]
    )
    rates = usage.positive_rate_low, usage.positive_rate, usage.positive_rate_high
    assert rates == pytest.approx((0.4902, 0.8, 0.9433), abs=1e-4)
