"""What `litbrief doctor` is told about the library."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

import sqlalchemy as sa

from litbrief.errors import Error
from litbrief.retriever.embedder import Embedder
from litbrief.retriever.index.base import Index
from litbrief.retriever.library import generations
from litbrief.retriever.reindex import passage_total
from litbrief.retriever.search.reranker import Reranker
from litbrief.retriever.tables import changes
from litbrief.runtime.handlers import Context
from litbrief.runtime.identity import require_role
from litbrief.store.database import Database
from litbrief.text import counted
from litbrief.v1.account_pb2 import ROLE_ADMIN
from litbrief.v1.operations_pb2 import DiagnoseRequest, DiagnoseResponse, Finding

_REINDEX = "run `litbrief reindex`"
_REMEDIES = {
    "DATABASE_UNAVAILABLE": "check LITBRIEF_DATABASE_URL, and that the server is up",
    "EMBEDDER_CHANGED": _REINDEX,
    "INDEX_MISSING": _REINDEX,
    "MODEL_MISSING": "run `litbrief models pull`",
}


@dataclass(frozen=True)
class Diagnostics:
    database: Database
    index: Callable[[], Index]
    embedder: Embedder
    reranker: Reranker | None

    async def Diagnose(self, request: DiagnoseRequest, context: Context) -> DiagnoseResponse:
        require_role(ROLE_ADMIN, "check the deployment")
        checks = [
            ("index", self._index, "check LITBRIEF_OPENSEARCH_URL, and that the cluster is up"),
            ("embedder", self._embedder, "check LITBRIEF_EMBEDDER and LITBRIEF_EMBEDDER_URL"),
            ("reranker", self._reranker, "check LITBRIEF_RERANKER and LITBRIEF_RERANKER_URL"),
        ]
        response = DiagnoseResponse()
        for subject, check, remedy in checks:
            try:
                response.findings.extend(await check())
            except Error as error:
                response.findings.add(
                    subject=subject,
                    level=Finding.LEVEL_ERROR,
                    message=str(error),
                    remedy=_REMEDIES.get(error.reason, remedy),
                )
        return response

    async def _index(self) -> list[Finding]:
        live = await self.database.read(generations.live)
        findings = await asyncio.to_thread(lambda: self.index().diagnose(live))
        stored, waiting = await self.database.read(_totals)
        indexed = await asyncio.to_thread(lambda: self.index().count(live)) if live else 0
        library = _ok("library", f"{counted(stored, 'passage')} stored, and {indexed:,} indexed")
        if waiting:
            library.level = Finding.LEVEL_WARNING
            library.message += f"; the index is {counted(waiting, 'change')} behind the store"
            library.remedy = f"it catches up by itself; if this lasts, {_REINDEX}"
        elif stored != indexed:
            library.level, library.remedy = Finding.LEVEL_ERROR, _REINDEX
        return [*findings, library]

    async def _embedder(self) -> list[Finding]:
        dimensions = await self.embedder.dimensions()
        if live := await self.database.read(generations.live):
            generations.require_embedder(live, self.embedder.name, dimensions)
        return [_ok("embedder", f"{self.embedder.model}, {dimensions} dimensions")]

    async def _reranker(self) -> list[Finding]:
        if (reranker := self.reranker) is None:
            return []
        await asyncio.to_thread(lambda: reranker.load()("a question", ["a passage"]))
        return [_ok("reranker", "it answers")]


def _ok(subject: str, message: str) -> Finding:
    return Finding(subject=subject, level=Finding.LEVEL_OK, message=message)


def _totals(db: sa.Connection) -> tuple[int, int]:
    return passage_total(db), db.scalar(sa.select(sa.func.count()).select_from(changes)) or 0
