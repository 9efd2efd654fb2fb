"""What every request passes through: host, origin, identity, errors, headers and telemetry."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from opentelemetry.trace import SpanKind
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from litbrief.errors import Cancelled, Error, PermissionDenied, Unauthenticated
from litbrief.runtime import telemetry
from litbrief.runtime.home import is_loopback
from litbrief.web import sign_in
from litbrief.web.oidc import Provider
from litbrief.web.rendering import error_page
from litbrief.web.sessions import Cookies
from litbrief.web.site import Site, presenting
from litbrief.web.wire import error_reply

Endpoint = Callable[[Request], Awaitable[Response]]

# A response that sets one of these itself keeps its own.
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Guarded:
    """An endpoint as an ASGI app. Who a token belongs to is for the gateway to say."""

    route: str
    endpoint: Endpoint
    public: bool
    site: Site
    cookies: Cookies
    provider: Provider | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, started = Request(scope, receive), time.monotonic()
        # Only the route's pattern is recorded: a path or a query may hold a user's text.
        with telemetry.span(
            f"{request.method} {self.route}",
            {"http.request.method": request.method, "http.route": self.route},
            kind=SpanKind.SERVER,
            parent=telemetry.trace_context(request.headers),
        ) as span:
            scope["session"] = dict(session := self.cookies.read(request))
            token = _bearer(request) or await sign_in.token_of(request.session, self.provider)
            with presenting(token):
                response = await self._respond(request, token)
                if request.session != session:
                    self.cookies.write(request, response, request.session)
                for name, value in _HEADERS.items():
                    response.headers.setdefault(name, value)
                span.set_attribute("http.response.status_code", response.status_code)
                await response(scope, receive, send)
            telemetry.log.debug(
                "request",
                route=self.route,
                status=response.status_code,
                ms=round((time.monotonic() - started) * 1000),
            )

    async def _respond(self, request: Request, token: str) -> Response:
        try:
            self._check_host(request)
            if not (token or self.public):
                raise Unauthenticated("sign in, or send an API key as a bearer token")
            if request.method not in ("GET", "HEAD") and not _bearer(request):
                self._check_origin(request)
            return await self.endpoint(request)
        except ClientDisconnect:
            return error_reply(Cancelled("the request was cut off"))
        except Exception as exception:
            return self._refusal(request, telemetry.as_error(exception))

    def _refusal(self, request: Request, error: Error) -> Response:
        if self.route.startswith("/v1/") or "text/html" not in request.headers.get("accept", ""):
            return error_reply(error)
        if isinstance(error, Unauthenticated) and not self.public:
            return sign_in.first(request)
        return error_page(request, error)

    def _check_host(self, request: Request) -> None:
        """Another site's name that resolves to this machine must get nothing."""
        name = request.headers.get("host", "").lower()
        ours = name == urlsplit(self.site.public_url).netloc.lower() != ""
        bare = name if name.endswith("]") else name.rsplit(":", 1)[0]
        if self.site.local and not (ours or is_loopback(bare)):
            raise PermissionDenied("without sign-in, this server answers only as localhost")

    def _check_origin(self, request: Request) -> None:
        """SameSite is not enough: another port of this machine, or the campus, is the same site."""
        if relation := request.headers.get("sec-fetch-site"):
            ours = relation == "same-origin"
        else:
            ours = request.headers.get("origin") == self.site.origin(request)
        if not ours:
            raise PermissionDenied("this request came from another site", reason="CROSS_ORIGIN")


def _bearer(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
