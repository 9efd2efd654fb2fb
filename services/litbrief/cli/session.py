"""Gives a command its client: of `--server`, or of services that run in the command's process."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager
from functools import wraps
from typing import Any, ParamSpec

from litbrief.client import AsyncClient
from litbrief.client.connection import ClientSettings
from litbrief.errors import InvalidArgument
from litbrief.runtime import telemetry
from litbrief.runtime.home import local_token
from litbrief.runtime.settings import SiteSettings, load
from litbrief.serving import run_services

P = ParamSpec("P")


def command(function: Callable[P, Coroutine[Any, Any, None]]) -> Callable[P, None]:
    """Lets Typer call a coroutine function."""

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        telemetry.configure_logging(load(SiteSettings, {}).log_level)
        asyncio.run(function(*args, **kwargs))

    return run


@asynccontextmanager
async def connect(
    server: str | None, *inner_services: str, overrides: Mapping[str, Any] | None = None
) -> AsyncIterator[AsyncClient]:
    """Without a server, starts the gateway and `inner_services` under `overrides`."""
    telemetry.configure_tracing("litbrief", always=False)
    overrides = {name: value for name, value in (overrides or {}).items() if value is not None}
    if address := load(ClientSettings, {"server": server}).server:
        if overrides:
            option = "--" + next(iter(overrides)).replace("_", "-")
            raise InvalidArgument(f"{option} cannot be used with --server, which has its own")
        async with AsyncClient(address) as client:
            yield client
    else:
        async with run_services([*inner_services, "gateway"], overrides, one_off=True) as host:
            token = local_token(host.site.home)
            async with AsyncClient(host.addresses["gateway"], token=token) as client:
                yield client
