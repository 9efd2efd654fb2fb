import pytest

from litbrief.errors import FailedPrecondition, InvalidArgument
from litbrief.v1.check_pb2 import CheckClaimsRequest, Claim
from litbrief.v1.operations_pb2 import Finding
from litbrief.writer.checking import Checker, CheckerSettings
from tests.checking.support import BEES, RIVERS, checked, judged, judgements, name


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Honey production was higher in hives near clover than near wheat.", "supported"),
        ("Salmon could not migrate up the river because of dams.", "supported"),
        ("Hives near clover fields produced less honey than hives near wheat.", "contradicted"),
        ("Dams did not block the migration of salmon.", "contradicted"),
        ("Smoke harms the queen.", "contradicted"),
        ("Transformers translate poetry better than recurrent networks.", "unsupported"),
    ],
)
async def test_verdicts(checker, claim, verdict):
    judgement = await judged(checker, claim, f"{BEES} {RIVERS}")
    assert name(judgement) == verdict
    assert (judgement.support >= 0.5) == (verdict == "supported")


async def test_an_invented_clause_is_not_carried_by_a_true_one(checker):
    claim = BEES.split(". ")[1] + ", and beekeepers earned record profits."
    assert name(await judged(checker, claim, BEES)) in {"uncertain", "unsupported"}


async def test_a_question_that_a_paper_asks_is_not_its_finding(checker):
    source = "We tested whether zinc shortens colds in adults. Zinc did not shorten colds."
    judgement = await judged(checker, "Zinc shortens colds in adults.", source)
    assert name(judgement) != "supported"


@pytest.mark.parametrize(
    "marked",
    [
        "Hives near clover made more honey{bees}, while dams blocked migrating salmon{rivers}.",
        "Hives near clover made more honey, while dams blocked migrating salmon{bees}{rivers}.",
    ],
)
async def test_papers_are_judged_together_and_each_for_its_part(checker, marked):
    [judgement] = judgements(await checked(checker, marked))
    assert name(judgement) == "supported"
    assert {evidence.document for evidence in judgement.evidence} == {"bees", "rivers"}
    assert [name(part) for part in judgement.contributions] == ["supported", "supported"]


@pytest.mark.parametrize("claim", ["Hives near clover made more honey", BEES.split(". ")[1]])
async def test_a_citation_that_adds_nothing_is_shown_up(checker, claim):
    [judgement] = judgements(await checked(checker, claim + "{bees}{rivers}."))
    parts = {part.document: name(part) for part in judgement.contributions}
    assert (name(judgement), parts) == ("supported", {"bees": "supported", "rivers": "unsupported"})


@pytest.mark.parametrize(
    "source", ["", "  ", "...", "[1]", "蜜蜂采蜜。", "word " * 30_000], ids=len
)
async def test_a_source_with_nothing_to_say_supports_nothing(checker, source):
    assert (
        name(await judged(checker, "Hives near clover made more honey.", source)) == "unsupported"
    )


@pytest.mark.parametrize("claim", ["...", "It is.", "[1]"])
async def test_a_claim_with_nothing_to_say_is_not_supported(checker, claim):
    assert name(await judged(checker, claim, BEES)) != "supported"


@pytest.mark.parametrize(
    ("claims", "message"),
    [
        ([Claim(text="Bees hum.")] * 101, "at most 100 claims"),
        ([Claim(text=" ", source=BEES)], "claim is empty"),
        ([Claim(text="x" * 5001)], "claim is longer than 5,000"),
        ([Claim(text="Bees hum.", source="x" * 200_001)], "source is longer than 200,000"),
    ],
)
async def test_limits_are_refused_before_any_work(modelless, claims, message):
    with pytest.raises(InvalidArgument, match=message):
        await modelless.CheckClaims(CheckClaimsRequest(claims=claims), None)


async def test_a_missing_model_is_named_with_its_remedy(checker, modelless):
    with pytest.raises(FailedPrecondition, match="cannot run"):
        await judged(modelless, "Bees make honey.", BEES)
    finding = await modelless.diagnose()
    assert finding.level == Finding.LEVEL_ERROR
    assert "models pull" in finding.remedy
    assert (await checker.diagnose()).level == Finding.LEVEL_OK


def test_a_model_of_another_kind_is_refused():
    reranker = Checker(CheckerSettings(checker_model="cross-encoder/ms-marco-MiniLM-L6-v2"))
    with pytest.raises(FailedPrecondition, match="does not label entailment"):
        reranker.pull()
    reranker.close()
