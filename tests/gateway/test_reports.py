"""A report's life, through the public API."""

import asyncio

import pytest

from litbrief.errors import AlreadyExists, InvalidArgument, NotFound
from litbrief.reports.fold import fold
from litbrief.reports.references import cited_sources
from litbrief.v1 import report_service_pb2 as pb
from litbrief.v1.feedback_pb2 import ListFeedbackRequest, SetFeedbackRequest
from litbrief.v1.job_pb2 import STATE_CANCELLED, STATE_SUCCEEDED
from litbrief.v1.library_pb2 import DeleteDocumentRequest
from litbrief.v1.paper_pb2 import Scope
from litbrief.v1.report_pb2 import MODE_AUTO, MODE_FAST, Notice, Report
from tests.support.deployment import LIBRARY, QUESTION
from tests.support.waiting import eventually, first_text


async def logged(client, name, after=0):
    return [event async for event in client.watch(name, after) if event.number]


async def test_a_report_is_the_same_live_replayed_and_stored(campus, model):
    user = await campus.user()
    model.speed = 5
    name = (await user.start(Report(question=QUESTION))).name
    live = await logged(user, name)
    stored = await user.get(name)

    assert [event.number for event in live] == list(range(1, len(live) + 1))
    assert await logged(user, name) == live
    assert await logged(user, name, after=7) == live[7:]
    assert await logged(user, name, after=len(live)) == []
    folded = fold(Report(), live)
    assert stored.state == folded.state == STATE_SUCCEEDED
    assert (stored.sections, stored.sources) == (folded.sections, folded.sources)
    assert cited_sources(stored)
    assert stored.statistics.supported_count


@pytest.mark.parametrize(
    ("question", "scope"),
    [
        ("How was Bronze Age pottery fired?", Scope()),
        (QUESTION, Scope(filters={"authors": ["Nobody"]})),
        ("What do papers published before 1950 say about antibiotic resistance?", Scope()),
    ],
)
async def test_without_evidence_the_model_is_not_called(campus, model, question, scope):
    report = await (await campus.user()).ask(question, scope=scope)
    assert [notice.kind for notice in report.notices] == [Notice.KIND_NO_EVIDENCE]
    assert not report.sections
    assert not model.calls


@pytest.mark.parametrize(
    ("asked", "error"),
    [
        ({"question": ""}, InvalidArgument),
        ({"question": "Why?", "mode": 9}, InvalidArgument),
        (
            {"question": "Why?", "scope": {"filters": {"year_from": 9, "year_to": 1}}},
            InvalidArgument,
        ),
        ({"question": "Why?", "scope": {"collections": ["misspelt"]}}, NotFound),
        ({"question": "Why?", "parent": "reports/none"}, NotFound),
    ],
)
async def test_a_bad_request_makes_no_report(campus, asked, error):
    user = await campus.user()
    with pytest.raises(error):
        await user.start(Report(**asked))
    assert not (await user.reports.ListReports(pb.ListReportsRequest())).reports


async def test_one_request_id_makes_one_report(campus, model):
    user = await campus.user()
    request = pb.CreateReportRequest(report={"question": QUESTION}, request_id="once")
    replies = await asyncio.gather(*(user.reports.CreateReport(request) for _ in range(5)))
    (name,) = {reply.name for reply in replies}
    await user.wait(name)
    assert len(model.calls) == 1
    request.report.question = "Something else?"
    with pytest.raises(AlreadyExists):
        await user.reports.CreateReport(request)


async def test_cancelling_frees_the_model_and_keeps_the_text(campus, model):
    user = await campus.user()
    model.speed = 0.1
    name = (await user.start(Report(question=QUESTION))).name
    await first_text(user, name)
    watching = asyncio.create_task(logged(user, name))
    cancelled = await user.reports.CancelReport(pb.CancelReportRequest(name=name))

    assert cancelled.state == (await watching)[-1].end.state == STATE_CANCELLED
    assert cancelled.sections
    await eventually(lambda: not model.active, patience=10)
    assert await user.reports.CancelReport(pb.CancelReportRequest(name=name)) == cancelled


