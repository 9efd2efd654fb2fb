"""Deletes reports and users across the services that hold a part of them."""

import sqlalchemy as sa

from litbrief.gateway import records
from litbrief.gateway.tables import api_keys, reports
from litbrief.runtime.host import Host
from litbrief.store.database import Database
from litbrief.v1.operations_pb2 import EraseOwnerRequest
from litbrief.v1.operations_pb2_grpc import ErasureServiceStub

_BATCH = 500
_ERASING_A_LIBRARY_SECONDS = 3600


class Eraser:
    """The gateway's own rows go last, so that whatever fails part-way can be asked for again."""

    def __init__(self, database: Database, host: Host) -> None:
        self._database = database
        self._feedback = ErasureServiceStub(host.channel("feedback").for_stubs)
        self._retriever = ErasureServiceStub(host.channel("retriever").for_stubs)

    async def erase_reports(self, condition: sa.ColumnElement[bool]) -> None:
        while names := await self._database.read(records.names_where, condition, _BATCH):
            await self._feedback.EraseOwner(EraseOwnerRequest(reports=names))
            await self._database.write(records.delete, names)

    async def erase_user(self, user: str) -> None:
        for service in (self._retriever, self._feedback):
            request = EraseOwnerRequest(owner=user)
            await service.EraseOwner(request, timeout=_ERASING_A_LIBRARY_SECONDS)
        await self.erase_reports(reports.c.owner == user)
        await self._database.write(lambda db: db.execute(api_keys.delete().filter_by(owner=user)))
