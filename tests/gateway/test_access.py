"""Who may call what, and what one user can learn of another."""

import asyncio
import json
import zipfile
from itertools import product

import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from litbrief.client.takeout import export_account
from litbrief.errors import Error, NotFound, PermissionDenied, Unauthenticated
from litbrief.runtime.contracts import service_named
from litbrief.serving import ROLES
from litbrief.v1 import account_pb2 as accounts
from litbrief.v1 import library_pb2 as library
from litbrief.v1 import report_service_pb2 as reports
from litbrief.v1.feedback_pb2 import ListFeedbackRequest, SetFeedbackRequest
from litbrief.v1.operations_pb2 import DiagnoseRequest
from tests.support.deployment import QUESTION
from tests.support.pdfs import make_pdf

MARKER = "quillwort7731"
SECRET_FINDING = f"The enzyme {MARKER} made the cultured bacteria resistant to every antibiotic."


@pytest.fixture
async def owner(campus, model, tmp_path):
    """A user with a marked paper and a report on it."""
    owner = await campus.user()
    make_pdf(tmp_path / f"{MARKER}.pdf", [SECRET_FINDING * 3])
    (added,) = await owner.add(tmp_path / f"{MARKER}.pdf")
    owner.upload = added.upload
    owner.report = await owner.ask(f"How does the enzyme {MARKER} make bacteria resistant?")
    (owner.source,) = (s for s in owner.report.sources if MARKER in s.filename)
    return owner


async def outcome(client, method, request):
    """A call's replies or its error, as text."""
    stub = {
        "ReportService": client.reports,
        "LibraryService": client.library,
        "FeedbackService": client.feedback,
        "AccountService": client.accounts,
    }[method.containing_service.name]

    async def once():
        yield request

    try:
        call = getattr(stub, method.name)(once() if method.client_streaming else request)
        return str([reply async for reply in call] if method.server_streaming else await call)
    except Error as error:
        return f"{type(error).__name__}: {error}"


def string_paths(descriptor, depth=3):
    for field in descriptor.fields:
        if field.type == field.TYPE_STRING:
            yield (field,)
        elif field.message_type and not field.is_repeated and depth:
            yield from ((field, *rest) for rest in string_paths(field.message_type, depth - 1))


NAMING = {"name", "names", "parent", "report", "thread", "collection", "collections", "uploads"}
NAMING |= {"documents", "pinned_documents", "excluded_documents"}
OTHERWISE_VALID = {
    "CreateReport": {"report": {"question": "Who painted Knossos?"}},
    "PreviewEvidence": {"question": "Who painted Knossos?"},
    "Search": {"query": "Who painted Knossos?"},
    "CreateUpload": {"filename": "a.txt", "content": b"Some words."},
    "UpdateReport": {"update_mask": {"paths": ["sharing"]}},
    "UpdateCollection": {"update_mask": {"paths": ["groups"]}},
    "UpdateDocument": {"update_mask": {"paths": ["metadata.title"]}},
}


def request_naming(method, path, name):
    request = message = GetMessageClass(method.input_type)(**OTHERWISE_VALID.get(method.name, {}))
    for field in path[:-1]:
        message = getattr(message, field.name)
    if path[-1].is_repeated:
        getattr(message, path[-1].name).append(name)
    else:
        setattr(message, path[-1].name, name)
    return request


async def test_anothers_id_looks_like_one_that_never_existed_even_to_an_admin(campus, owner):
    stranger = await campus.user(role="ROLE_ADMIN")
    names = [owner.report.name, owner.upload.name, owner.upload.collection, owner.source.document]
    tried = 0
    for service in ("ReportService", "LibraryService", "FeedbackService"):
        for method in service_named(service).methods:
            paths = [path for path in string_paths(method.input_type) if path[-1].name in NAMING]
            for path, name in product(paths, names):
                if "collection" in path[-1].name and not name.startswith("collections/"):
                    continue  # anything else there is a display name
                never = f"{name[:-6]}000000"
                real = await outcome(stranger, method, request_naming(method, path, name))
                fake = await outcome(stranger, method, request_naming(method, path, never))
                assert MARKER not in real
                # Where the field is ignored or only a label, both calls make something new.
                if not (method.name.startswith("Create") and real.startswith("name:")):
                    assert real.replace(name, never) == fake, (method.name, path[-1].name)
                    tried += 1
    assert tried > 80
    assert await owner.get(owner.report.name) == owner.report
    assert await owner.search(MARKER)


