"""Turns a request's scope into a filter on the index, within what the caller may read."""

from collections.abc import Collection
from contextlib import nullcontext, suppress
from dataclasses import dataclass

import sqlalchemy as sa

from litbrief.errors import InvalidArgument, NotFound
from litbrief.retriever.index import labels
from litbrief.retriever.index.base import Generation, Where
from litbrief.retriever.library import access, generations, records
from litbrief.retriever.tables import collections, documents, uploads
from litbrief.v1.account_pb2 import Principal
from litbrief.v1.paper_pb2 import Scope

# These keep a query under OpenSearch's 1,024 clauses, and under the stores' limits on parameters.
_MOST = {
    "collections": 5_000,
    "uploads": 30_000,
    "documents": 30_000,
    "excluded_documents": 30_000,
    "pinned_documents": 50,
}
_MOST_AUTHORS, _MOST_VENUES, _LONGEST_NAME = 100, 25, 300


@dataclass(frozen=True)
class Reach:
    generation: Generation | None
    where: Where
    # A pinned document is used wherever it is, and whatever the filters say.
    pinned: list[int]
    # Whether the user picked out the papers, and did not just name a collection.
    chosen: bool


def check(scope: Scope) -> None:
    for field, most in _MOST.items():
        if len(getattr(scope, field)) > most:
            message = f"a search takes up to {most:,} {field.replace('_', ' ')}"
            raise InvalidArgument(message, field=f"scope.{field}")
    records.check_years(scope.filters, "scope.filters")
    for field, most in (("authors", _MOST_AUTHORS), ("venues", _MOST_VENUES)):
        names = getattr(scope.filters, field)
        if len(names) > most or not all(len(n) <= _LONGEST_NAME and labels.venue(n) for n in names):
            raise InvalidArgument(
                f"give up to {most} {field}, each a name of up to {_LONGEST_NAME} characters",
                field=f"scope.filters.{field}",
            )


def resolve(db: sa.Connection, user: Principal, scope: Scope, *, allow_missing: bool) -> Reach:
    def ids(table: sa.Table, names: Collection[str]) -> list[int]:
        find = access.find_remaining if allow_missing else access.find_all
        return [row.id for row in find(db, table, user, names)]

    within = []
    for name in set(scope.collections):
        with suppress(NotFound) if allow_missing else nullcontext():
            within.append(access.find_collection(db, user, name).id)
    if not scope.collections:
        within = list(db.scalars(sa.select(collections.c.id).where(access.readable(user))))
    filters, excluded = scope.filters, set(ids(documents, scope.excluded_documents))
    required = [{labels.collection(each) for each in within}]
    if scope.uploads:
        required.append({labels.upload(each) for each in ids(uploads, scope.uploads)})
    if scope.documents:
        required.append({labels.document(each) for each in ids(documents, scope.documents)})
    if filters.authors:
        required.append({label for name in filters.authors for label in labels.authors(name)})
    where = Where(
        required=required,
        alternatives=[labels.venue(name) for name in filters.venues],
        forbidden={labels.document(each) for each in excluded},
        year_from=filters.year_from if filters.HasField("year_from") else None,
        year_to=filters.year_to if filters.HasField("year_to") else None,
    )
    pinned = sorted(set(ids(documents, scope.pinned_documents)) - excluded)
    return Reach(generations.live(db), where, pinned, bool(scope.uploads or scope.documents))
