import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from google.protobuf.empty_pb2 import Empty

from litbrief.errors import InvalidArgument
from litbrief.feedback import consent, metrics, preferences, votes
from litbrief.runtime import telemetry
from litbrief.runtime.handlers import Context
from litbrief.runtime.host import Host, Service
from litbrief.runtime.identity import caller
from litbrief.store.database import Database, open_database
from litbrief.text import clean
from litbrief.v1 import feedback_pb2 as pb
from litbrief.v1.feedback_pb2_grpc import FeedbackServiceServicer, OpinionServiceServicer
from litbrief.v1.operations_pb2 import EraseOwnerRequest
from litbrief.v1.operations_pb2_grpc import ErasureServiceServicer

MAX_COMMENT_CHARS = 10_000


class FeedbackServicer(FeedbackServiceServicer, OpinionServiceServicer, ErasureServiceServicer):
    """The gateway has checked that the caller may read the report, and has set its mode."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def SetFeedback(self, request: pb.SetFeedbackRequest, context: Context) -> pb.Feedback:
        vote = request.feedback
        if len(vote.comment) > MAX_COMMENT_CHARS:
            raise InvalidArgument(
                f"a comment has at most {MAX_COMMENT_CHARS:,} characters", field="feedback.comment"
            )
        if vote.rating not in pb.Rating.values():
            raise InvalidArgument("the rating is neither up nor down", field="feedback.rating")
        vote.comment = clean(vote.comment)
        recorded = await self._database.write(votes.replace, caller().user, vote)
        metrics.observe_vote(recorded)
        return recorded

    async def ListFeedback(
        self, request: pb.ListFeedbackRequest, context: Context
    ) -> pb.ListFeedbackResponse:
        return await self._database.read(votes.page, caller().user, request)

    async def SetPreference(
        self, request: pb.SetPreferenceRequest, context: Context
    ) -> pb.Preference:
        choice = request.preference
        if choice.preferred == choice.other:
            raise InvalidArgument("name two different reports", field="preference.other")
        return await self._database.write(preferences.replace, caller().user, choice)

    async def ListPreferences(
        self, request: pb.ListPreferencesRequest, context: Context
    ) -> pb.ListPreferencesResponse:
        return await self._database.read(preferences.page, caller().user, request)

    async def SetConsent(self, request: pb.SetConsentRequest, context: Context) -> pb.Consent:
        me, given = caller(), request.consent.training
        recorded = await self._database.write(consent.record, me.user, given=given)
        telemetry.audit(me, "give consent" if given else "withdraw consent", me.user)
        return recorded

    async def GetConsent(self, request: pb.GetConsentRequest, context: Context) -> pb.Consent:
        return await self._database.read(consent.get, caller().user)

    async def CountRatings(
        self, request: pb.CountRatingsRequest, context: Context
    ) -> pb.CountRatingsResponse:
        counts = await self._database.read(votes.count, request.start_time.seconds)
        return pb.CountRatingsResponse(counts=counts)

    async def FindConsenting(
        self, request: pb.FindConsentingRequest, context: Context
    ) -> pb.FindConsentingResponse:
        users = await self._database.read(consent.among, list(request.users))
        return pb.FindConsentingResponse(users=users)

    async def FindOpinions(
        self, request: pb.FindOpinionsRequest, context: Context
    ) -> pb.FindOpinionsResponse:
        reports = list(request.reports)
        return pb.FindOpinionsResponse(
            disliked_reports=await self._database.read(votes.disliked, reports),
            preferences=await self._database.read(preferences.in_favour_of, reports),
        )

    async def EraseOwner(self, request: EraseOwnerRequest, context: Context) -> Empty:
        if not request.reports:
            await self._database.write(consent.record, request.owner, given=False)
        await self._database.write(votes.erase, request)
        await self._database.write(preferences.erase, request)
        return Empty()


@asynccontextmanager
async def open_service(host: Host) -> AsyncIterator[Service]:
    async with open_database(host.site, "feedback") as database:
        servicer = FeedbackServicer(database)
        gauges = asyncio.create_task(metrics.keep_current(database))
        try:
            yield Service(
                dict.fromkeys(("FeedbackService", "OpinionService", "ErasureService"), servicer)
            )
        finally:
            gauges.cancel()
            await asyncio.wait([gauges])
