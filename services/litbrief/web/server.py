"""Runs the app on uvicorn, in the gateway's event loop."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Collection
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext, suppress
from typing import Any

import uvicorn

from litbrief.errors import FailedPrecondition
from litbrief.runtime.host import Host
from litbrief.runtime.tls import Tls
from litbrief.web.app import create_app
from litbrief.web.settings import WebSettings
from litbrief.web.site import Site, open_gateway

_USUAL_PORT = 8080


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """They are for `serve`, which stops the services in order."""
        return nullcontext()


@asynccontextmanager
async def serving_web(
    host: Host,
    gateway: str,
    services: Collection[str],
    *,
    local: bool,
    issuer: str | None,
    audience: str,
) -> AsyncIterator[str]:
    """Yields the site's URL. It is `local` if the gateway has no sign-in but its own token."""
    settings, interface = host.settings(WebSettings), host.site.host
    tls, mutual, port = host.tls_for(interface), host.site.tls_mutual, settings.http_port
    if port is None:
        port = _USUAL_PORT if host.site.port is None else 0
    public_url = (settings.public_url or "").rstrip("/")

    async with open_gateway(gateway) as client:
        site = Site(
            client=client,
            settings=settings,
            local=local,
            issuer=issuer,
            client_id=settings.oidc_client_id or audience,
            public_url=public_url,
            secure=public_url.startswith("https:") if public_url else bool(tls),
            secret=host.vouchers.derive("web sessions"),
        )
        config = uvicorn.Config(
            create_app(site, services),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            # Longer than a proxy's, which would otherwise reuse a connection as it closes.
            timeout_keep_alive=75,
            # By then the gateway has drained, and every stream has ended.
            timeout_graceful_shutdown=1,
            ssl_context_factory=(lambda *_: _rotating(tls, mutual)) if tls else None,
        )
        config.load()
        with _listen(interface, port) as listener:
            name = f"[{interface}]" if ":" in interface else interface
            url = f"{'https' if tls else 'http'}://{name}:{listener.getsockname()[1]}"
            server = _Server(config)
            running = asyncio.create_task(server.serve([listener]))
            try:
                yield public_url or url
            finally:
                server.should_exit = True
                await running


def _listen(interface: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in interface else socket.AF_INET
    try:
        listener = socket.create_server(
            (interface, port), family=family, dualstack_ipv6=interface == "::"
        )
    except OSError as error:
        raise FailedPrecondition(
            f"cannot serve HTTP on port {port} of {interface} (see --http-port): {error.strerror}"
        ) from None
    # Connections inherit it. Without it, a reply's body waits 40 ms for its head's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _rotating(tls: Tls, mutual: bool) -> ssl.SSLContext:
    def load() -> ssl.SSLContext:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=tls.ca)
        context.load_cert_chain(str(tls.cert), tls.key)
        context.verify_mode = ssl.CERT_REQUIRED if mutual else ssl.CERT_NONE
        return context

    try:
        version, first = tls.version(), load()
    except OSError as error:
        raise FailedPrecondition(f"cannot use LITBRIEF_TLS_CERT and its key: {error}") from None
    current = first

    def before_handshake(connection: Any, *_: object) -> None:
        nonlocal version, current
        with suppress(OSError):  # half replaced: the old pair serves until the new one is whole
            if (latest := tls.version()) != version:
                version, current = latest, load()
        connection.context = current

    first.sni_callback = before_handshake
    return first
