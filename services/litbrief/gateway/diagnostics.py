"""DiagnosticsService: the gateway's own dependencies, and each inner service's account of its."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from litbrief.errors import Error
from litbrief.gateway.sign_in import SignIn
from litbrief.runtime.handlers import Context
from litbrief.runtime.host import Host
from litbrief.runtime.identity import require_role
from litbrief.store.database import Database
from litbrief.v1.account_pb2 import ROLE_ADMIN
from litbrief.v1.feedback_pb2 import ListFeedbackRequest
from litbrief.v1.feedback_pb2_grpc import FeedbackServiceStub
from litbrief.v1.intake_pb2 import ReadQuestionRequest
from litbrief.v1.intake_pb2_grpc import IntakeServiceStub
from litbrief.v1.operations_pb2 import DiagnoseRequest, DiagnoseResponse, Finding
from litbrief.v1.operations_pb2_grpc import DiagnosticsServiceServicer, DiagnosticsServiceStub


@dataclass(frozen=True)
class Diagnostics(DiagnosticsServiceServicer):
    host: Host
    database: Database
    sign_in: SignIn

    async def Diagnose(self, request: DiagnoseRequest, context: Context) -> DiagnoseResponse:
        require_role(ROLE_ADMIN, "diagnose the deployment")
        intake = IntakeServiceStub(self.host.channel("intake").for_stubs)
        feedback = FeedbackServiceStub(self.host.channel("feedback").for_stubs)
        calls: dict[str, Awaitable[object]] = {
            "intake": intake.ReadQuestion(ReadQuestionRequest(question="Is intake there?")),
            "feedback": feedback.ListFeedback(ListFeedbackRequest(page_size=1)),
        }
        for role in ("retriever", "writer"):
            calls[role] = DiagnosticsServiceStub(self.host.channel(role).for_stubs).Diagnose(
                request
            )

        store = self.database.read(lambda db: db.scalar(sa.select(1)))
        probes = [_probe("database", store, "check the server and LITBRIEF_DATABASE_URL")]
        if provider := self.sign_in.provider:
            discovery = asyncio.to_thread(lambda: provider.configuration)
            probes.append(_probe("sign-in", discovery, "check LITBRIEF_OIDC_ISSUER"))
        probes += [
            _probe(role, call, f"start it, or check LITBRIEF_{role.upper()}_ADDRESS")
            for role, call in calls.items()
        ]
        groups = await asyncio.gather(*probes)
        return DiagnoseResponse(findings=[finding for group in groups for finding in group])


async def _probe(subject: str, call: Awaitable[object], remedy: str) -> Sequence[Finding]:
    try:
        reply = await call
    except Error as error:
        level = Finding.LEVEL_ERROR
        return [Finding(subject=subject, level=level, message=str(error), remedy=remedy)]
    if isinstance(reply, DiagnoseResponse):
        return reply.findings
    return [Finding(subject=subject, level=Finding.LEVEL_OK, message="it answers")]
