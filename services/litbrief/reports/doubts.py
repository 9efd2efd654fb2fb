"""Which of a report's sentences a reader should look at twice."""

from litbrief.reports.references import blocks_of, judgements_in
from litbrief.v1 import check_pb2 as pb
from litbrief.v1.report_pb2 import Report

# The gravest first. An unchecked report says so once, in a notice.
_DOUBTFUL = (
    pb.VERDICT_CONTRADICTED,
    pb.VERDICT_UNSUPPORTED,
    pb.VERDICT_UNKNOWN_SOURCE,
    pb.VERDICT_MODEL_MEMORY,
    pb.VERDICT_UNCERTAIN,
    pb.VERDICT_UNCITED,
)


def is_doubtful(judgement: pb.Judgement) -> bool:
    return judgement.verdict in _DOUBTFUL or bool(judgement.drift)


def doubts(report: Report) -> list[tuple[str, pb.Judgement]]:
    """The doubtful sentences and table cells, gravest first and then in reading order."""
    judged = (pair for block in blocks_of(report) for pair in judgements_in(block))
    gravity = {verdict: rank for rank, verdict in enumerate(_DOUBTFUL)}
    return sorted(
        (pair for pair in judged if is_doubtful(pair[1])),
        key=lambda pair: gravity.get(pair[1].verdict, len(gravity)),
    )
