"""The store's record of which index is live, and with which embedder it was built."""

import secrets

import sqlalchemy as sa

from litbrief.errors import FailedPrecondition
from litbrief.retriever.index.base import Generation
from litbrief.retriever.tables import generations
from litbrief.store.database import lock


def new(embedder: str, dimensions: int, *, live: bool) -> Generation:
    return Generation(secrets.token_hex(6), embedder, dimensions, live)


def listed(db: sa.Connection) -> list[Generation]:
    return [Generation(*row) for row in db.execute(generations.select())]


def live(db: sa.Connection) -> Generation | None:
    return next((generation for generation in listed(db) if generation.live), None)


def require_embedder(generation: Generation, embedder: str, dimensions: int | None = None) -> None:
    if generation.embedder != embedder or dimensions not in (None, generation.dimensions):
        raise FailedPrecondition(
            f"the library was indexed with another embedder ({generation.embedder}, "
            f"{generation.dimensions} dimensions): set LITBRIEF_EMBEDDER back, "
            "or run `litbrief reindex`",
            reason="EMBEDDER_CHANGED",
        )


def add_first(db: sa.Connection, generation: Generation) -> Generation:
    """The live generation, which is this one unless another process was quicker."""
    lock(db, generations.name)
    if found := live(db):
        return found
    db.execute(generations.insert().values(generation._asdict()))
    return generation


def begin_rebuild(db: sa.Connection, generation: Generation) -> list[Generation]:
    """Returns the rebuilds that this one ends, which were killed or are still running."""
    lock(db, generations.name)
    ended = [each for each in listed(db) if not each.live]
    db.execute(generations.delete().where(~generations.c.live))
    db.execute(generations.insert().values(generation._asdict()))
    return ended


def abandon(db: sa.Connection, generation: Generation) -> bool:
    """Whether it is now unused."""
    db.execute(
        generations.delete().where(generations.c.name == generation.name, ~generations.c.live)
    )
    return generation.name not in [each.name for each in listed(db)]


def switch_to(db: sa.Connection, generation: Generation) -> list[Generation]:
    """Returns what it replaces."""
    lock(db, generations.name)
    if generation not in (found := listed(db)):
        raise FailedPrecondition("a later `litbrief reindex` has taken over from this one")
    db.execute(generations.delete().where(generations.c.name != generation.name))
    db.execute(generations.update().values(live=True))
    return [each for each in found if each != generation]
