import asyncio
import signal
from typing import Annotated, Literal

import typer
from prometheus_client import start_http_server

from litbrief.cli import options
from litbrief.cli.session import command
from litbrief.cli.terminal import say
from litbrief.gateway.settings import SignInSettings
from litbrief.runtime import telemetry
from litbrief.runtime.home import local_token
from litbrief.runtime.settings import SiteSettings, load
from litbrief.serving import ROLES, run_services

Role = Literal["gateway", "intake", "retriever", "writer", "feedback"]


@command
async def serve(
    service: Annotated[Role | None, typer.Argument(help="By default, all five.")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on.")] = None,
    port: Annotated[int | None, typer.Option(help="The gRPC port; 50051 for the gateway.")] = None,
    http_port: Annotated[
        int | None, typer.Option(help="The port of the web app and HTTP/JSON; 8080.")
    ] = None,
    model_url: options.ModelUrl = None,
    model: options.Model = None,
) -> None:
    overrides = {
        "host": host,
        "port": port,
        "http_port": http_port,
        "model_url": model_url,
        "model": model,
    }
    site = load(SiteSettings, overrides)
    telemetry.configure_logging(site.log_level or "info")
    telemetry.configure_tracing(f"litbrief-{service}" if service else "litbrief", always=True)
    stopping = asyncio.Event()
    for stop in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(stop, stopping.set)

    async with run_services([service] if service else ROLES, overrides, one_off=False) as running:
        if site.metrics_port is not None:
            start_http_server(site.metrics_port, site.host)
        address = running.addresses[service or "gateway"]
        telemetry.log.info("serving", service=service or "all", address=address)
        if (web := running.addresses.get("web")) and running.settings(SignInSettings).configured:
            telemetry.log.info("serving", service="web", address=web)
        elif web:
            token = local_token(site.home)
            say(f"Open {web}/sign-in?token={token}")
            say(f"Clients need: LITBRIEF_SERVER={address} LITBRIEF_TOKEN={token}")
        await stopping.wait()
        telemetry.log.info("draining", seconds=site.shutdown_seconds)
        for stop in (signal.SIGTERM, signal.SIGINT):  # a second signal does not wait
            asyncio.get_running_loop().remove_signal_handler(stop)
