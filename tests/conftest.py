import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.databases import running_opensearch, running_postgres

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores SIGINT, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

pytest_plugins = ["tests.support.model_fixtures"]


@pytest.fixture(scope="session", autouse=True)
def _without_the_users_own_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("LITBRIEF_") and not name.startswith("LITBRIEF_TEST_"):
                patch.delenv(name)
        patch.setenv("LITBRIEF_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, for tests marked `data`."""
    folder = Path(os.environ.get("LITBRIEF_TEST_DATA", "../shared/data")).resolve()
    assert folder.is_dir(), "set LITBRIEF_TEST_DATA to the folder of data sets"
    return folder


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def opensearch():
    with running_opensearch() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def site(request, tmp_path):
    """Settings for an empty installation, on each store in turn."""
    if request.param == "sqlite":
        return {"home": tmp_path / "home"}
    url = request.getfixturevalue("postgres").new_database()
    return {"home": tmp_path / "home", "database_url": url}
