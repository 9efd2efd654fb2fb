from operator import attrgetter

import httpx2
import pytest
from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from oidc_provider_mock import User, run_server_in_thread

from tests.support.deployment import LIBRARY, campus_in_process
from tests.support.paced_model import PacedModel
from tests.web.reports import overreaching


@pytest.fixture(scope="package", autouse=True)
def _provider_on_this_authlib():
    """The provider's last release for Python 3.11 reads attributes that Authlib has since moved."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("data", "redirect_uri", "scope"):
            if not hasattr(FlaskOAuth2Request, name):
                moved = property(attrgetter(f"payload.{name}"))
                patch.setattr(FlaskOAuth2Request, name, moved, raising=False)
        yield


@pytest.fixture(scope="package")
def provider():
    # So many groups that the session needs more than one cookie.
    groups = [f"department-of-examples-{number}" for number in range(100)]
    users = [User(sub="joiner", claims={"name": "Ada Example", "groups": groups})]
    with run_server_in_thread(require_nonce=True, user_claims=users) as server:
        yield f"http://localhost:{server.server_port}"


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
