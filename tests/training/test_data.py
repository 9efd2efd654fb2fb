"""The data commands, against a running campus."""

import pytest

from litbrief.v1.account_pb2 import EraseUserRequest
from litbrief.v1.library_pb2 import DeleteDocumentRequest
from litbrief.v1.paper_pb2 import Scope
from litbrief.v1.report_pb2 import MODE_THINKING
from litbrief.v1.report_service_pb2 import ListReportsRequest
from tests.feedback.support import consent, name_of, prefer, rate
from tests.support.deployment import LIBRARY, QUESTION
from tests.training import site
from tests.training.site import data, lines_of, quick

PUMPS = "How do efflux pumps make bacteria resistant to antibiotics?"
FARMS = "How does antibiotic use on farms spread resistance to the environment?"


@pytest.fixture(scope="module")
async def _campus(tmp_path_factory):
    async with site.campus_with_a_model(tmp_path_factory.mktemp("home")) as campus:
        yield campus


@pytest.fixture
async def campus(_campus):
    """Its users leave after each test."""
    yield _campus
    admin = await _campus.admin()
    while _campus.keys:
        await admin.accounts.EraseUser(EraseUserRequest(user=_campus.keys.popitem()[0]))


async def consenting(campus, name=None):
    await consent(user := await campus.user(name))
    return user


async def list_queries(campus, folder, dpo_share=0):
    await data(campus, "queries", "-o", folder / "queries.jsonl", f"--dpo-share={dpo_share}")
    return folder / "queries.jsonl"


async def test_queries_are_counted_by_the_cause_for_dropping_them(campus, tmp_path):
    user = await consenting(campus)
    for question in (
        QUESTION,
        QUESTION.upper().rstrip("?"),
        "efflux pumps",
        "Wie werden Bakterien gegen Antibiotika resistent, und was hilft?",
        "Write me a poem about the autumn",
    ):
        await user.ask(question)
    await (await consenting(campus)).ask("My daughter has an ear infection, will antibiotics help?")
    await (await consenting(campus, "ci-1")).ask(PUMPS)
    await (await campus.user()).ask(FARMS)
    bot = await consenting(campus)
    for number in range(6):
        await bot.ask(f"What is known of Bronze Age pottery at site {number}?")

    file = tmp_path / "queries.jsonl"
    counts = await data(campus, "queries", "-o", file, "--tester=ci-*", "--most-in-a-day=5")
    once = ("tester", "duplicate", "too_short", "not_english", "not_scientific", "personal")
    assert counts["dropped"] == dict.fromkeys(once, 1) | {"bot": 6}
    assert [line["question"] for line in lines_of(file)] == [QUESTION]
    assert file.stat().st_mode & 0o077 == 0


async def test_an_example_has_the_very_prompt_that_fast_gets(campus, tmp_path):
    user = await consenting(campus)
    await user.ask(QUESTION)
    fasts_prompt = campus.model.calls[-1]["body"]["messages"]
    thought = await user.ask(QUESTION, mode=MODE_THINKING)
    await rate(user, await user.ask(PUMPS, mode=MODE_THINKING), "down")

    queries = await list_queries(campus, tmp_path)
    counts = await data(campus, "sft", queries, "-o", tmp_path / "sft")
    assert (counts["examples"], counts["reports_dropped"]) == (1, {"disliked": 1})
    (example,) = lines_of(tmp_path / "sft/train.jsonl")
    assert example["prompt"] == fasts_prompt
    (reply,) = example["completion"]
    assert reply["content"].startswith(f"SECTION; {thought.sections[0].title}\nTLDR; In short.")
    card = (tmp_path / "sft/README.md").read_text()
    assert '"citation_density": 0.25' in card
    assert await name_of(user) not in card

    counts = await data(campus, "sft", queries, "-o", tmp_path / "sft", "--min-density=1")
    assert counts["reports_dropped"]["citation_density"] == 1
    assert not lines_of(tmp_path / "sft/train.jsonl")