async def test_a_marker_never_shows_to_another_user(campus, owner):
    stranger = await campus.user()
    report = await stranger.ask("Which enzyme made the cultured bacteria resistant?")
    seen = [
        report,
        await stranger.search(SECRET_FINDING),
        await stranger.library.ListDocuments(library.ListDocumentsRequest()),
        await stranger.library.ListUploads(library.ListUploadsRequest()),
        await stranger.reports.ListReports(reports.ListReportsRequest()),
    ]
    assert report.sources
    assert MARKER in str(owner.report)
    assert MARKER not in str(seen)


def _statuses_without_a_token(address):
    statuses = {}
    with grpc.insecure_channel(address) as channel:
        served = ProtoReflectionDescriptorDatabase(channel)
        for name in served.get_services():
            if not name.startswith(("grpc.health.", "grpc.reflection.")):  # the public list
                for method in DescriptorPool(served).FindServiceByName(name).methods:
                    replies = channel.stream_stream(f"/{name}/{method.name}")(iter([b""]))
                    statuses[method.full_name] = replies.code()
    return statuses


async def test_every_method_of_every_service_needs_an_identity(campus):
    for role in ROLES:
        statuses = await asyncio.to_thread(_statuses_without_a_token, campus.addresses[role])
        assert set(statuses.values()) == {grpc.StatusCode.UNAUTHENTICATED}, statuses


async def test_a_shared_report_can_be_read_and_not_changed(campus, owner):
    colleague, name = await campus.user(groups=["lab"]), owner.report.name

    async def share(**sharing):
        report, mask = {"name": name, "sharing": sharing}, {"paths": ["sharing"]}
        await owner.reports.UpdateReport(
            reports.UpdateReportRequest(report=report, update_mask=mask)
        )

    await share(groups=["lab"])
    assert (await colleague.get(name)).sections == owner.report.sections
    with pytest.raises(PermissionDenied):
        await colleague.reports.DeleteReport(reports.DeleteReportRequest(name=name))
    await share()
    with pytest.raises(NotFound):
        await colleague.get(name)


async def test_a_key_stops_working_when_it_is_revoked(campus):
    user = await campus.user()
    (key,) = (await user.accounts.ListKeys(accounts.ListKeysRequest())).keys
    assert not key.secret
    with pytest.raises(NotFound):
        await (await campus.user()).accounts.DeleteKey(accounts.DeleteKeyRequest(name=key.name))
    await user.accounts.DeleteKey(accounts.DeleteKeyRequest(name=key.name))
    with pytest.raises(Unauthenticated):
        await user.accounts.GetPrincipal(accounts.GetPrincipalRequest())


async def test_admins_work_is_for_admins(campus):
    user = await campus.user()
    for call in (
        user.accounts.CreateKey(accounts.CreateKeyRequest()),
        user.accounts.EraseUser(accounts.EraseUserRequest(user="someone")),
        user.diagnostics.Diagnose(DiagnoseRequest()),
        anext(user.library.Reindex(library.ReindexRequest())),
    ):
        with pytest.raises(PermissionDenied):
            await call


async def test_a_users_data_can_be_exported_and_then_erased(campus, owner, tmp_path):
    user, name = owner.report.owner, owner.report.name
    await owner.feedback.SetFeedback(SetFeedbackRequest(feedback={"report": name, "comment": "Hm"}))
    await export_account(owner, tmp_path / "mine.zip")
    with zipfile.ZipFile(tmp_path / "mine.zip") as archive:
        original = archive.read(f"{owner.source.document}.original.pdf")
        assert original == (tmp_path / f"{MARKER}.pdf").read_bytes()
        assert json.loads(archive.read(f"{name}.json"))["question"] == owner.report.question
        assert json.loads(archive.read("feedback.jsonl"))["comment"] == "Hm"

    await (await campus.admin()).accounts.EraseUser(accounts.EraseUserRequest(user=user))
    with pytest.raises(Unauthenticated):
        await owner.get(name)
    returned = await campus.user(user)
    assert not (await returned.reports.ListReports(reports.ListReportsRequest())).reports
    assert not (await returned.feedback.ListFeedback(ListFeedbackRequest())).feedback
    assert MARKER not in str(await returned.search(f"{SECRET_FINDING} {QUESTION}"))
