"""From a question as it was typed to the plan of a report."""

from litbrief.errors import InvalidArgument
from litbrief.intake.filters import read_filters
from litbrief.intake.instructions import read_instruction
from litbrief.intake.parts import split_question
from litbrief.text import clean
from litbrief.v1.intake_pb2 import ReadQuestionRequest
from litbrief.v1.paper_pb2 import Filters
from litbrief.v1.report_pb2 import Plan, Revision

MAX_QUESTION_CHARS = 20_000


def read_question(request: ReadQuestionRequest, this_year: int) -> Plan:
    plan, question = Plan(), _screened(request.question)
    if request.HasField("parent"):
        revision, question = read_instruction(question, request.parent)
        plan.revision.CopyFrom(revision)
        plan.filters.CopyFrom(request.parent.plan.filters)
        if revision.kind == Revision.KIND_REDO:
            question = request.parent.question

    stated, query = read_filters(question, this_year)
    if plan.revision.kind not in (Revision.KIND_ADD_PAPER, Revision.KIND_DROP_PAPER):
        _override(plan.filters, stated)
        question = query if any(map(str.isalnum, query)) else question
    _override(plan.filters, request.filters)
    _check(plan.filters)
    plan.query = " ".join(question.split())
    plan.sub_queries.extend(split_question(question))
    return plan


def _screened(question: str) -> str:
    if len(question) > MAX_QUESTION_CHARS:
        raise InvalidArgument(
            f"the question has {len(question):,} characters; the limit is {MAX_QUESTION_CHARS:,}",
            field="question",
        )
    question = "\n".join(clean(line) for line in question.splitlines()).strip()
    if not any(map(str.isalnum, question)):
        cause = "has no words" if question else "is empty"
        raise InvalidArgument(f"the question {cause}", field="question")
    return question


def _override(filters: Filters, by: Filters) -> None:
    if by.HasField("year_from") or by.HasField("year_to"):
        filters.ClearField("year_from")
        filters.ClearField("year_to")
    if by.authors:
        filters.ClearField("authors")
    if by.venues:
        filters.ClearField("venues")
    filters.MergeFrom(by)


def _check(filters: Filters) -> None:
    if filters.HasField("year_to") and filters.year_from > filters.year_to:
        raise InvalidArgument(
            f"the years run backwards, from {filters.year_from} to {filters.year_to}",
            field="filters.year_from",
        )
