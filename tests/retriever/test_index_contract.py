"""What both indexes must do. On a server with the k-NN plugin, it is the plugin that is tested."""

import numpy as np
import opensearchpy
import pytest

from litbrief.errors import Unavailable
from litbrief.retriever.embedder import quantise, unit
from litbrief.retriever.index import opensearch_bodies
from litbrief.retriever.index.base import Entry, IndexMissing, Where
from litbrief.retriever.index.embedded import EmbeddedIndex
from litbrief.retriever.index.opensearch import OpenSearchIndex
from litbrief.retriever.library import generations
from litbrief.retriever.settings import RetrieverSettings
from litbrief.v1.operations_pb2 import Finding
from tests.support.programs import free_port

VECTORS = unit(np.random.default_rng(0).normal(size=(7000, 32)))
EVERYWHERE = Where([["c:1", "c:2"]])


def entry(key, words="filler", labels=("c:1",), year=None):
    return Entry(key, words.split(), labels, year, bytes(quantise(VECTORS[key])))


class Built:
    def __init__(self, connect):
        self.connect, self.index = connect, connect()
        self.generation = generations.new("test", 32, live=True)
        self.index.create(self.generation)

    def write(self, *entries, removed=()):
        self.index.write(self.generation, entries, removed)

    def search(self, terms=(), where=EVERYWHERE, near=0, limit=10):
        return self.index.search(self.generation, dict(terms), VECTORS[near], where, limit)


@pytest.fixture
def built(each_index, tmp_path):
    if each_index:
        made = Built(lambda: OpenSearchIndex(RetrieverSettings(**each_index)))
    else:
        made = Built(lambda: EmbeddedIndex(tmp_path / "index"))
    yield made
    made.index.drop(made.generation)


def test_words_are_scored_by_rarity_and_weight_and_come_with_their_vectors(built):
    built.write(entry(1, "river fish"), entry(2, "river silt"), entry(3, "river bank"), entry(4))

    def scores(terms):
        found = built.search(terms)
        assert np.array_equal(found.vectors, quantise(VECTORS[found.keys]))
        return dict(zip(found.keys, found.bm25, strict=True))

    plain = scores({"river": 1, "fish": 1})
    assert plain[1] > 2 * plain[2] == 2 * plain[3] > plain[4] == 0
    weighted = scores({"fish": 1, "silt": 3})
    assert weighted[2] == pytest.approx(3 * weighted[1])


@pytest.mark.parametrize("terms", [{"paper": 1}, {"unheard": 1}, {}])
def test_filters_apply_to_words_and_vectors_alike(built, terms):
    built.write(
        entry(1, "paper", ["c:1", "a:x", "v:cell", "v:reports"], 2019),
        entry(2, "paper", ["c:1", "a:y", "v:cell"], 2021),
        entry(3, "paper", ["c:1", "v:nature"]),
        entry(4, "paper", ["c:2", "a:x"], 2021),
    )
    for where, expected in [
        (Where([["c:1"]]), [1, 2, 3]),
        (Where([[]]), []),
        (Where([["c:1"], ["a:x", "a:z"]]), [1]),
        (Where([["c:1"]], alternatives=[["v:cell", "v:reports"], ["v:nature"]]), [1, 3]),
        (Where([["c:1", "c:2"]], forbidden=["a:x"]), [2, 3]),
        (Where([["c:1", "c:2"]], year_from=2021), [2, 4]),
        (Where([["c:1"]], year_to=2019), [1]),
        (Where([[f"c:{n}" for n in range(2, 70_000)]]), [4]),
    ]:
        assert sorted(built.search(terms, where).keys) == expected


def test_a_write_replaces_and_removes_and_another_process_sees_it(built):
    built.write(entry(1, "old"), entry(2, "old"))
    other = built.connect()
    assert other.count(built.generation) == 2
    built.write(entry(1, "new"), removed=[2, 99])
    found = other.search(built.generation, {"old": 1}, VECTORS[0], EVERYWHERE, 10)
    assert (found.keys, found.bm25.tolist()) == ([1], [0])


def test_the_nearest_vector_in_scope_is_found_unless_the_index_warns_that_it_cannot_be(built):
    built.write(*(entry(key, labels=["c:1" if key % 10 else "c:2"]) for key in range(7000)))
    findings = built.index.diagnose(built.generation)
    has_dense_search = all(finding.level == Finding.LEVEL_OK for finding in findings)
    for label, near in (("c:1", 6543), ("c:2", 6540)):
        found = built.search({"filler": 1}, Where([[label]]), near, limit=50)
        assert (near in found.keys) == has_dense_search
        assert {"c:1" if key % 10 else "c:2" for key in found.keys} == {label}


def test_a_dropped_generation_stays_dropped(built):
    built.write(entry(1))
    built.connect().drop(built.generation)
    for call in (lambda: built.write(entry(2)), built.search):
        with pytest.raises(IndexMissing):
            call()


def test_the_embedded_index_wipes_a_removed_vector_from_the_disk(tmp_path):
    built = Built(lambda: EmbeddedIndex(tmp_path / "index"))
    built.write(entry(1), entry(2))
    built.write(removed=[1])
    on_disk = next(tmp_path.rglob("vectors")).read_bytes()
    assert [entry(key).vector in on_disk for key in (1, 2)] == [False, True]


def test_an_opensearch_outage_may_pass():
    index = OpenSearchIndex(RetrieverSettings(opensearch_url=f"http://127.0.0.1:{free_port()}"))
    with pytest.raises(Unavailable, match="cannot reach OpenSearch"):
        index.search(generations.new("test", 32, live=True), {}, VECTORS[0], EVERYWHERE, 10)


def test_an_index_that_has_lost_a_shard_does_not_answer_from_the_rest(opensearch):
    client = opensearchpy.OpenSearch(opensearch.url)
    settings = RetrieverSettings(opensearch_url=opensearch.url, opensearch_shards=2)
    index, generation = OpenSearchIndex(settings), generations.new("test", 32, live=True)
    alias = f"{settings.opensearch_index}-{generation.name}"
    body = opensearch_bodies.new_index(settings, alias, 32, knn=False)
    body["settings"]["index"]["routing.allocation.total_shards_per_node"] = 1
    client.indices.create(index=f"{alias}-passages", body=body, wait_for_active_shards=0)
    try:
        client.cluster.health(index=alias, wait_for_active_shards=1)
        with pytest.raises(Unavailable, match="1 of 2 shards"):
            index.search(generation, {"river": 1}, VECTORS[0], EVERYWHERE, 10)
        with pytest.raises(Unavailable, match="1 of 2 shards"):
            index.count(generation)
    finally:
        index.drop(generation)


def test_knn_requests_have_the_shape_that_opensearch_specifies():
    """KnnVectorProperty, KnnVectorMethod and KnnQuery in opensearch-api-specification."""
    index = opensearch_bodies.new_index(RetrieverSettings(), "alias", 32, knn=True)
    field = index["mappings"]["properties"]["vector"]
    assert index["settings"]["index"]["knn"] is True
    assert {"type", "dimension"} <= field.keys() <= {"type", "dimension", "data_type", "method"}
    assert {"name"} <= field["method"].keys() <= {"name", "space_type", "engine", "parameters"}
    (query,) = opensearch_bodies.by_vector(VECTORS[0], EVERYWHERE, 10)["query"]["knn"].values()
    assert query.keys() == {"vector", "k", "filter"}
    for vector in (query["vector"], opensearch_bodies.source(entry(1), knn=True)["vector"]):
        assert len(vector) == field["dimension"]
        assert all(type(value) is int and -128 <= value <= 127 for value in vector)
