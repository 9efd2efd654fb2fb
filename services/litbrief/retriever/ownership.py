"""OwnershipService: tells the gateway whose consent a training export needs."""

import sqlalchemy as sa

from litbrief.retriever.tables import collections, documents
from litbrief.runtime.handlers import Context
from litbrief.runtime.identity import require_role
from litbrief.store.database import Database
from litbrief.v1.account_pb2 import ROLE_ADMIN
from litbrief.v1.export_pb2 import FindHoldingsRequest, FindHoldingsResponse, Holding
from litbrief.v1.export_pb2_grpc import OwnershipServiceServicer


class Ownership(OwnershipServiceServicer):
    def __init__(self, database: Database) -> None:
        self._database = database

    async def FindHoldings(
        self, request: FindHoldingsRequest, context: Context
    ) -> FindHoldingsResponse:
        require_role(ROLE_ADMIN, "see who holds a paper")
        holdings = await self._database.read(_holdings, list(request.documents))
        return FindHoldingsResponse(holdings=holdings)


def _holdings(db: sa.Connection, names: list[str]) -> list[Holding]:
    query = (
        sa.select(documents.c.name, collections.c.owner, collections.c.campus_wide)
        .join(collections, collections.c.id == documents.c.collection_id)
        .where(documents.c.name.in_(names))
    )
    return [
        Holding(document=name, owner=owner, campus_wide=campus_wide)
        for name, owner, campus_wide in db.execute(query)
    ]
