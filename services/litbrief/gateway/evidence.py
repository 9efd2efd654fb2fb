"""What the gateway asks the retriever for, for a new report and for each kind of follow-up."""

import asyncio
import re

from litbrief.errors import NotFound
from litbrief.runtime.channel import Channel
from litbrief.text import fold
from litbrief.v1.library_pb2 import GetDocumentRequest, SearchRequest
from litbrief.v1.library_pb2_grpc import LibraryServiceStub
from litbrief.v1.paper_pb2 import Filters, Scope, Source
from litbrief.v1.report_pb2 import Plan, Report, Revision

_AUTHOR = re.compile(r"\bby ([A-Z][\w'’-]+(?: [A-Z][\w'’-]+)?)|([\w'’-]+)(?: et al\b|,? \(?\d{4})")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def inherited_scope(parent: Report, asked: Scope) -> Scope:
    """A follow-up searches where its parent did. A dropped paper stays out until it is pinned."""
    scope, revision = Scope(), parent.plan.revision
    scope.CopyFrom(parent.scope)
    scope.ClearField("filters")  # intake carries these over, with those read from the question
    if revision.kind == Revision.KIND_DROP_PAPER:
        scope.excluded_documents.extend(revision.documents)
    excluded = set(scope.excluded_documents) - set(asked.pinned_documents)
    scope.excluded_documents[:] = sorted(excluded)
    scope.pinned_documents[:] = [
        name
        for name in scope.pinned_documents
        if name not in excluded and name not in asked.excluded_documents
    ]
    scope.MergeFrom(asked)
    return scope


class EvidenceFinder:
    def __init__(self, retriever: Channel) -> None:
        self._library = LibraryServiceStub(retriever.for_stubs)

    async def check_access(self, scope: Scope) -> None:
        """So that a wrong name is refused at once, and makes no failed report."""
        if any(field.name != "filters" for field, _ in scope.ListFields()):
            await self._library.Search(SearchRequest(query="access", scope=scope, max_passages=1))

    async def find(
        self, plan: Plan, scope: Scope, topic: str = "", *, allow_missing: bool
    ) -> list[Source]:
        """`allow_missing` passes over what was deleted since the scope was checked and stored."""
        request = SearchRequest(
            query=plan.query, sub_queries=plan.sub_queries, scope=scope, allow_missing=allow_missing
        )
        request.scope.filters.CopyFrom(plan.filters)
        match plan.revision.kind:
            case Revision.KIND_UNSPECIFIED | Revision.KIND_REDO:
                pass
            case Revision.KIND_ASK | Revision.KIND_ADD_SECTION:
                # "And in children?" means little without the question before it.
                request.sub_queries.append(f"{plan.query} {topic}")
            case Revision.KIND_ADD_PAPER:
                papers = plan.revision.documents
                only_these = Scope(documents=papers, pinned_documents=papers)
                request = SearchRequest(query=topic, scope=only_these)
            case _:
                return []
        return list((await self._library.Search(request)).sources)

    async def identify(self, description: str) -> str:
        """The paper that a user means by "Li et al. 2021", a title or a topic."""
        filters = Filters()
        if author := _AUTHOR.search(description):
            filters.authors.append(author[1] or author[2])
            if year := _YEAR.search(description):
                filters.year_from = filters.year_to = int(year[0])
        request = SearchRequest(
            query=description, scope=Scope(filters=filters), include_irrelevant=bool(author)
        )
        sources = (await self._library.Search(request)).sources
        if not sources:
            raise NotFound("no paper in the library fits that; name it as documents/{id}")
        titled = (source for source in sources if fold(description) in fold(source.metadata.title))
        return next(titled, sources[0]).document

    async def deleted_among(self, sources: list[Source]) -> list[str]:
        async def is_deleted(source: Source) -> bool:
            try:
                await self._library.GetDocument(GetDocumentRequest(name=source.document))
            except NotFound:
                return True
            return False

        deleted = await asyncio.gather(*map(is_deleted, sources))
        return [source.document for source, gone in zip(sources, deleted, strict=True) if gone]
