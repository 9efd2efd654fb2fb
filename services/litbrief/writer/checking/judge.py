"""From a claim and its papers to a judgement."""

import numpy as np

from litbrief.encoders.pairs import PairScorer
from litbrief.v1 import check_pb2
from litbrief.v1.check_pb2 import Judgement
from litbrief.writer.checking.claims import Claim
from litbrief.writer.checking.words import stems


class Judge:
    def __init__(self, model: str, *, threads: int) -> None:
        self._scorer = PairScorer(model, threads=threads)

    def __call__(self, claim: Claim) -> Judgement:
        wanted = set(stems(claim.text))
        sentences = [sentence for paper in claim.papers for sentence in paper.sentences]
        best = sorted(sentences, key=lambda s: -len(wanted & set(stems(s.text))))[:2]
        premise = " ".join(sentence.text for sentence in best)
        odds = np.exp(self._scorer.logits([(premise, claim.text)])[0])
        chance = dict(zip(self._scorer.labels, odds / odds.sum(), strict=True))
        covered = len(wanted & set(stems(premise))) / max(1, len(wanted))
        support = max(chance["entailment"], covered * (1 - chance["contradiction"]))
        verdict = check_pb2.VERDICT_UNCERTAIN
        if abs(support - 0.5) > 0.15:
            verdict = (
                check_pb2.VERDICT_SUPPORTED if support > 0.5 else check_pb2.VERDICT_UNSUPPORTED
            )
        return Judgement(verdict=verdict, support=support, evidence=best)