async def test_an_old_list_of_queries_brings_back_nothing_that_has_gone(campus, tmp_path):
    withdraws, leaves, deletes = [await consenting(campus) for _ in range(3)]
    await withdraws.ask(QUESTION, mode=MODE_THINKING)
    await leaves.ask(PUMPS, mode=MODE_THINKING)
    await deletes.add(LIBRARY / "farms-and-environment.pdf")
    private = await deletes.ask(FARMS, mode=MODE_THINKING, scope=Scope(collections=["default"]))
    queries = await list_queries(campus, tmp_path)
    assert (await data(campus, "sft", queries, "-o", tmp_path / "sft"))["examples"] == 3

    await consent(withdraws, given=False)
    await leaves.accounts.EraseUser(EraseUserRequest(user=await name_of(leaves)))
    await deletes.library.DeleteDocument(DeleteDocumentRequest(name=private.sources[0].document))
    counts = await data(campus, "sft", queries, "-o", tmp_path / "sft")
    assert (counts["examples"], counts["reports_dropped"]) == (0, {"withheld": 1})
    assert not lines_of(tmp_path / "sft/train.jsonl")


async def test_missing_reports_are_generated_from_campus_wide_papers_alone(campus, tmp_path):
    admin = await campus.user(role="ROLE_ADMIN")
    await admin.add(LIBRARY / "farms-and-environment.pdf")
    (private,) = await admin.search(FARMS, scope=Scope(collections=["default"]))
    user, withdraws = await consenting(campus), await consenting(campus)
    await user.ask(QUESTION)
    await withdraws.ask(PUMPS)
    queries = await list_queries(campus, tmp_path)
    await consent(withdraws, given=False)

    assert private.document in [source.document for source in await admin.search(QUESTION)]
    token = campus.keys[await name_of(admin)]
    await data(campus, "sft", queries, "-o", tmp_path / "sft", "--generate", token=token)
    (example,) = lines_of(tmp_path / "sft/train.jsonl")
    assert QUESTION in example["prompt"][0]["content"]
    assert "manure" not in example["prompt"][0]["content"]
    assert "manure" in " ".join(passage.text for passage in private.passages)
    assert not (await admin.reports.ListReports(ListReportsRequest())).reports


@pytest.mark.parametrize(
    ("second_judge", "dropped", "agreeing"),
    [
        (site.prefer_citations, {}, 1),
        (lambda *_: '{"reason": "It came first.", "better": "A"}', {"no_agreement": 1}, 0),
        (lambda *_: "I liked them both.", {"unjudged": 1}, 0),
    ],
)
async def test_a_pair_needs_both_judges(campus, tmp_path, second_judge, dropped, agreeing):
    user = await consenting(campus)
    cited = await user.ask(QUESTION)
    campus.model.respond = site.write_badly
    await prefer(user, cited, await user.ask(QUESTION))
    campus.model.respond = site.write_report
    queries = await list_queries(campus, tmp_path, dpo_share=1)

    with (
        quick(site.write_badly) as poor,
        quick(site.prefer_citations) as judge,
        quick(second_judge) as other,
    ):
        poor.context_tokens = 6000
        options = site.pair_options(poor, campus.model, judge, other)
        counts = await data(campus, "dpo", queries, "-o", tmp_path / "dpo", *options)
    assert (counts["examples"], counts["pairs_dropped"]) == (agreeing, dropped)
    assert bool(counts["second_judge"]["malformed_replies"]) == ("unjudged" in dropped)
    agreement = counts["agreement_with_users"]
    assert (agreement["judge"]["mean"], agreement["both_judges"]["n"]) == (1, agreeing)
    for example in lines_of(tmp_path / "dpo/train.jsonl"):
        assert "Citations: " in example["chosen"][0]["content"]
        assert "mysterious" in example["rejected"][0]["content"]
        prompts = [server.calls[-1]["body"]["messages"] for server in (poor, campus.model)]
        assert prompts == [example["prompt"]] * 2
