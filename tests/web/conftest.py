import json

import httpx2
import pytest

from tests.support.deployment import LIBRARY, campus_in_process
from tests.support.oidc_provider import running_provider
from tests.support.paced_model import PacedModel
from tests.web.reports import overreaching


@pytest.fixture(scope="package")
def provider(tmp_path_factory):
    # So many groups that the session needs more than one cookie.
    groups = [f"department-of-examples-{number}" for number in range(100)]
    user = json.dumps({"sub": "joiner", "name": "Ada Example", "groups": groups})
    options = "--require-nonce=true", f"--user-claims={user}"
    with running_provider(tmp_path_factory.mktemp("provider"), *options) as issuer:
        yield issuer


@pytest.fixture(scope="package")
def _model_server():
    with PacedModel(lambda prompt, _: overreaching(prompt)) as server:
        yield server


@pytest.fixture
def model(_model_server):
    _model_server.speed = 50
    return _model_server


@pytest.fixture(scope="package")
async def campus(tmp_path_factory, provider, _model_server):
    home, _model_server.speed = tmp_path_factory.mktemp("home"), 50
    settings = {"home": home, "model_url": _model_server.url, "oidc_issuer": provider}
    async with campus_in_process(**settings, oidc_client_secret="anything") as campus:
        campus.url, campus.home = campus.addresses["web"], home
        yield campus


def http_client(url, token=None, **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.AsyncClient(base_url=url, headers=headers, timeout=120, **options)


@pytest.fixture(scope="package")
async def reader(campus):
    """The gRPC client of a user who has one paper."""
    client = await campus.user("reader")
    await client.add(LIBRARY / "mechanisms.pdf")
    return client


@pytest.fixture
async def http(campus, reader):
    """That user, over HTTP."""
    async with http_client(campus.url, campus.keys["reader"]) as client:
        yield client


@pytest.fixture
async def stranger(campus):
    """Keeps cookies and asks for pages, as a browser does."""
    async with http_client(campus.url) as client:
        client.headers.update({"Accept": "text/html", "Origin": campus.url})
        yield client
