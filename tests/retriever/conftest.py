import pytest

from tests.retriever.embedding_server import EmbeddingServer
from tests.retriever.support import retriever


@pytest.fixture
def endpoint():
    with EmbeddingServer() as server:
        yield server


@pytest.fixture
def quick(endpoint):
    """Settings under which a passage is relevant if it has the query's words."""
    return {"embedder": "bag-of-words", "embedder_url": endpoint.url}


@pytest.fixture
def on_sqlite(tmp_path, quick):
    return {"home": tmp_path / "home"} | quick


@pytest.fixture
def on_each_store(site, quick):
    return site | quick


@pytest.fixture(params=["embedded", "opensearch"])
def each_index(request):
    if request.param == "embedded":
        return {}
    return {"opensearch_url": request.getfixturevalue("opensearch").url}


@pytest.fixture
async def library(on_each_store):
    async with retriever(on_each_store) as session:
        yield session


@pytest.fixture
async def one_library(on_sqlite):
    """For behaviour in which the kind of store plays no part."""
    async with retriever(on_sqlite) as session:
        yield session
