import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from litbrief.errors import FailedPrecondition, PermissionDenied, Unauthenticated
from litbrief.serving import run_services
from litbrief.v1 import account_pb2 as pb
from tests.support.deployment import campus_in_process
from tests.support.waiting import eventually

KEYS = {name: rsa.generate_private_key(65537, 2048) for name in ("old", "new")}


class Provider(ThreadingHTTPServer):
    """Publishes signing keys as OpenID Connect Discovery describes."""

    published = "old"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.server.published
            key = jwt.algorithms.RSAAlgorithm.to_jwk(KEYS[name].public_key(), as_dict=True)
            documents = {
                "/.well-known/openid-configuration": {"jwks_uri": f"{self.server.url}/keys"},
                "/keys": {"keys": [key | {"kid": name, "use": "sig", "alg": "RS256"}]},
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(documents[self.path]).encode())

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def token(self, kid="old", key=None, algorithm="RS256", **claims):
        usual = {"iss": self.url, "aud": "litbrief", "sub": "u1", "exp": time.time() + 600}
        claims = {name: value for name, value in (usual | claims).items() if value is not None}
        key = KEYS[kid] if key is None and algorithm != "none" else key
        return jwt.encode(claims, key, algorithm, {"kid": kid})


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        yield provider
        provider.shutdown()


@pytest.fixture(scope="module")
async def campus(provider, tmp_path_factory):
    settings = {"oidc_issuer": provider.url, "admin_group": "it", "curator_group": "library"}
    async with campus_in_process(home=tmp_path_factory.mktemp("home"), **settings) as campus:
        yield campus


async def who(campus, token):
    return await (await campus.signed_in(token)).accounts.GetPrincipal(pb.GetPrincipalRequest())


@pytest.mark.parametrize(
    ("groups", "role"),
    [(["lab"], pb.ROLE_USER), (["library"], pb.ROLE_CURATOR), (["library", "it"], pb.ROLE_ADMIN)],
)
async def test_a_token_gives_the_user_groups_and_role(campus, provider, groups, role):
    expected = pb.Principal(user="u1", groups=groups, role=role)
    assert await who(campus, provider.token(groups=groups)) == expected


@pytest.mark.parametrize(
    "fault",
    [
        {"iss": "https://elsewhere.example"},
        {"aud": "another-app"},
        {"exp": 1},
        {"exp": None},
        {"sub": None},
        {"sub": "local"},
        {"key": KEYS["new"]},
        {"algorithm": "none"},
        {"algorithm": "HS256", "key": "x" * 32},
    ],
    ids=lambda fault: next(iter(fault)),
)
async def test_a_faulty_token_is_refused(campus, provider, fault):
    with pytest.raises(Unauthenticated):
        await who(campus, provider.token(**fault))


async def test_a_user_issues_keys_for_no_more_than_they_are(campus, provider):
    user = await campus.signed_in(provider.token(groups=["lab"]))
    key = await user.accounts.CreateKey(pb.CreateKeyRequest())
    expected = pb.Principal(user="u1", groups=["lab"], role=pb.ROLE_USER, key=key.name)
    assert await who(campus, key.secret) == expected
    for more in ({"user": "u2"}, {"groups": ["it"]}, {"role": pb.ROLE_ADMIN}):
        with pytest.raises(PermissionDenied):
            await user.accounts.CreateKey(pb.CreateKeyRequest(key={"principal": more}))


async def test_rotated_keys_are_picked_up(campus, provider, monkeypatch):
    await who(campus, provider.token())
    monkeypatch.setattr(provider, "published", "new")
    await eventually(lambda: is_accepted(campus, provider.token("new")))
    assert not await is_accepted(campus, provider.token("old"))


async def is_accepted(campus, token):
    try:
        return await who(campus, token)
    except Unauthenticated:
        return None


async def test_without_sign_in_only_loopback_is_served(tmp_path):
    settings = {"home": tmp_path, "host": "0.0.0.0", "port": 0}
    with pytest.raises(FailedPrecondition, match="LITBRIEF_OIDC_ISSUER"):
        async with run_services(["gateway"], settings, one_off=False):
            pass
