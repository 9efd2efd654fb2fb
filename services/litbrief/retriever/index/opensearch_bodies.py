"""The bodies of the requests to OpenSearch. Users' words appear only as values of term queries."""

import base64
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from litbrief.retriever.embedder import quantise
from litbrief.retriever.index.base import Entry, Where
from litbrief.retriever.settings import RetrieverSettings

Json = dict[str, Any]

_MOST_TERMS = 65_536  # in one `terms` query, by default


def new_index(settings: RetrieverSettings, alias: str, dimensions: int, knn: bool) -> Json:
    index: Json = {
        "number_of_shards": settings.opensearch_shards,
        "auto_expand_replicas": f"0-{settings.opensearch_replicas}",
    }
    fields: Json = {
        "key": {"type": "long", "index": False},
        "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        "labels": {"type": "keyword", "doc_values": False},
        "year": {"type": "integer"},
        "bytes": {"type": "binary", "doc_values": True},
    }
    if knn:
        index["knn"] = True
        fields["vector"] = {
            "type": "knn_vector",
            "dimension": dimensions,
            "data_type": "byte",
            "method": {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"},
        }
    return {
        "settings": {"index": index},
        "mappings": {"dynamic": "strict", "_source": {"enabled": False}, "properties": fields},
        "aliases": {alias: {}},
    }


def source(entry: Entry, knn: bool) -> Json:
    fields = {
        "key": entry.key,
        "terms": " ".join(entry.terms),
        "labels": list(entry.labels),
        "year": entry.year,
        "bytes": base64.b64encode(entry.vector).decode(),
    }
    return fields | {"vector": np.frombuffer(entry.vector, np.int8).tolist()} if knn else fields


def by_words(terms: Mapping[str, float], where: Where, limit: int) -> Json:
    words = [{"term": {"terms": {"value": term, "boost": by}}} for term, by in terms.items()]
    return _search({"bool": {"must": [_any(words)], "filter": [_filter(where)]}}, limit)


def by_vector(vector: np.ndarray, where: Where, limit: int) -> Json:
    # Inside the k-NN query, the filter applies while the graph is searched and not afterwards.
    nearest = {"vector": quantise(vector).tolist(), "k": limit, "filter": _filter(where)}
    return _search({"knn": {"vector": nearest}}, limit)


def any_passages(where: Where, limit: int) -> Json:
    return _search(_filter(where), limit)


def _search(query: Json, limit: int) -> Json:
    return {
        "query": query,
        "size": limit,
        "track_total_hits": False,
        "stored_fields": "_none_",
        "docvalue_fields": ["key", "bytes"],
    }


def _filter(where: Where) -> Json:
    must = [_any_label(labels) for labels in where.required]
    if where.alternatives:
        each = [[{"term": {"labels": label}} for label in labels] for labels in where.alternatives]
        must.append(_any([{"bool": {"filter": all_labels}} for all_labels in each]))
    bounds = {"gte": where.year_from, "lte": where.year_to}
    if years := {bound: year for bound, year in bounds.items() if year is not None}:
        must.append({"range": {"year": years}})
    must_not = [_any_label(where.forbidden)] if where.forbidden else []
    return {"bool": {"filter": must, "must_not": must_not}}


def _any_label(labels: Collection[str]) -> Json:
    listed = sorted(labels)  # the same filter each time, for the query cache
    parts = [listed[at : at + _MOST_TERMS] for at in range(0, len(listed), _MOST_TERMS)]
    return _any([{"terms": {"labels": part}} for part in parts])


def _any(queries: list[Json]) -> Json:
    return {"bool": {"should": queries}} if queries else {"match_none": {}}
