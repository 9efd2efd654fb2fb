"""The figures that need no judge: the four statistics, and the checker's."""

from collections.abc import Iterator

from litbrief.client import AsyncClient
from litbrief.evaluation.cases import Scores
from litbrief.reports.references import blocks_of, documents_cited_in
from litbrief.reports.sentences import statements
from litbrief.reports.statistics import statistics
from litbrief.runtime.contracts import MAX_CLAIM_CHARACTERS, MAX_SOURCE_CHARACTERS
from litbrief.v1.check_pb2 import VERDICT_NOT_A_CLAIM, VERDICT_UNCITED, CheckClaimsRequest, Claim
from litbrief.v1.report_pb2 import Block, Report, Sentence

STATISTICS = ("citation_density", "citation_diversity", "citation_relevance", "output_input_ratio")
COUNTS = ("claim_count", "supported_count", "drift_count")

_BATCH_CLAIMS, _BATCH_SECONDS = 16, 900


def offline_scores(report: Report, *, has_retrieval: bool) -> Scores:
    """Without `has_retrieval`, the report lists only the papers that it cites."""
    found = statistics(report)
    scores: Scores = {
        name: getattr(found, name) if found.HasField(name) else None  # type: ignore[arg-type]
        for name in (*STATISTICS, "supported_share")
    }
    checked = found.HasField("supported_share")
    scores |= {name: getattr(found, name) if checked else None for name in COUNTS}
    if not has_retrieval:
        scores |= {"citation_diversity": None, "output_input_ratio": None}
        cited = {name for block in blocks_of(report) for name in documents_cited_in(block)}
        if not all(source.score for source in report.sources if source.document in cited):
            scores["citation_relevance"] = None
    return scores


async def check(client: AsyncClient, report: Report) -> None:
    """Gives each sentence of a report from elsewhere the verdict that ours would get."""
    texts = {s.document: "\n\n".join(p.text for p in s.passages) for s in report.sources}
    pending = list(_sentences_to_check(report))
    for start in range(0, len(pending), _BATCH_CLAIMS):
        batch = pending[start : start + _BATCH_CLAIMS]
        claims = [
            Claim(
                text=text[:MAX_CLAIM_CHARACTERS],
                source="\n\n".join(texts[name] for name in sentence.documents)[
                    :MAX_SOURCE_CHARACTERS
                ],
            )
            for text, sentence in batch
        ]
        request = CheckClaimsRequest(claims=claims)
        reply = await client.checks.CheckClaims(request, timeout=_BATCH_SECONDS)
        for (_, sentence), judgement in zip(batch, reply.judgements, strict=True):
            sentence.judgement.CopyFrom(judgement)


def _sentences_to_check(report: Report) -> Iterator[tuple[str, Sentence]]:
    """Adds every sentence to its block, and yields those that the checker has to see."""
    for section in report.sections:
        in_section = [name for block in section.blocks for name in documents_cited_in(block)]
        for block in section.blocks:
            for statement in statements(block):
                cited = [citation.document for citation in statement.citations]
                if block.kind == Block.KIND_SUMMARY:
                    cited = cited or in_section
                sentence = block.sentences.add(
                    start=statement.start, end=statement.end, documents=dict.fromkeys(cited)
                )
                if not statement.is_claim:
                    sentence.judgement.verdict = VERDICT_NOT_A_CLAIM
                elif not cited:
                    sentence.judgement.verdict = VERDICT_UNCITED
                else:
                    yield statement.text, sentence
