"""The two small models behind the checker."""

from functools import lru_cache
from typing import Final

import numpy as np

from litbrief.encoders.embedding import LocalEncoder
from litbrief.encoders.pairs import PairScorer
from litbrief.errors import FailedPrecondition
from litbrief.writer.checking.settings import CheckerSettings

_LABELS: Final = {"entailment", "neutral", "contradiction"}


class Models:
    """Recent answers are kept, since a report's sentences return to the same evidence."""

    def __init__(self, settings: CheckerSettings) -> None:
        self._scorer = PairScorer(settings.checker_model, threads=settings.checker_threads)
        if set(self._scorer.labels) != _LABELS:
            raise FailedPrecondition(
                f"{settings.checker_model} does not label entailment, neutral and contradiction",
                reason="MODEL_UNFIT",
            )
        self._encoder = LocalEncoder(
            settings.checker_embedder, "onnx/model_quantized.onnx", pooling="mean", max_tokens=128
        )
        self.infer = lru_cache(maxsize=256)(self._infer)
        self.embed = lru_cache(maxsize=2048)(self._embed)

    def _infer(self, premise: str, claim: str) -> dict[str, float]:
        logits = self._scorer.logits([(premise, claim)])[0]
        odds = np.exp(logits - logits.max())
        return dict(zip(self._scorer.labels, (odds / odds.sum()).tolist(), strict=True))

    def _embed(self, text: str) -> np.ndarray:
        vector = self._encoder.encode([text])[0]
        return np.asarray(vector / np.linalg.norm(vector))
