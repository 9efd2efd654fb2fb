import pytest

from litbrief.v1.library_pb2 import UpdateCollectionRequest
from tests.support.deployment import LIBRARY, campus_in_process
from tests.support.paced_model import PacedModel, restate


@pytest.fixture(scope="package")
def _model_server():
    with PacedModel(lambda prompt, _: restate(prompt, 120)) as server:
        yield server


@pytest.fixture
def model(_model_server):
    """Quick, unless a test slows it down."""
    _model_server.speed = 50
    _model_server.calls.clear()
    return _model_server


async def share_the_examples(campus):
    curator = await campus.user(role="ROLE_CURATOR")
    await curator.add(LIBRARY / "mechanisms.pdf", LIBRARY / "stewardship.pdf", collection="primers")
    await curator.library.UpdateCollection(
        UpdateCollectionRequest(
            collection={"name": "primers", "campus_wide": True},
            update_mask={"paths": ["campus_wide"]},
        )
    )


@pytest.fixture(scope="package", params=["sqlite", "postgresql"])
async def settings(request, tmp_path_factory, _model_server):
    """Of an installation on each store, where everyone can read two primers."""
    settings = {"home": tmp_path_factory.mktemp("home"), "model_url": _model_server.url}
    if request.param == "postgresql":
        settings["database_url"] = request.getfixturevalue("postgres").new_database()
    async with campus_in_process(**settings) as campus:
        await share_the_examples(campus)
    return settings


@pytest.fixture(scope="module")
async def campus(settings):
    async with campus_in_process(**settings) as campus:
        yield campus
