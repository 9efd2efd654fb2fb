"""Ratings and comments in the store."""

import time

import sqlalchemy as sa

from litbrief.feedback.tables import WHOLE_REPORT, feedback
from litbrief.store.columns import as_timestamp
from litbrief.store.database import lock
from litbrief.store.paging import newest_first
from litbrief.v1.feedback_pb2 import Feedback, ListFeedbackRequest, ListFeedbackResponse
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
