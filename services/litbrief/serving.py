"""One program, several roles: starts any of the five services in this process."""

import importlib
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import Any

from litbrief.runtime.home import kept_secret, socket_folder
from litbrief.runtime.host import Host
from litbrief.runtime.identity import Vouchers
from litbrief.runtime.server import serving
from litbrief.runtime.settings import SiteSettings, load

# With their usual ports. The gateway starts last and stops first, as it calls the others.
ROLES = {"intake": 50052, "retriever": 50053, "writer": 50054, "feedback": 50055, "gateway": 50051}


@asynccontextmanager
async def run_services(
    roles: Collection[str], overrides: Mapping[str, Any], *, one_off: bool
) -> AsyncIterator[Host]:
    """Each service listens on a private Unix socket; a server's outermost one, on TCP too."""
    site = load(SiteSettings, overrides)
    secret = site.service_secret and site.service_secret.get_secret_value()
    vouchers = Vouchers(secret or kept_secret(site.home, "service-secret"))
    host = Host(site, overrides, vouchers, one_off)
    ordered = [role for role in ROLES if role in roles]

    async with AsyncExitStack() as stack:
        sockets = stack.enter_context(socket_folder(site.home))
        stack.push_async_callback(_close_channels, host)
        # Closed after the gateway, so that the web's streams stay open while that drains.
        outlasting = await stack.enter_async_context(AsyncExitStack())
        for role in ordered:
            addresses = [f"unix:{sockets / role}"]
            if role == ordered[-1] and not one_off:
                interface = f"[{site.host}]" if ":" in site.host else site.host
                addresses.append(f"{interface}:{ROLES[role] if site.port is None else site.port}")
            module = importlib.import_module(f"litbrief.{role}.service")
            service = await stack.enter_async_context(module.open_service(host))
            if role == "gateway" and not one_off:
                web = _serving_web(host, addresses[0], service.servicers)
                host.addresses["web"] = await outlasting.enter_async_context(web)
            bound = await stack.enter_async_context(serving(role, service, addresses, host))
            host.addresses[role] = bound[-1]
        yield host


def _serving_web(
    host: Host, gateway: str, services: Collection[str]
) -> AbstractAsyncContextManager[str]:
    from litbrief.gateway.settings import SignInSettings
    from litbrief.web.server import serving_web

    sign_in = host.settings(SignInSettings)
    return serving_web(
        host,
        gateway,
        services,
        local=not sign_in.configured,
        issuer=sign_in.oidc_issuer,
        audience=sign_in.oidc_audience,
    )


async def _close_channels(host: Host) -> None:
    for channel in host.channels.values():
        await channel.close()
