"""The site's embedding model, loaded on first need."""

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import numpy as np

from litbrief.retriever.settings import RetrieverSettings

_BATCH = 16
# What the model makes of these shows how alike it takes unrelated texts to be.
_UNRELATED = (
    "Glaciers carve valleys as they retreat.",
    "Central banks set interest rates.",
    "Enzymes fold into their active shape.",
    "A compiler allocates registers.",
    "The sonnet spread through Tudor England.",
)


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> np.ndarray: ...


class Embedder:
    def __init__(self, settings: RetrieverSettings) -> None:
        self._settings, self.model = settings, settings.embedder
        # Vectors can be compared only if this is the same.
        self.name = " ".join(
            [settings.embedder, settings.embedder_pooling, settings.embedder_passage_prefix]
        ).strip()
        self._threads = ThreadPoolExecutor(settings.ingest_workers, "embed")
        self._loading = threading.Lock()
        self._encoder: Encoder | None = None
        self._chance_similarity: float | None = None

    async def queries(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors. They do not queue behind passages."""
        return await asyncio.to_thread(self._encode, self._settings.embedder_query_prefix, texts)

    async def passages(self, texts: Sequence[str]) -> list[bytes]:
        """Vectors of one signed byte a dimension, each scaled to use the whole range."""
        loop, prefix = asyncio.get_running_loop(), self._settings.embedder_passage_prefix
        vectors: list[bytes] = []
        # A few batches at a time, so that a short paper does not wait for the whole of a book.
        for round_start in range(0, len(texts), step := _BATCH * 16):
            batches = [
                loop.run_in_executor(self._threads, self._encode, prefix, texts[at : at + _BATCH])
                for at in range(round_start, min(round_start + step, len(texts)), _BATCH)
            ]
            try:
                vectors += map(bytes, quantise(np.concatenate(await asyncio.gather(*batches))))
            finally:
                for batch in batches:
                    batch.cancel()
        return vectors

    async def dimensions(self) -> int:
        return len((await self.queries(_UNRELATED[:1]))[0])

    async def chance_similarity(self) -> float:
        """The cosine between unrelated texts: near 0 for some models, and 0.7 for others."""
        if self._chance_similarity is None:
            vectors = await self.queries(_UNRELATED)
            cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
            self._chance_similarity = float(np.clip(cosines.mean(), 0, 0.95))
        return self._chance_similarity

    def load(self) -> Encoder:
        with self._loading:
            self._encoder = self._encoder or _open_encoder(self._settings)
            return self._encoder

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _encode(self, prefix: str, texts: Sequence[str]) -> np.ndarray:
        return unit(self.load().encode([prefix + text for text in texts]))


def unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


def quantise(vectors: np.ndarray) -> np.ndarray:
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    return np.asarray(np.rint(vectors * (127 / largest)), np.int8)


def _open_encoder(settings: RetrieverSettings) -> Encoder:
    if settings.embedder_url:
        from litbrief.encoders.embedding_remote import RemoteEncoder

        key = settings.embedder_api_key and settings.embedder_api_key.get_secret_value()
        return RemoteEncoder(str(settings.embedder_url), settings.embedder, key or None)

    from litbrief.encoders.embedding import LocalEncoder

    return LocalEncoder(
        settings.embedder,
        settings.embedder_file,
        pooling=settings.embedder_pooling,
        max_tokens=settings.embedder_max_tokens,
    )
