import asyncio
import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from litbrief.runtime.home import local_token
from litbrief.serving import run_services
from litbrief.v1.account_pb2 import CreateKeyRequest, DeleteKeyRequest
from litbrief.web.app import create_app
from litbrief.web.settings import WebSettings
from litbrief.web.site import Site
from scripts.generate_api_page import public_services
from tests.support.deployment import ADMIN_KEY
from tests.support.oidc_provider import running_provider
from tests.web.conftest import http_client

PUBLIC = {
    "/healthz",
    "/static/{version}/{name}",
    "/sign-in",
    "/sign-in/campus",
    "/sign-in/callback",
    "/sign-out",
    "/{other:path}",
}
WHO = "/v1/AccountService/GetPrincipal"


def gateway(home, **settings):
    return run_services(["gateway"], {"home": home, "port": 0} | settings, one_off=False)


async def callback_for(browser, user, wanted="/"):
    """Signs in at the provider, and returns where that sends the browser."""
    started = await browser.get("/sign-in/campus", params={"next": wanted})
    async with http_client("") as at_provider:
        reply = await at_provider.post(started.headers["location"], data={"sub": user})
    return reply.headers["location"]


@pytest.mark.parametrize("token", [None, "lbk_wrong"])
async def test_every_route_needs_an_identity_or_is_listed_as_public(campus, token):
    site = Site(None, WebSettings(), False, None, "", "", False, "00" * 32)
    routes = create_app(site, await public_services()).routes
    assert len(routes) > 50
    async with http_client(campus.url, token) as http:
        for route in routes:
            for verb in () if route.path in PUBLIC else route.methods:
                reply = await http.request(verb, re.sub(r"{\w+}", "x", route.path))
                assert reply.status_code == 401, (verb, route.path)
                assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert (await http.get("/healthz")).status_code == 200


async def test_the_provider_signs_a_browser_in_for_every_replica(campus, provider, stranger):
    assert (await stranger.get("/keys")).headers["location"] == "/sign-in?next=%2Fkeys"
    asked = dict(
        parse_qsl(urlsplit((await stranger.get("/sign-in/campus")).headers["location"])[3])
    )
    assert asked["code_challenge_method"] == "S256"
    assert all(asked[name] for name in ("code_challenge", "state", "nonce"))

    back = await stranger.get(await callback_for(stranger, "joiner", "/keys"))
    assert back.headers["location"] == "/keys"
    cookies = back.headers.get_list("set-cookie")
    assert len(stranger.cookies) > 1
    assert all(len(c) < 4096 and "HttpOnly" in c and "SameSite=lax" in c for c in cookies)
    assert "Ada Example" in (await stranger.get("/keys")).text

    async with gateway(campus.home, oidc_issuer=provider) as replica:
        assert (await stranger.get(f"{replica.addresses['web']}/reports")).status_code == 200
    await stranger.post("/sign-out")
    assert not stranger.cookies
    assert (await stranger.post(WHO)).status_code == 401


async def test_a_callback_works_only_in_the_browser_that_began_it(campus, stranger):
    async with http_client(campus.url) as other:
        callback = await callback_for(other, "someone")
    await stranger.get("/sign-in/campus")
    assert (await stranger.get(callback)).status_code == 401
    assert (await stranger.post(WHO)).status_code == 401


async def test_a_wrong_audience_is_named(tmp_path, provider):
    settings = {"oidc_issuer": provider, "oidc_client_id": "web", "oidc_client_secret": "any"}
    async with gateway(tmp_path, **settings) as host, http_client(host.addresses["web"]) as http:
        assert "LITBRIEF_OIDC_AUDIENCE" in (await http.get(await callback_for(http, "u"))).text


