from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from litbrief.intake.question import read_question
from litbrief.runtime.handlers import Context
from litbrief.runtime.host import Host, Service
from litbrief.v1.intake_pb2 import ReadQuestionRequest
from litbrief.v1.intake_pb2_grpc import IntakeServiceServicer
from litbrief.v1.report_pb2 import Plan


class Intake(IntakeServiceServicer):
    async def ReadQuestion(self, request: ReadQuestionRequest, context: Context) -> Plan:
        return read_question(request, datetime.now(UTC).year)


@asynccontextmanager
async def open_service(host: Host) -> AsyncIterator[Service]:
    yield Service({"IntakeService": Intake()})
