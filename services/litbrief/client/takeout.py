"""Everything that a deployment holds of the caller, as one zip file."""

import os
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

from google.protobuf.message import Message

from litbrief.client.asynchronous import AsyncClient, pages
from litbrief.reports.exports import to_json
from litbrief.reports.markdown import to_markdown
from litbrief.v1 import library_pb2 as library
from litbrief.v1.account_pb2 import GetPrincipalRequest, ListKeysRequest
from litbrief.v1.feedback_pb2 import GetConsentRequest, ListFeedbackRequest, ListPreferencesRequest
from litbrief.v1.report_service_pb2 import ListReportsRequest


async def export_account(client: AsyncClient, path: Path) -> None:
    me = await client.accounts.GetPrincipal(GetPrincipalRequest())
    with (
        open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as private,  # noqa: ASYNC230
        ZipFile(private, "w", ZIP_DEFLATED) as archive,
    ):
        _put(archive, "account", me)
        async for keys in pages(client.accounts.ListKeys, ListKeysRequest()):
            for key in keys.keys:
                if key.principal.user == me.user:
                    _put(archive, key.name, key)
        votes = pages(client.feedback.ListFeedback, ListFeedbackRequest())
        lines = [f"{to_json(vote)}\n" async for page in votes for vote in page.feedback]
        archive.writestr("feedback.jsonl", "".join(lines))
        choices = pages(client.feedback.ListPreferences, ListPreferencesRequest())
        lines = [f"{to_json(choice)}\n" async for page in choices for choice in page.preferences]
        archive.writestr("preferences.jsonl", "".join(lines))
        _put(archive, "consent", await client.feedback.GetConsent(GetConsentRequest()))
        async for reports in pages(client.reports.ListReports, ListReportsRequest()):
            for listed in reports.reports:
                report = await client.get(listed.name)
                _put(archive, report.name, report)
                archive.writestr(f"{report.name}.md", to_markdown(report))
        async for page in pages(client.library.ListCollections, library.ListCollectionsRequest()):
            for collection in page.collections:
                if collection.owner == me.user:
                    await _export_collection(client, archive, collection)


async def _export_collection(
    client: AsyncClient, archive: ZipFile, collection: library.Collection
) -> None:
    _put(archive, collection.name, collection)
    request = library.ListDocumentsRequest(collection=collection.name, page_size=1000)
    async for page in pages(client.library.ListDocuments, request):
        for document in page.documents:
            _put(archive, document.name, document)
            if document.has_original:
                suffix = "".join(filter(str.isalnum, PurePosixPath(document.filename).suffix))
                download = library.DownloadDocumentRequest(name=document.name)
                with archive.open(f"{document.name}.original.{suffix}", "w") as member:
                    async for piece in client.library.DownloadDocument(download):
                        member.write(piece.content)


def _put(archive: ZipFile, name: str, message: Message) -> None:
    archive.writestr(f"{name}.json", to_json(message, indent=2))
