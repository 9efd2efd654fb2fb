"""The optional second opinion on the best passages, from a cross-encoder."""

import threading
from collections.abc import Callable, Sequence

import numpy as np

from litbrief.retriever.search.hits import Hit
from litbrief.retriever.settings import RetrieverSettings

Scorer = Callable[[str, Sequence[str]], np.ndarray]

_WEIGHT = 0.5


class Reranker:
    """Its calls block."""

    def __init__(self, model: str, settings: RetrieverSettings) -> None:
        self._model, self._settings = model, settings
        self._loading = threading.Lock()
        self._scorer: Scorer | None = None

    def load(self) -> Scorer:
        with self._loading:
            self._scorer = self._scorer or self._open()
            return self._scorer

    def reorder(self, query: str, ranked: list[Hit]) -> list[Hit]:
        """The best passages trade scores among themselves, so they stay above the rest."""
        head = ranked[: self._settings.reranker_depth]
        if len(head) < 2:
            return ranked
        scores = np.array([hit.score for hit in head])
        opinions = self.load()(query, [hit.text for hit in head])
        blended = _WEIGHT * _spread(opinions) + (1 - _WEIGHT) * _spread(scores)
        for place, score in zip(np.argsort(-blended), scores.tolist(), strict=True):
            head[place].score = score
        return sorted(ranked, key=lambda hit: -hit.score)

    def _open(self) -> Scorer:
        if url := self._settings.reranker_url:
            from litbrief.encoders.embedding_remote import RemoteEncoder

            key = self._settings.reranker_api_key
            return RemoteEncoder(
                str(url), self._model, (key and key.get_secret_value()) or None
            ).rerank

        from litbrief.encoders.pairs import PairScorer

        scorer = PairScorer(self._model, threads=self._settings.ingest_workers)
        return lambda query, texts: scorer.logits([(query, text) for text in texts])[:, -1]


def _spread(values: np.ndarray) -> np.ndarray:
    return np.asarray((values - values.min()) / max(np.ptp(values), 1e-9))
