import pytest

from tests.gateway.conftest import share_the_examples
from tests.support.deployment import campus_in_process


@pytest.fixture(scope="package", params=["sqlite", "postgresql"])
async def campus(request, tmp_path_factory):
    """With no model, on each store. Everyone can read two primers."""
    settings = {"home": tmp_path_factory.mktemp("home")}
    if request.param == "postgresql":
        settings["database_url"] = request.getfixturevalue("postgres").new_database()
    async with campus_in_process(**settings) as campus:
        campus.settings = settings
        await share_the_examples(campus)
        yield campus
