"""Ratings and comments in the store."""

import time
from collections.abc import Sequence

import sqlalchemy as sa

from litbrief.feedback.tables import WHOLE_REPORT, consents, feedback
from litbrief.store.columns import as_timestamp
from litbrief.store.database import lock
from litbrief.store.paging import newest_first
from litbrief.v1.feedback_pb2 import (
    RATING_DOWN,
    RATING_UP,
    Feedback,
    ListFeedbackRequest,
    ListFeedbackResponse,
    RatingCount,
)
from litbrief.v1.operations_pb2 import EraseOwnerRequest


def replace(db: sa.Connection, owner: str, vote: Feedback) -> Feedback:
    target = {
        "owner": owner,
        "report": vote.report,
        "section": vote.section if vote.HasField("section") else WHOLE_REPORT,
        "document": vote.document,
    }
    lock(db, f"feedback of {owner}")
    db.execute(feedback.delete().filter_by(**target))
    values = {"rating": vote.rating, "comment": vote.comment, "mode": vote.mode}
    inserted = feedback.insert().values(**target, **values, update_time=time.time())
    return _as_feedback(db.execute(inserted.returning(feedback)).one()._mapping)


def page(db: sa.Connection, owner: str, request: ListFeedbackRequest) -> ListFeedbackResponse:
    query = feedback.select().filter_by(owner=owner)
    if request.report:
        query = query.filter_by(report=request.report)
    rows, token = newest_first(db, query, feedback.c.id, request)
    votes = [_as_feedback(row._mapping) for row in rows]
    return ListFeedbackResponse(feedback=votes, next_page_token=token)


def count(db: sa.Connection, since: float = 0) -> list[RatingCount]:
    vote = feedback.c
    target = sa.case(
        (vote.document != "", "citation"), (vote.section != WHOLE_REPORT, "section"), else_="report"
    )
    thumbs = (
        sa.select(vote.mode, target.label("target"), vote.rating)
        .where(vote.rating.in_([RATING_UP, RATING_DOWN]), vote.update_time >= since)
        .subquery()
    )
    counts = sa.select(thumbs, sa.func.count().label("count")).group_by(*thumbs.c)
    return [RatingCount(**row) for row in db.execute(counts).mappings()]


def disliked(db: sa.Connection, reports: Sequence[str]) -> list[str]:
    """By the thumbs of consenting users alone."""
    vote = feedback.c
    balance = sa.func.sum(sa.case({RATING_UP: 1, RATING_DOWN: -1}, value=vote.rating, else_=0))
    query = (
        sa.select(vote.report)
        .join(consents, consents.c.owner == vote.owner)
        .where(vote.report.in_(reports), vote.section == WHOLE_REPORT, vote.document == "")
    )
    return list(db.scalars(query.group_by(vote.report).having(balance < 0)))


def erase(db: sa.Connection, request: EraseOwnerRequest) -> None:
    if request.reports:
        db.execute(feedback.delete().where(feedback.c.report.in_(request.reports)))
    else:
        db.execute(feedback.delete().filter_by(owner=request.owner))


def _as_feedback(row: sa.RowMapping) -> Feedback:
    return Feedback(
        report=row["report"],
        section=None if row["section"] == WHOLE_REPORT else row["section"],
        document=row["document"],
        rating=row["rating"],
        comment=row["comment"],
        mode=row["mode"],
        update_time=as_timestamp(row["update_time"]),
    )
