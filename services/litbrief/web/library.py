"""The pages for papers, files and collections."""

from google.protobuf.field_mask_pb2 import FieldMask
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from litbrief.client import AsyncClient
from litbrief.client.asynchronous import pages
from litbrief.reading.fields import person
from litbrief.v1 import library_pb2 as pb
from litbrief.v1.account_pb2 import ROLE_CURATOR, Principal
from litbrief.v1.paper_pb2 import Author, Metadata
from litbrief.web import wire
from litbrief.web.rendering import render, signed_in
from litbrief.web.site import site_of

_PAGE_SIZE = 50
_TEXT_FIELDS = ("title", "year", "venue", "volume", "issue", "pages", "doi", "url")


async def collections_of(client: AsyncClient) -> dict[str, pb.Collection]:
    listing = pages(client.library.ListCollections, pb.ListCollectionsRequest(page_size=1000))
    found = [collection async for page in listing for collection in page.collections]
    return {each.name: each for each in sorted(found, key=lambda c: c.display_name.casefold())}


async def browse(request: Request) -> Response:
    client, user, query = site_of(request).client, await signed_in(request), request.query_params
    name, token = query.get("collection", ""), query.get("page", "")
    collections, files_only = await collections_of(client), query.get("show") == "files"
    files = await client.library.ListUploads(
        pb.ListUploadsRequest(
            collection=name, page_size=_PAGE_SIZE, page_token=token if files_only else ""
        )
    )
    papers = None
    if not files_only:
        papers = await client.library.ListDocuments(
            pb.ListDocumentsRequest(collection=name, page_size=_PAGE_SIZE, page_token=token)
        )
    return render(
        request,
        "library.html",
        user=user,
        collections=collections,
        chosen=collections.get(name),
        editable={name for name, each in collections.items() if _may_change(user, each)},
        files=files,
        papers=papers,
        paged=bool(token),
    )


async def search(request: Request) -> Response:
    asked = await wire.read_message(request, pb.SearchRequest)
    found = await site_of(request).client.library.Search(asked)
    return render(request, "found.html", sources=found.sources)


async def paper(request: Request) -> Response:
    client, user = site_of(request).client, await signed_in(request)
    document = await client.library.GetDocument(pb.GetDocumentRequest(name=_name(request)))
    collection = (await collections_of(client))[document.collection]
    return render(
        request,
        "paper.html",
        user=user,
        document=document,
        authors="\n".join(map(_as_typed, document.metadata.authors)),
        collection=collection,
        editable=_may_change(user, collection),
        saved="saved" in request.query_params,
    )


async def correct(request: Request) -> Response:
    form, name = await wire.read_form(request), _name(request)
    given = {field: text for field in _TEXT_FIELDS if (text := form.get(field, "").strip())}
    metadata = wire.message_from(given, Metadata)
    library = site_of(request).client.library
    # A line that was left as it was keeps its parts, which parsing it again might not.
    stored = (await library.GetDocument(pb.GetDocumentRequest(name=name))).metadata.authors
    known = {_as_typed(author): author for author in stored}
    lines = filter(None, map(str.strip, form.get("authors", "").splitlines()))
    metadata.authors.extend(known.get(line) or person(line) for line in lines)
    await library.UpdateDocument(
        pb.UpdateDocumentRequest(
            document=pb.Document(name=name, metadata=metadata),
            update_mask=FieldMask(paths=[f"metadata.{f}" for f in (*_TEXT_FIELDS, "authors")]),
        )
    )
    return RedirectResponse(f"/{name}?saved", 303)


async def original(request: Request) -> Response:
    asked = pb.DownloadDocumentRequest(name=_name(request))
    return await wire.file_reply(aiter(site_of(request).client.library.DownloadDocument(asked)))


def _name(request: Request) -> str:
    return f"documents/{request.path_params['id']}"


def _as_typed(author: Author) -> str:
    return f"{author.family}, {author.given}" if author.given else author.family


def _may_change(user: Principal, collection: pb.Collection) -> bool:
    """Only decides which controls to show. The retriever decides what is allowed."""
    return user.role >= ROLE_CURATOR if collection.campus_wide else collection.owner == user.user
