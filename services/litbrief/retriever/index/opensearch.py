"""The index in an OpenSearch cluster.

Dense candidates come from the k-NN plugin. Without it, the best passages by their words are
all that their stored vectors can reorder.
"""

import base64
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import opensearchpy
from opensearchpy import helpers

from litbrief.errors import Error, FailedPrecondition, Unavailable
from litbrief.retriever.index import opensearch_bodies as bodies
from litbrief.retriever.index.base import Candidates, Entry, Generation, IndexMissing, Where
from litbrief.retriever.settings import RetrieverSettings
from litbrief.v1.operations_pb2 import Finding

_HIT_FIELDS = ",".join(
    f"responses.{field}"
    for field in [
        "status",
        "error.type",
        "timed_out",
        "_shards",
        "hits.hits._score",
        "hits.hits.fields",
    ]
)


class OpenSearchIndex:
    def __init__(self, settings: RetrieverSettings) -> None:
        self._settings = settings
        password = settings.opensearch_password and settings.opensearch_password.get_secret_value()
        files = {
            "ca_certs": settings.opensearch_ca,
            "client_cert": settings.opensearch_cert,
            "client_key": settings.opensearch_key,
        }
        self._client = opensearchpy.OpenSearch(
            str(settings.opensearch_url),
            http_auth=(settings.opensearch_user, password or "")
            if settings.opensearch_user
            else None,
            timeout=60,
            max_retries=1,
            pool_maxsize=32,
            **{option: str(path) for option, path in files.items() if path},  # type: ignore[arg-type]
        )
        self._uses_knn: dict[str, bool] = {}

    def create(self, generation: Generation) -> None:
        with _explained():
            body = bodies.new_index(
                self._settings, self._alias(generation), generation.dimensions, self._has_plugin()
            )
            self._client.indices.create(index=self._name(generation), body=body)

    def drop(self, generation: Generation) -> None:
        with suppress(IndexMissing), _explained():
            self._client.indices.delete(index=self._name(generation))

    def write(
        self, generation: Generation, entries: Sequence[Entry], removed: Collection[int]
    ) -> None:
        with _explained():
            knn = self._knn(generation)
            actions = [
                {"_id": entry.key, "_source": bodies.source(entry, knn)} for entry in entries
            ]
            actions += [{"_op_type": "delete", "_id": key} for key in removed]
            # Through the alias alone, or a late write would bring a dropped index back to life.
            results = helpers.streaming_bulk(
                self._client,
                actions,
                index=self._alias(generation),
                require_alias=True,
                chunk_size=2000,
                max_chunk_bytes=8 << 20,
                max_retries=3,
                initial_backoff=1,
                raise_on_error=False,
                yield_ok=False,
            )
            for _, result in results:
                (outcome,) = result.values()
                if "error" in outcome:  # deleting what is not there has none
                    raise _error(outcome["status"], outcome["error"]["type"])
            if self._client.indices.refresh(index=self._alias(generation))["_shards"]["failed"]:
                raise _error(503, "a shard failed")

    def search(
        self,
        generation: Generation,
        terms: Mapping[str, float],
        vector: np.ndarray,
        where: Where,
        limit: int,
    ) -> Candidates:
        with _explained():
            knn = self._knn(generation)
            # Without k-NN, the next best by their words stand in for the nearest.
            requests = [bodies.by_words(terms, where, limit if knn else 2 * limit)]
            if knn:
                requests.append(bodies.by_vector(vector, where, limit))
            hits, *nearest = self._ask(generation, requests)
            if not knn and len(hits) < limit:
                # Few passages share a word with the query; others may share its meaning.
                nearest = self._ask(generation, [bodies.any_passages(where, limit)])
        found = {  # doc values come without their padding
            hit["fields"]["key"][0]: base64.b64decode(hit["fields"]["bytes"][0] + "==")
            for each in (hits, *nearest)
            for hit in each
        }
        bm25 = np.zeros(len(found), np.float32)
        bm25[: len(hits)] = [hit["_score"] for hit in hits]
        vectors = np.frombuffer(b"".join(found.values()), np.int8)
        return Candidates(list(found), bm25, vectors.reshape(-1, generation.dimensions))

    def count(self, generation: Generation) -> int:
        with _explained():
            reply = self._client.count(index=self._alias(generation))
        _require_whole(reply)
        return int(reply["count"])

    def diagnose(self, generation: Generation | None) -> list[Finding]:
        with _explained():
            version = self._client.info()["version"]["number"]
            plugin = self._has_plugin()
            in_use = self._knn(generation) if generation else plugin
        knn = Finding(subject="k-NN", level=Finding.LEVEL_OK, message="the plugin is in use")
        if not in_use:
            knn.level = Finding.LEVEL_WARNING
            knn.message = (
                "the index was built without the k-NN plugin" if plugin else "no k-NN plugin"
            ) + ", so passages that share no word with a question can be missed"
            knn.remedy = "run `litbrief reindex`"
            if not plugin:
                knn.remedy = f"install opensearch-knn on every node, then {knn.remedy}"
        return [
            Finding(subject="index", level=Finding.LEVEL_OK, message=f"OpenSearch {version}"),
            knn,
        ]

    def _ask(self, generation: Generation, requests: list[bodies.Json]) -> list[list[Any]]:
        header = {"index": self._alias(generation)}
        body = [line for request in requests for line in (header, request)]
        replies = self._client.msearch(body=body, filter_path=_HIT_FIELDS)["responses"]
        for reply in replies:
            if "error" in reply:
                raise _error(reply["status"], reply["error"]["type"])
            _require_whole(reply)
        return [reply.get("hits", {}).get("hits", []) for reply in replies]

    def _has_plugin(self) -> bool:
        plugins = self._client.cat.plugins(format="json")
        return any(plugin["component"] == "opensearch-knn" for plugin in plugins)

    def _knn(self, generation: Generation) -> bool:
        if generation.name not in self._uses_knn:
            (index,) = self._client.indices.get_mapping(index=self._alias(generation)).values()
            self._uses_knn[generation.name] = "vector" in index["mappings"]["properties"]
        return self._uses_knn[generation.name]

    def _alias(self, generation: Generation) -> str:
        return f"{self._settings.opensearch_index}-{generation.name}"

    def _name(self, generation: Generation) -> str:
        return f"{self._alias(generation)}-passages"


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except opensearchpy.ConnectionError as error:
        raise Unavailable(
            f"cannot reach OpenSearch ({type(error.info).__name__})", reason="INDEX_UNAVAILABLE"
        ) from error
    except opensearchpy.TransportError as error:
        raise _error(int(error.status_code), error.error[:80]) from error
    except opensearchpy.SerializationError as error:
        raise _error(400, "its reply is not JSON") from error


def _require_whole(reply: bodies.Json) -> None:
    """Part of a library must not pass for all of it. `failed` does not count a lost shard."""
    answered, total = reply["_shards"]["successful"], reply["_shards"]["total"]
    if answered < total:
        message = f"only {answered} of {total} shards in OpenSearch answered"
        raise Unavailable(message, reason="INDEX_UNAVAILABLE")
    if reply.get("timed_out"):
        raise Unavailable("OpenSearch cut the search short", reason="INDEX_UNAVAILABLE")


def _error(status: int, kind: str) -> Error:
    if kind == "index_not_found_exception":
        return IndexMissing()
    answered = f"OpenSearch answered with HTTP {status} ({kind})"
    if status == 429 or status >= 500:
        return Unavailable(answered, reason="INDEX_UNAVAILABLE")
    return FailedPrecondition(
        f"{answered}: check the LITBRIEF_OPENSEARCH_ settings", reason="INDEX_REFUSED"
    )
