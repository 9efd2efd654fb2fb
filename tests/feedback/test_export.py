import pytest
from structlog.testing import capture_logs

from litbrief.errors import PermissionDenied
from litbrief.runtime import telemetry
from litbrief.v1.account_pb2 import EraseUserRequest
from litbrief.v1.library_pb2 import DeleteDocumentRequest, UpdateCollectionRequest
from litbrief.v1.paper_pb2 import Scope
from tests.feedback.support import consent, exported, name_of, prefer, rate
from tests.support.deployment import LIBRARY, QUESTION

FARMS = "How does antibiotic use on farms spread resistance to the environment?"


async def test_only_an_admin_exports_and_it_is_audited(campus):
    with pytest.raises(PermissionDenied):
        await exported(await campus.user(role="ROLE_CURATOR"))
    admin = await campus.admin()
    telemetry.configure_logging("info")
    try:
        with capture_logs() as logs:
            await exported(admin)
    finally:
        telemetry.configure_logging(None)
    audits = [(line["action"], line["user"]) for line in logs if line["event"] == "audit"]
    assert audits == [("export", await name_of(admin))]


async def test_a_report_is_exported_only_while_its_owner_consents(campus):
    user, admin = await campus.user(), await campus.admin()
    report = await user.ask(QUESTION)
    assert report.name not in await exported(admin)

    await consent(user)
    given = (await exported(admin))[report.name].report
    assert (given.question, given.sections) == (QUESTION, report.sections)
    assert not any(source.filename for source in given.sources)
    assert not (await exported(admin, questions_only=True))[report.name].report.sources

    await consent(user, given=False)
    assert report.name not in await exported(admin)
    await consent(user)
    await admin.accounts.EraseUser(EraseUserRequest(user=await name_of(user)))
    assert report.name not in await exported(admin)


async def test_a_private_paper_needs_its_owners_consent_and_must_still_exist(campus):
    owner, reader = await campus.user(groups=["lab"]), await campus.user(groups=["lab"])
    await owner.add(LIBRARY / "farms-and-environment.pdf", collection="drafts")
    await owner.library.UpdateCollection(
        UpdateCollectionRequest(
            collection={"name": "drafts", "groups": ["lab"]}, update_mask={"paths": ["groups"]}
        )
    )
    await consent(reader)
    report = await reader.ask(FARMS)
    (private,) = await reader.search(FARMS, scope=Scope(collections=["drafts"]))

    async def leaks():
        found = (await exported(await campus.admin()))[report.name]
        assert found.report.question == FARMS
        listed = private.document in [source.document for source in found.report.sources]
        assert listed == bool(found.report.sections) == (not found.withheld)
        return listed

    assert not await leaks()
    await consent(owner)
    assert await leaks()
    await owner.library.DeleteDocument(DeleteDocumentRequest(name=private.document))
    assert not await leaks()


async def test_opinions_come_with_their_reports_and_edits_stay_behind(campus):
    user = await campus.user()
    await consent(user)
    first = await user.ask(QUESTION)
    redone = await user.ask("Redo in Fast", follow_up=first.name)
    edited = await user.ask("Remove the first section", follow_up=redone.name)
    await rate(user, first, "down")
    await prefer(user, redone, first)
    await prefer(user, redone, edited)

    found = await exported(await campus.admin())
    assert edited.name not in found
    assert (found[first.name].disliked, found[redone.name].disliked) == (True, False)
    assert found[redone.name].report.question == QUESTION
    assert [rival.name for rival in found[redone.name].preferred_to] == [first.name]
