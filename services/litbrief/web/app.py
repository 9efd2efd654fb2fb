"""The routes. Each needs an identity unless it is listed as public."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from litbrief.errors import NotFound, Unavailable
from litbrief.v1.account_pb2 import ListKeysRequest
from litbrief.v1.feedback_pb2 import GetConsentRequest
from litbrief.web import api, library, rendering, reports, sign_in
from litbrief.web.guard import Endpoint, Guarded
from litbrief.web.oidc import CALLBACK, Provider
from litbrief.web.sessions import Cookies
from litbrief.web.site import Site, site_of


async def _health(request: Request) -> Response:
    """As the gateway's own health service says: it fails while starting and while draining."""
    stub: Any = HealthStub(site_of(request).client.channel.for_stubs)
    if (await stub.Check(HealthCheckRequest())).status != HealthCheckResponse.SERVING:
        raise Unavailable("the gateway is shutting down")
    return PlainTextResponse("ok\n")


async def _keys(request: Request) -> Response:
    site, user = site_of(request), await rendering.signed_in(request)
    asked = ListKeysRequest(page_token=request.query_params.get("page", ""))
    listing = await site.client.accounts.ListKeys(asked)
    consent, paged = None, bool(asked.page_token)
    with suppress(Unavailable):  # a key can be revoked while feedback is down
        consent = await site.client.feedback.GetConsent(GetConsentRequest())
    return rendering.render(
        request, "keys.html", user=user, listing=listing, paged=paged, consent=consent
    )


async def _missing(request: Request) -> Response:
    hint = "; methods take POST" if request.url.path.startswith("/v1/") else ""
    raise NotFound(f"there is nothing at this address{hint}")


_PUBLIC: list[tuple[str, str, Endpoint]] = [
    ("GET", "/healthz", _health),
    ("GET", "/static/{version}/{name}", rendering.asset),
    ("GET", "/sign-in", sign_in.page),
    ("POST", "/sign-in", sign_in.with_key),
    ("GET", "/sign-in/campus", sign_in.to_provider),
    ("GET", CALLBACK, sign_in.from_provider),
    ("POST", "/sign-out", sign_in.sign_out),
]
_PAGES: list[tuple[str, str, Endpoint]] = [
    ("GET", "/", reports.ask),
    ("POST", "/preview", reports.preview),
    ("GET", "/reports", reports.history),
    ("GET", "/reports/{id}", reports.read),
    ("GET", "/reports/{id}/live", reports.follow),
    ("GET", "/reports/{id}/export", reports.export),
    ("GET", "/library", library.browse),
    ("POST", "/library/search", library.search),
    ("GET", "/documents/{id}", library.paper),
    ("POST", "/documents/{id}", library.correct),
    ("GET", "/documents/{id}/original", library.original),
    ("GET", "/keys", _keys),
]


def create_app(site: Site, services: Iterable[str]) -> Starlette:
    cookies, provider = Cookies(site), Provider(site, site.issuer) if site.issuer else None

    def route(verbs: list[str] | None, path: str, endpoint: Endpoint, *, public: bool) -> Route:
        return Route(path, Guarded(path, endpoint, public, site, cookies, provider), methods=verbs)

    routes = [route([verb], path, to, public=True) for verb, path, to in _PUBLIC]
    routes += [route([verb], path, to, public=False) for verb, path, to in _PAGES]
    routes += [
        route(api.verbs_of(method), api.path_of(method), partial(api.call, method), public=False)
        for method in api.methods(services)
    ]
    app = Starlette(routes=[*routes, route(None, "/{other:path}", _missing, public=True)])
    app.state.site, app.state.provider = site, provider
    return app
