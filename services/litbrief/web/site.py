"""What every route is given: the gateway, as the request's user, and the site's settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from starlette.requests import Request

from litbrief.client import AsyncClient
from litbrief.runtime.channel import Channel
from litbrief.web.settings import WebSettings

_token: ContextVar[str] = ContextVar("token", default="")


@dataclass(frozen=True)
class Site:
    client: AsyncClient
    settings: WebSettings
    # Whether the gateway has no sign-in but the home folder's token.
    local: bool
    issuer: str | None
    client_id: str
    # Empty if browsers reach this server directly.
    public_url: str
    secure: bool
    secret: str

    def origin(self, request: Request) -> str:
        return self.public_url or f"{request.url.scheme}://{request.url.netloc}"


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def open_gateway(address: str) -> AsyncClient:
    """One connection for all users. Each call carries the token that is being presented."""
    return AsyncClient(
        Channel(
            address,
            peer="the gateway",
            credentials=lambda: {"authorization": f"Bearer {_token.get()}"},
            tries=1,
        )
    )


@contextmanager
def presenting(token: str) -> Iterator[None]:
    # What gRPC cannot put in a header is no token.
    before = _token.set(token if token.isascii() and token.isprintable() else "")
    try:
        yield
    finally:
        _token.reset(before)
