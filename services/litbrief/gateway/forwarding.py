"""Public services that an inner service implements. The gateway adds who is calling."""

from collections.abc import Callable
from typing import Any

from litbrief.errors import InvalidArgument
from litbrief.gateway import records
from litbrief.runtime.channel import Channel
from litbrief.runtime.handlers import Context
from litbrief.runtime.identity import caller
from litbrief.store.database import Database
from litbrief.v1.feedback_pb2 import Feedback, Preference, SetFeedbackRequest, SetPreferenceRequest
from litbrief.v1.feedback_pb2_grpc import FeedbackServiceStub


class Forwarder:
    """A servicer whose every method is the same method of a stub."""

    def __init__(self, stub: object) -> None:
        self._stub = stub

    def __getattr__(self, method: str) -> Callable[[Any, Context], Any]:
        call = getattr(self._stub, method)
        return lambda request, context: call(request)


class FeedbackForwarder(Forwarder):
    """Only the gateway knows whether the caller may read a report."""

    def __init__(self, feedback: Channel, database: Database) -> None:
        self._feedback, self._database = FeedbackServiceStub(feedback.for_stubs), database
        super().__init__(self._feedback)

    async def SetFeedback(self, request: SetFeedbackRequest, context: Context) -> Feedback:
        vote = request.feedback
        report = await self._database.read(records.get, vote.report, caller())
        if vote.HasField("section") and not 0 <= vote.section < len(report.sections):
            raise InvalidArgument("the report has no such section", field="feedback.section")
        if vote.document and all(source.document != vote.document for source in report.sources):
            raise InvalidArgument("the report has no such source", field="feedback.document")
        vote.mode = report.route.mode
        return await self._feedback.SetFeedback(request)

    async def SetPreference(self, request: SetPreferenceRequest, context: Context) -> Preference:
        choice = request.preference
        preferred = await self._database.read(records.get, choice.preferred, caller())
        other = await self._database.read(records.get, choice.other, caller())
        choice.preferred_mode, choice.other_mode = preferred.route.mode, other.route.mode
        return await self._feedback.SetPreference(request)