async def test_reports_are_listed_newest_first_in_pages(campus):
    user = await campus.user()
    names = [(await user.ask(f"Who painted fresco number {n}?")).name for n in range(3)]
    first = await user.reports.ListReports(pb.ListReportsRequest(page_size=2))
    rest = await user.reports.ListReports(pb.ListReportsRequest(page_token=first.next_page_token))
    assert [report.name for report in (*first.reports, *rest.reports)] == names[::-1]
    assert not rest.next_page_token


async def test_a_changed_vote_replaces_the_old_and_goes_with_its_report(campus, model):
    user = await campus.user()
    name = (await user.ask(QUESTION)).name
    for rating in ("RATING_UP", "RATING_DOWN"):
        await user.feedback.SetFeedback(
            SetFeedbackRequest(feedback={"report": name, "rating": rating})
        )
    (vote,) = (await user.feedback.ListFeedback(ListFeedbackRequest())).feedback
    assert (vote.rating, vote.mode) == (2, MODE_FAST)

    await user.reports.DeleteReport(pb.DeleteReportRequest(name=name))
    assert not (await user.feedback.ListFeedback(ListFeedbackRequest())).feedback
    with pytest.raises(NotFound):
        await user.get(name)


async def test_auto_gives_its_reason(campus, model):
    report = await (await campus.user()).ask("What is an efflux pump?", mode=MODE_AUTO)
    assert (report.route.mode, report.route.reason) == (
        MODE_FAST,
        "the question has 1 part and 0 filters",
    )


async def test_previewed_papers_can_be_excluded(campus, model):
    user = await campus.user()
    preview = await user.reports.PreviewEvidence(pb.PreviewEvidenceRequest(question=QUESTION))
    unwanted, wanted = (source.document for source in preview.sources)
    assert not model.calls
    report = await user.ask(QUESTION, scope=Scope(excluded_documents=[unwanted]))
    assert [source.document for source in report.sources] == [wanted]


async def test_a_follow_up_is_a_new_version_and_a_dropped_paper_stays_out(campus, model):
    user = await campus.user()
    first = await user.ask(QUESTION)
    dropped = cited_sources(first)[0].document
    second = await user.ask("Drop [1]", follow_up=first.name)
    third = await user.ask("Add a section on how resistance arises", follow_up=second.name)

    assert await user.get(first.name) == first
    assert [(r.thread, r.version) for r in (second, third)] == [(first.name, 2), (first.name, 3)]
    assert third.sections[: len(second.sections)] == second.sections[:]
    for later in (second, third):
        assert dropped not in str(later.sections) + str(later.sources)


async def test_a_follow_up_shows_nothing_of_a_deleted_paper(campus, model):
    user = await campus.user()
    await user.add(LIBRARY / "gene-transfer.pdf")
    first = await user.ask("How do plasmids spread antibiotic resistance genes?")
    (mine,) = (source for source in first.sources if source.filename == "gene-transfer.pdf")
    await user.library.DeleteDocument(DeleteDocumentRequest(name=mine.document))
    second = await user.ask("What is stewardship?", follow_up=first.name)
    assert second.sections
    assert mine.document not in str(second.sections) + str(second.sources)


@pytest.mark.parametrize("field", ["pinned_documents", "excluded_documents", "documents"])
async def test_a_thread_outlives_a_paper_in_its_scope(campus, model, field):
    user = await campus.user()
    await user.add(LIBRARY / "gene-transfer.pdf")
    found = await user.search("How do plasmids spread antibiotic resistance genes?")
    (mine,) = (source.document for source in found if source.filename == "gene-transfer.pdf")
    scope = Scope(**{field: [mine]})
    first = await user.ask(QUESTION, scope=scope)
    await user.library.DeleteDocument(DeleteDocumentRequest(name=mine))

    second = await user.ask("Redo in Fast", follow_up=first.name)
    assert mine not in str(second.sources)
    assert bool(second.sources) == (field != "documents"), "a narrow scope must not widen"
    with pytest.raises(NotFound):
        await user.ask(QUESTION, scope=scope)
