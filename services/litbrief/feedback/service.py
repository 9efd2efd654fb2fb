from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from google.protobuf.empty_pb2 import Empty

from litbrief.errors import InvalidArgument
from litbrief.feedback import votes
from litbrief.runtime.handlers import Context
from litbrief.runtime.host import Host, Service
from litbrief.runtime.identity import caller
from litbrief.store.database import Database, open_database
from litbrief.text import clean
from litbrief.v1 import feedback_pb2 as pb
from litbrief.v1.feedback_pb2_grpc import FeedbackServiceServicer
from litbrief.v1.operations_pb2 import EraseOwnerRequest
from litbrief.v1.operations_pb2_grpc import ErasureServiceServicer

MAX_COMMENT_CHARS = 10_000


class FeedbackServicer(FeedbackServiceServicer, ErasureServiceServicer):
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
        return await self._database.write(votes.replace, caller().user, vote)

    async def ListFeedback(
        self, request: pb.ListFeedbackRequest, context: Context
    ) -> pb.ListFeedbackResponse:
        return await self._database.read(votes.page, caller().user, request)

    async def EraseOwner(self, request: EraseOwnerRequest, context: Context) -> Empty:
        await self._database.write(votes.erase, request)
        return Empty()


@asynccontextmanager
async def open_service(host: Host) -> AsyncIterator[Service]:
    async with open_database(host.site, "feedback") as database:
        servicer = FeedbackServicer(database)
        yield Service({"FeedbackService": servicer, "ErasureService": servicer})