async def test_a_token_near_its_end_is_refreshed_once(tmp_path, monkeypatch):
    from authlib.integrations.starlette_client import StarletteOAuth2App

    real, refreshed = StarletteOAuth2App.fetch_access_token, []

    async def fetch(self, **request):
        tokens = await real(self, **request)
        if "refresh_token" in request:  # this provider, unlike most, then sends no ID token
            refreshed.append(tokens)
            return tokens | {"id_token": later}
        assert request["code_verifier"]  # which this provider does not check
        return tokens

    monkeypatch.setattr(StarletteOAuth2App, "fetch_access_token", fetch)
    with running_provider(tmp_path, "--token-max-age=25") as issuer:
        async with (
            gateway(tmp_path, oidc_issuer=issuer, oidc_client_secret="any") as host,
            http_client(url := host.addresses["web"]) as http,
        ):
            code = dict(parse_qsl(urlsplit(await callback_for(http, "renewed")).query))["code"]
            grant = {"grant_type": "authorization_code", "code": code}
            grant["redirect_uri"] = f"{url}/sign-in/callback"
            issued = await http.post(f"{issuer}/oauth2/token", data=grant, auth=("litbrief", "any"))
            later = issued.json()["id_token"]

            await http.get(await callback_for(http, "first"))
            calls = (http.post(WHO, headers={"Origin": url}) for _ in range(3))
            assert {reply.json()["user"] for reply in await asyncio.gather(*calls)} == {"renewed"}
    assert len(refreshed) == 1


async def test_a_session_from_a_key_ends_with_the_key(campus, stranger):
    admin = await campus.admin()
    key = await admin.accounts.CreateKey(CreateKeyRequest(key={"principal": {"user": "guest"}}))
    assert (await stranger.post("/sign-in", data={"key": "wröng\n"})).status_code == 401
    await stranger.post("/sign-in", data={"key": f" {key.secret}\n"})
    assert (await stranger.post(WHO)).json()["user"] == "guest"
    assert key.secret not in str(dict(stranger.cookies))
    await admin.accounts.DeleteKey(DeleteKeyRequest(name=key.name))
    assert (await stranger.get("/")).headers["location"].startswith("/sign-in")


@pytest.mark.parametrize("wanted", ["//other.invalid", "/\\other.invalid", "https://other.invalid"])
async def test_signing_in_leads_only_to_our_own_pages(stranger, wanted):
    reply = await stranger.post("/sign-in", data={"key": ADMIN_KEY, "next": wanted})
    assert reply.headers["location"] == "/"


async def test_a_link_signs_nobody_in_where_there_are_users(stranger):
    await stranger.get("/sign-in", params={"token": ADMIN_KEY})
    assert (await stranger.post(WHO)).status_code == 401


async def test_on_a_laptop_it_takes_the_link_our_host_name_and_our_origin(tmp_path):
    async with gateway(tmp_path) as host, http_client(url := host.addresses["web"]) as http:
        assert (await http.get("/reports")).status_code == 401
        await http.get("/sign-in", params={"token": local_token(tmp_path)})
        assert (await http.get("/reports")).status_code == 200
        assert (await http.get("/reports", headers={"Host": "other.invalid"})).status_code == 403

        for headers, status in [
            ({"Origin": url}, 200),
            ({"Sec-Fetch-Site": "same-origin"}, 200),
            ({}, 403),
            ({"Origin": "null"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": url, "Sec-Fetch-Site": "same-site"}, 403),
        ]:
            assert (await http.post(WHO, headers=headers)).status_code == status, headers


async def test_a_session_ends_after_its_hours(tmp_path):
    settings = {"admin_key": ADMIN_KEY, "session_hours": 2 / 3600}
    async with gateway(tmp_path, **settings) as host, http_client(host.addresses["web"]) as http:
        await http.post("/sign-in", data={"key": ADMIN_KEY}, headers={"Origin": str(http.base_url)})
        kept = {"Cookie": f"litbrief-0={http.cookies['litbrief-0']}"}
        await asyncio.sleep(2.1)
        assert (await http.get("/reports", headers=kept)).status_code == 401
