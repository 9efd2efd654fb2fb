"""Prometheus metrics of feedback.

The gauges are read from the store, so a changed or erased vote leaves them. Every replica
gives the same values: aggregate them with `max`.
"""

import asyncio
from itertools import product

import sqlalchemy as sa
from prometheus_client import Counter, Gauge

from litbrief.feedback import consent, preferences, votes
from litbrief.reports.labels import label
from litbrief.runtime import telemetry
from litbrief.store.database import Database
from litbrief.v1.feedback_pb2 import RATING_DOWN, RATING_UP, Feedback, Rating
from litbrief.v1.report_pb2 import MODE_FAST, MODE_THINKING, Mode

_INTERVAL_SECONDS = 15
_MODES = (MODE_FAST, MODE_THINKING)

_VOTES = Counter("litbrief_feedback_votes", "Thumbs given, changed ones too.", ["mode", "rating"])
_RATINGS = Gauge("litbrief_feedback_ratings", "Thumbs as they stand.", ["mode", "target", "rating"])
_PREFERENCES = Gauge(
    "litbrief_feedback_preferences", "Reports of a mode preferred to another's.", ["mode", "over"]
)
_CONSENTS = Gauge("litbrief_feedback_consenting_users", "Users who consent to training use.")


def observe_vote(vote: Feedback) -> None:
    if vote.rating:
        _VOTES.labels(label(Mode, vote.mode), label(Rating, vote.rating)).inc()


async def keep_current(database: Database) -> None:
    for mode, rating in product(_MODES, (RATING_UP, RATING_DOWN)):
        _VOTES.labels(label(Mode, mode), label(Rating, rating))  # `increase` needs a zero first
    while True:
        try:
            await database.read(refresh)
        except Exception as exception:
            telemetry.log.warning("gauges failed", reason=telemetry.as_error(exception).reason)
        await asyncio.sleep(_INTERVAL_SECONDS)


def refresh(db: sa.Connection) -> None:
    thumbs = {(kind.mode, kind.target, kind.rating): kind.count for kind in votes.count(db)}
    for kind in product(_MODES, ("report", "section", "citation"), (RATING_UP, RATING_DOWN)):
        mode, target, rating = kind
        _RATINGS.labels(label(Mode, mode), target, label(Rating, rating)).set(thumbs.get(kind, 0))
    choices = preferences.count(db)
    for pair in product(_MODES, _MODES):
        _PREFERENCES.labels(*(label(Mode, mode) for mode in pair)).set(choices.get(pair, 0))
    _CONSENTS.set(consent.count(db))
