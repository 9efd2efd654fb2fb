"""Embedders and rerankers behind an OpenAI-style endpoint, such as vLLM's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tenacity
import urllib3

from litbrief.errors import FailedPrecondition, Unavailable

_TIMEOUT = urllib3.Timeout(connect=5, read=120)
_PASSING = {408, 429, 500, 502, 503, 504}
_PATIENCE_SECONDS = {"MODEL_BUSY": 100, "MODEL_UNREACHABLE": 2}


def _out_of_patience(state: tenacity.RetryCallState) -> bool:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, Unavailable)
    return (state.seconds_since_start or 0) >= _PATIENCE_SECONDS[error.reason]


class RemoteEncoder:
    """Its calls block, and wait for a while for a server that says it is busy."""

    def __init__(self, url: str, model: str, api_key: str | None) -> None:
        url = url.rstrip("/")
        self._url, self._model = url if url.endswith("/v1") else f"{url}/v1", model
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._pool = urllib3.PoolManager(
            maxsize=16, headers=headers, retries=False, timeout=_TIMEOUT
        )

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        reply = self._post("embeddings", {"input": list(texts)})
        return self._in_order(reply, "data", "embedding", len(texts), dimensions=2)

    def rerank(self, query: str, texts: Sequence[str]) -> np.ndarray:
        reply = self._post("rerank", {"query": query, "documents": list(texts)})
        return self._in_order(reply, "results", "relevance_score", len(texts), dimensions=1)

    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(Unavailable),
        wait=tenacity.wait_exponential_jitter(multiplier=0.2, max=10, jitter=0.2),
        stop=_out_of_patience,
        reraise=True,
    )
    def _post(self, path: str, body: dict[str, Any]) -> urllib3.BaseHTTPResponse:
        try:
            reply = self._pool.request(
                "POST", f"{self._url}/{path}", json={"model": self._model, **body}
            )
        except urllib3.exceptions.HTTPError as error:
            raise Unavailable(
                f"cannot reach the endpoint of {self._model} ({type(error).__name__})",
                reason="MODEL_UNREACHABLE",
            ) from error
        # The reply's body may quote the input, which in a shared batch is not the caller's.
        answered = f"the endpoint of {self._model} answered /v1/{path} with HTTP {reply.status}"
        if reply.status in _PASSING:
            raise Unavailable(answered, reason="MODEL_BUSY")
        if reply.status != 200:
            raise FailedPrecondition(
                f"{answered}: check its URL, its key and the model's name", reason="MODEL_REFUSED"
            )
        return reply

    def _in_order(
        self, reply: urllib3.BaseHTTPResponse, rows: str, field: str, count: int, dimensions: int
    ) -> np.ndarray:
        try:
            by_index = {row["index"]: row[field] for row in reply.json()[rows]}
            values = np.array([by_index[index] for index in range(count)], np.float32)
        except (KeyError, TypeError, ValueError):
            values = np.array(np.nan)
        if values.ndim != dimensions or not np.isfinite(values).all():
            raise FailedPrecondition(
                f"the endpoint of {self._model} did not return one {field} for each text",
                reason="MODEL_REFUSED",
            )
        return values
