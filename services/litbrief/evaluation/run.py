"""Takes each case as far as it can go: ask, count, check, judge."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from google.protobuf.json_format import MessageToDict, ParseDict

from litbrief.client import AsyncClient
from litbrief.client.asynchronous import succeeded
from litbrief.errors import Error, InvalidArgument
from litbrief.evaluation.cases import Case, Scores
from litbrief.evaluation.judge import Judge
from litbrief.evaluation.judged import judged_scores
from litbrief.evaluation.memo import Memo
from litbrief.evaluation.offline import check, offline_scores
from litbrief.evaluation.responses import Response, to_report
from litbrief.evaluation.scratch import write_scratch
from litbrief.v1.report_pb2 import Report


class _NoReport(Exception):
    """One question failed, which is no reason to stop the others."""


@dataclass(frozen=True)
class Run:
    memo: Memo
    # Needed for questions, and to check reports from elsewhere.
    client: AsyncClient | None
    # The mode and scope of each request.
    request: Report
    # What tells this deployment from another, so that a resumed run does not mix them.
    deployment: object
    checks: bool
    judge: Judge | None

    async def evaluate(self, numbered: tuple[int, Case]) -> Case:
        place, case = numbered
        if case.unanswered:
            inputs = [self.deployment, MessageToDict(self.request), place, case.question]
            try:
                written = await self.memo.get(inputs, partial(self._ask, case.question))
            except _NoReport as failure:
                case.scores, case.failure = {}, str(failure)
                return case
            case.report = ParseDict(written, Report())
            case.response = Response.of(case.report)
        if case.response is None:
            return case
        if case.scores is None:
            case.scores = await self._offline(case.response, case.report)
        if self.judge:
            case.scores |= await judged_scores(
                self.judge, case.question, case.response, case.rubric
            )
            case.judge = self.judge.name
        return case

    async def _ask(self, question: str) -> dict[str, Any]:
        assert self.client
        asked = Report(question=question)
        asked.MergeFrom(self.request)
        try:
            report = await write_scratch(self.client, asked)
        except InvalidArgument as error:
            raise _NoReport(error) from None
        try:
            return MessageToDict(succeeded(report))
        except Error as error:
            raise _NoReport(error) from None

    async def _offline(self, response: Response, own: Report | None) -> Scores:
        if own is not None:
            return offline_scores(own, has_retrieval=True)
        report = to_report(response)
        if not self.checks:
            return offline_scores(report, has_retrieval=False)

        async def checked() -> Scores:
            assert self.client
            await check(self.client, report)
            return offline_scores(report, has_retrieval=False)

        return dict(await self.memo.get([self.deployment, response.model_dump()], checked))


def needs_deployment(case: Case, *, checks: bool) -> bool:
    return case.unanswered or (checks and case.scores is None and case.report is None)
