"""Judges' and generators' models, through the writer's client and behind one gate."""

import asyncio
import secrets
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

from litbrief.errors import FailedPrecondition, InvalidArgument
from litbrief.evaluation.settings import EvaluationSettings
from litbrief.runtime.home import is_loopback
from litbrief.runtime.settings import load
from litbrief.writer.model.endpoint import Endpoint
from litbrief.writer.model.session import Model
from litbrief.writer.settings import WriterSettings


def endpoint_of(role: str, settings: EvaluationSettings, *, allow_external: bool) -> Endpoint:
    """For "judge", "second_judge" and so on. It sends nothing."""
    url, model, key = (getattr(settings, f"{role}_{part}") for part in ("url", "model", "api_key"))
    option, prefix = f"--{role.replace('_', '-')}-url", f"LITBRIEF_{role.upper()}"
    if not url:
        raise InvalidArgument(f"give {option}, or set {prefix}_URL")
    try:  # by the rules for Fast's own
        checked = load(WriterSettings, {"model_url": url, "model_api_key": key or ""})
    except InvalidArgument as error:
        raise InvalidArgument(str(error).replace("LITBRIEF_MODEL", prefix)) from None
    url = str(checked.model_url)
    host = urlsplit(url).hostname or ""
    internal = settings.internal_hosts.lower().replace(",", " ").split()
    external = not (is_loopback(host) or host in internal)
    if external and not allow_external:
        raise FailedPrecondition(
            f"{host} ({option}) may be outside this site, and would see questions and passages: "
            "opt in with --allow-external or, if it is the site's own, "
            "name it in LITBRIEF_INTERNAL_HOSTS",
            reason="EXTERNAL_NOT_ALLOWED",
        )
    return Endpoint(url, model, checked.model_api_key, None, external=external, prefix=prefix)


async def open_model(endpoint: Endpoint, stack: AsyncExitStack) -> Model:
    from litbrief.writer.model.client import Client

    settings = load(WriterSettings, {})
    client = await asyncio.to_thread(Client, endpoint, settings)
    stack.push_async_callback(client.close)
    return Model(client, await client.server(), secrets.token_hex(), settings.max_output_tokens)
