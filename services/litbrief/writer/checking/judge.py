"""From a claim and its papers to a judgement."""

from typing import Final

from litbrief.v1 import check_pb2
from litbrief.v1.check_pb2 import Contribution, Drift, Judgement, Verdict
from litbrief.writer.checking.alignment import Alignment, align, clauses
from litbrief.writer.checking.claims import Claim, Paper, verbatim
from litbrief.writer.checking.drift import drift
from litbrief.writer.checking.models import Models
from litbrief.writer.checking.signals import calibration, chance, signals
from litbrief.writer.checking.words import content

SUPPORTED_FROM: Final = 0.55


def judge(claim: Claim, models: Models) -> Judgement:
    judgement = _compare(claim, models)
    if len(claim.offsets) > 1:
        for paper, offset in zip(claim.papers, claim.offsets, strict=True):
            found = _compare(Claim(_part(claim, paper, offset), [paper]), models)
            judgement.contributions.append(
                Contribution(document=paper.document, verdict=found.verdict, support=found.support)
            )
    return judgement


def ceiling(drifts: list[Drift]) -> float:
    """The most support that a claim can have. A foreign figure keeps it on the doubtful side."""
    return 0.45 if any(found.kind == Drift.KIND_NUMBER for found in drifts) else 1


def _compare(claim: Claim, models: Models) -> Judgement:
    if quoted := verbatim(claim):
        return quoted
    if not content(claim.text).stems or not any(paper.sentences for paper in claim.papers):
        return Judgement(verdict=check_pb2.VERDICT_UNSUPPORTED, support=0)
    aligned = align(claim.text, claim.papers, models.embed)
    measured = signals(aligned, models.infer)
    drifts = drift(aligned)
    support = min(chance("support", measured), ceiling(drifts))
    shown = [m for m in aligned.window if m is aligned.window[0] or m.coverage > 0.15]
    return Judgement(
        verdict=_verdict(support, measured, drifts, aligned),
        support=support,
        evidence=[match.evidence for match in shown],
        drift=drifts,
    )


def _verdict(
    support: float, measured: dict[str, float], drifts: list[Drift], aligned: Alignment
) -> Verdict.ValueType:
    limits = calibration()
    if support < 0.5 and chance("contradiction", measured) > limits["contradicted_above"]:
        return check_pb2.VERDICT_CONTRADICTED
    if support < limits["unsupported_below"]:
        return check_pb2.VERDICT_UNSUPPORTED
    # A present tense is how papers cite one another, so alone it is shown and costs nothing.
    outgrown = any(found.kind != Drift.KIND_TENSE for found in drifts)
    in_part = measured["entailment_together"] < 0 and any(
        content(clause).share_in(aligned.vocabulary) < 0.1 for clause in clauses(aligned.claim)
    )
    if support < SUPPORTED_FROM or outgrown or in_part:
        return check_pb2.VERDICT_UNCERTAIN
    return check_pb2.VERDICT_SUPPORTED


def _part(claim: Claim, paper: Paper, offset: int) -> str:
    """What a paper is cited for: the words that lead up to its marker.

    Of those, papers that share a marker's place answer only for the clauses that they speak of.
    """
    start = max((other for other in claim.offsets if 0 < other < offset - 1), default=0)
    stretch = claim.text[start:offset] if offset > 0 else claim.text
    if len(content(stretch).stems) < 2:
        stretch = claim.text
    if claim.offsets.count(offset) == 1:
        return stretch.strip(" ,;")
    known = frozenset[str]().union(*(content(s.text).keys for s in paper.sentences))
    shares = {clause: content(clause).share_in(known) for clause in clauses(stretch)}
    own = [clause for clause, share in shares.items() if share >= 0.7 * max(shares.values())]
    return stretch if len(own) == len(shares) else ", ".join(own)
