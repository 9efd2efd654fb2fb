"""A report in numbers."""

from collections.abc import Iterator

from litbrief.reports.sentences import statements
from litbrief.v1.check_pb2 import (
    VERDICT_NOT_A_CLAIM,
    VERDICT_SUPPORTED,
    VERDICT_UNCHECKED,
    Judgement,
)
from litbrief.v1.report_pb2 import Block, Citation, Report, Statistics


def statistics(report: Report) -> Statistics:
    """The share of claims supported is unset unless every claim was checked."""
    blocks = [block for section in report.sections for block in section.blocks]
    sentences = [statement for block in blocks for statement in statements(block)]
    documents = {c.document for b in blocks for c in b.citations if c.kind == Citation.KIND_SOURCE}
    documents.update(row.document for block in blocks for row in block.table.rows)
    scores = [source.score for source in report.sources if source.document in documents]
    claims = [j for block in blocks for j in _judgements(block) if j.verdict != VERDICT_NOT_A_CLAIM]
    supported = sum(claim.verdict == VERDICT_SUPPORTED for claim in claims)
    checked = all(claim.verdict != VERDICT_UNCHECKED for claim in claims)
    written = sum(len(block.text.split()) for block in blocks)
    given = sum(len(p.text.split()) for source in report.sources for p in source.passages)
    return Statistics(
        citation_density=_share(sum(sentence.cites for sentence in sentences), len(sentences)),
        citation_diversity=_share(len(scores), len(report.sources)),
        citation_relevance=_share(sum(scores), len(scores)) if any(scores) else None,
        output_input_ratio=_share(written, given),
        supported_share=_share(supported, len(claims)) if checked else None,
        claim_count=len(claims),
        supported_count=supported,
        drift_count=sum(bool(claim.drift) for claim in claims),
    )


def _judgements(block: Block) -> Iterator[Judgement]:
    cells = (cell for row in block.table.rows for cell in row.cells)
    yield from (cell.judgement for cell in cells if cell.judgement.verdict)
    yield from (sentence.judgement for sentence in block.sentences)
    if not block.sentences:
        yield from (Judgement(verdict=VERDICT_UNCHECKED) for s in statements(block) if s.is_claim)


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None
